"""The choice of a watcher. Those of one engine share what the system gives."""

import sys
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.live.hints import POLLED, Tripwire, Watcher

if TYPE_CHECKING:
    from indexer.live.inotify import EventQueue
    from indexer.live.observer import Observation


class Watchers:
    def __init__(self, top: Path | None = None) -> None:
        self._top, self._lock = top, threading.Lock()
        self._queue: EventQueue | None = None
        self._observation: Observation | None = None  # of `top`
        self._is_closed = False

    def start(self, root: Path, index: Path, wake: Callable[[], None]) -> Watcher:
        """The best watcher that this platform and file system allow."""
        if sys.platform != "linux":
            return self.observe(root, wake)
        from indexer.live.inotify_watcher import InotifyWatcher

        if queue := self._events():
            return InotifyWatcher(queue, root, index, wake)
        watcher = Watcher()
        watcher.problem = POLLED.format("the limit fs.inotify.max_user_instances is reached")
        return watcher

    def observe(self, root: Path, wake: Callable[[], None]) -> Watcher:
        from indexer.live.observer import Observation, ObserverWatcher

        with self._lock:
            if self._is_closed or not (self._top and root.is_relative_to(self._top)):
                return ObserverWatcher(root, wake)
            self._observation = self._observation or Observation(self._top)
            return ObserverWatcher(root, wake, self._observation)

    def tripwire(self, wake: Callable[[], None], files: Collection[str]) -> Tripwire:
        """It is tripped by folders, and by the files of these names alone."""
        if sys.platform == "linux" and (queue := self._events()):
            from indexer.live.inotify_watcher import InotifyTripwire

            return InotifyTripwire(queue, wake, files)
        return Tripwire()

    def drain(self) -> None:
        """Afterwards each tripwire knows of every change that has finished."""
        if self._queue:
            self._queue.drain()

    def _events(self) -> "EventQueue | None":
        from indexer.live.inotify import EventQueue

        with self._lock, suppress(OSError):
            if not (self._queue or self._is_closed):
                self._queue = EventQueue()
        return self._queue

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        if self._queue:
            self._queue.close()
        if self._observation:
            self._observation.close()
