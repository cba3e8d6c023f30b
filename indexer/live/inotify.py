"""Linux: one queue of events for all that an engine watches, which can be drained before a query.

The kernel queues an event before the call that caused it returns. So once the queue has been read,
every change that has finished is known.
"""

import os
import re
import select
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from inotify_simple import INotify, flags, masks

ENTRIES = masks.MOVE | flags.CREATE | flags.DELETE | flags.ATTRIB
CHANGES = ENTRIES | flags.MODIFY | flags.CLOSE_WRITE
ANY_NAME = "/"

_REST_SECONDS = 0.05  # meanwhile the kernel folds a file's repeated events into one
_MOUNTS = "/proc/self/mounts"
# Changes made on the other side of these raise no event here.
_SILENT_FILE_SYSTEMS = re.compile(r"nfs\d?|cifs|smb\w*|9p|drvfs|vboxsf|virtiofs|ceph|lustre|afs|fuse\..+")


class Listener(Protocol):
    """It is called with the queue's lock held."""

    def hear(self, watch: int, mask: int, name: str) -> None: ...

    def doubt(self, *, lost: bool) -> None:
        """Events were dropped, or else a file system was mounted or unmounted."""

    def wake(self) -> None:
        """After a batch of events of which it heard any."""


class EventQueue:
    """The kernel has one watch for an inode, so it ends only with its last listener."""

    def __init__(self) -> None:
        self._inotify = INotify()
        self.descriptor: int = self._inotify.fileno()
        self.lock = threading.RLock()
        self.everyone: set[Listener] = set()
        self.silent_mounts = silent_mounts()
        self._listeners: dict[int, dict[str, tuple[Listener, ...]]] = {}  # by watch, then by an entry's name
        self._news = select.poll()
        self._news.register(self.descriptor, select.POLLIN)
        self._mounts = None
        with suppress(OSError):
            self._mounts = os.open(_MOUNTS, os.O_RDONLY)
            self._news.register(self._mounts, select.POLLPRI)
        self._stopper, stopped = socket.socketpair()
        threading.Thread(target=self._listen, args=[stopped], name="inotify", daemon=True).start()

    def add(self, listener: Listener, path: str, mask: int, name: str = ANY_NAME) -> int:
        """With a name, it hears only of that entry. Raises OSError, or ValueError once this is closed."""
        with self.lock:
            watch: int = self._inotify.add_watch(path, mask | flags.MASK_ADD)
            names = self._listeners.setdefault(watch, {})
            if listener not in (others := names.get(name := name.lower(), ())):
                names[name] = (*others, listener)
        return watch

    def remove(self, listener: Listener, watch: int, name: str = ANY_NAME) -> None:
        with self.lock:
            if (names := self._listeners.get(watch)) is None:
                return
            if others := tuple(each for each in names.pop(name.lower(), ()) if each is not listener):
                names[name.lower()] = others
            if not names:
                del self._listeners[watch]
                with suppress(OSError, ValueError):  # it ended with its folder, or with the queue
                    self._inotify.rm_watch(watch)

    def drain(self) -> None:
        with self.lock:
            if self._inotify.closed or not (news := dict(self._news.poll(0))):
                return
            told = set[Listener]()
            if self._mounts in news:
                self.silent_mounts = silent_mounts()
                told |= self._spread_doubt(lost=False)
            for watch, mask, _, name in self._inotify.read(timeout=0):
                if mask & flags.Q_OVERFLOW:
                    told |= self._spread_doubt(lost=True)
                elif names := self._listeners.get(watch):
                    groups = (
                        (names.get(ANY_NAME, ()), names.get(name.lower(), ())) if name else names.values()
                    )
                    for listener in (each for group in groups for each in group):
                        listener.hear(watch, mask, name)
                        told.add(listener)
                    if mask & flags.IGNORED:
                        del self._listeners[watch]
            for listener in told:
                listener.wake()

    def _spread_doubt(self, *, lost: bool) -> set[Listener]:
        for listener in self.everyone:
            listener.doubt(lost=lost)
        return self.everyone

    def _listen(self, stopped: socket.socket) -> None:
        """Empties the kernel's queue between queries, until the other end of `stopped` is closed."""
        poll = select.poll()
        poll.register(self.descriptor, select.POLLIN)
        poll.register(stopped, select.POLLIN)
        with stopped:
            while stopped.fileno() not in dict(poll.poll()):
                self.drain()
                time.sleep(_REST_SECONDS)

    def close(self) -> None:
        self._stopper.close()
        with self.lock:
            if not self._inotify.closed and self._mounts is not None:
                os.close(self._mounts)
            self._inotify.close()
            self._listeners.clear()
            self.everyone.clear()


def silent_mounts() -> tuple[str, ...]:
    try:
        table = [line.split() for line in os.fsdecode(Path(_MOUNTS).read_bytes()).splitlines()]
    except OSError:
        return ()
    return tuple(
        re.sub(r"\\(\d{3})", lambda match: chr(int(match[1], 8)), mount).rstrip("/") + "/"
        for _, mount, kind, *_ in table
        if _SILENT_FILE_SYSTEMS.fullmatch(kind)
    )
