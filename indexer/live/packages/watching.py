"""Telling whether a package's files are still those that were read. Stamps decide; events spare the look."""

import math
import sys
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from indexer.live.reconciler import POLL_SECONDS, SWEPT_WITH_EVENTS
from indexer.sources.packages.disk import Stamps, stamp_now

# Of all packages together. The roots need the system's watches more.
_MOST_WATCHES = 6000
_SWEEP_SECONDS = 60.0


class Sentry:
    def __init__(self, stamps: Stamps, drain: Callable[[], None], doubtful: bool) -> None:
        self._stamps, self._drain, self._is_doubtful = stamps, drain, doubtful
        self.watches: set[int] = set()
        self.is_alerted = True  # a change may have come before the watches
        self._looked_at, self._has_changed = -math.inf, False
        self._lock = threading.Lock()

    def has_changed(self) -> bool:
        self._drain()
        with self._lock:
            if self.is_alerted or time.monotonic() - self._looked_at >= self._trusted_seconds():
                self.is_alerted, self._looked_at = False, time.monotonic()
                self._has_changed |= list(map(stamp_now, self._stamps)) != list(self._stamps.values())
            return self._has_changed

    def _trusted_seconds(self) -> float:
        is_small = len(self._stamps) <= SWEPT_WITH_EVENTS
        if not self.watches:
            return 0 if is_small else POLL_SECONDS
        return POLL_SECONDS if self._is_doubtful and is_small else _SWEEP_SECONDS


class Watches:
    """One inotify queue for all packages, with no thread: each call drains it. Elsewhere it does nothing."""

    def __init__(self, *, enabled: bool) -> None:
        self._inotify: Any = None
        self._sentries: WeakSet[Sentry] = WeakSet()
        self._held: set[int] = set()
        self._lock = threading.Lock()
        self._is_closed = not enabled

    def sentry(self, stamps: Stamps, folders: Collection[str], *, doubtful: bool) -> Sentry:
        """`doubtful`: a change may raise no event, as a write through another name of a file does."""
        self._add(sentry := Sentry(stamps, self._drain, doubtful), folders)
        return sentry

    def _add(self, sentry: Sentry, folders: Collection[str]) -> None:
        """It gets a watch on each of the folders, or none."""
        if sys.platform != "linux" or self._is_closed:
            return
        from inotify_simple import INotify, flags

        from indexer.live.inotify import CHANGES, silent_mounts

        events = CHANGES | flags.MOVE_SELF | flags.DELETE_SELF | flags.ONLYDIR | flags.DONT_FOLLOW
        silent = silent_mounts()
        with self._lock:
            self._release()
            is_full = self._is_closed or len(self._held) + len(folders) > _MOST_WATCHES
            if is_full or any(f"{folder}/".startswith(silent) for folder in folders):
                return
            with suppress(OSError):
                self._inotify, own = self._inotify or INotify(), set()
                for folder in folders:
                    own.add(watch := self._inotify.add_watch(folder, events))
                    self._held.add(watch)
                sentry.watches = own
                self._sentries.add(sentry)
            self._release()

    def _drain(self) -> None:
        with self._lock:
            if self._inotify and (touched := {event.wd for event in self._inotify.read(timeout=0)}):
                for sentry in self._sentries:
                    # An overflow of the queue has the number -1.
                    sentry.is_alerted |= -1 in touched or not touched.isdisjoint(sentry.watches)

    def _release(self) -> None:
        """The watches that no living sentry needs."""
        needed = set[int]().union(*(sentry.watches for sentry in self._sentries))
        for watch in self._held - needed:
            with suppress(OSError):  # it ended with its folder
                self._inotify.rm_watch(watch)
        self._held = needed

    def close(self) -> None:
        with self._lock:
            if self._inotify:
                self._inotify.close()
            self._inotify, self._is_closed, self._held = None, True, set()
            self._sentries.clear()
