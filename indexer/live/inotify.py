"""Linux: a watchdog emitter of our own that skips ignored folders and can be drained before a query.

The kernel queues an event before the call that caused it returns. So once the descriptor reads
empty, every change that has finished is known.
"""

import ctypes
import errno
import os
import re
import select
import struct
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from watchdog.events import DirModifiedEvent
from watchdog.observers.api import BaseObserver, EventEmitter

from indexer.live.watcher import Hints, Relay, Watcher

_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVED_FROM, _MOVED_TO = 0x2, 0x4, 0x8, 0x40, 0x80
_CREATE, _DELETE, _UNMOUNT, _OVERFLOW, _IGNORED = 0x100, 0x200, 0x2000, 0x4000, 0x8000
_ONLY_FOLDER, _DONT_FOLLOW = 0x1000000, 0x2000000
_CHANGES = _MODIFY | _ATTRIB | _CLOSE_WRITE | _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE
_EVENT = struct.Struct("iIII")
_READ_BYTES = 64 * 1024

# While the emitter rests, the kernel folds a file's repeated events into one.
_REST_SECONDS = 0.05

# Changes made on the other side of these raise no event here.
_SILENT_FILE_SYSTEMS = re.compile(r"nfs\d?|cifs|smb\w*|9p|drvfs|vboxsf|virtiofs|ceph|lustre|afs|fuse\..+")

_libc = ctypes.CDLL(None, use_errno=True)


class InotifyWatcher(Watcher):
    reports = True

    def __init__(self, root: Path, index: Path, wake: Callable[[], None]) -> None:
        self._root, self._index = root, index
        self._descriptor: int = _libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor < 0:
            raise OSError(ctypes.get_errno(), "the limit fs.inotify.max_user_instances is reached")
        self._folders: dict[int, str] = {}
        self._watches: dict[str, int] = {}
        self._unwatched: set[str] = set()
        self._silent_mounts = _silent_mounts()
        self._silent = False
        self._store_watch = -1
        self._hints = Hints()
        self._lock = threading.Lock()
        emitter: Any = partial(_Emitter, self._descriptor, self._collect)
        self._observer = BaseObserver(emitter)
        self._observer.schedule(Relay(lambda _: wake()), str(root))
        self._observer.start()

    @property
    def barrier(self) -> bool:  # type: ignore[override]
        return not (self._unwatched or self._silent)

    @property
    def problem(self) -> str | None:  # type: ignore[override]
        if self._unwatched:
            return (
                "The system's limit on watches is reached, so the folder is polled. "
                "Raise fs.inotify.max_user_watches."
            )
        return (
            "The file system does not report every change, so the folder is polled." if self._silent else None
        )

    def _add(self, path: str | Path, mask: int) -> int:
        return int(_libc.inotify_add_watch(self._descriptor, os.fsencode(path), mask | _ONLY_FOLDER))

    def enter(self, folder: str) -> None:
        path = f"{self._root}/{folder}" if folder else str(self._root)
        self._silent |= f"{path}/".startswith(self._silent_mounts)
        with self._lock:
            watch = self._add(path, _CHANGES | _DONT_FOLLOW)
            if watch < 0 and ctypes.get_errno() in (errno.ENOSPC, errno.ENOMEM):
                self._unwatched.add(folder)
            elif watch >= 0:
                self._unwatched.discard(folder)
                if self._watches.get(folder) != watch:
                    self._remove(folder)
                # A watch follows its inode, so a renamed folder comes back with the same number.
                self._folders[watch], self._watches[folder] = folder, watch

    def leave(self, folder: str) -> None:
        with self._lock:
            self._unwatched.discard(folder)
            self._remove(folder)

    def _remove(self, folder: str) -> None:
        watch = self._watches.pop(folder, -1)
        if self._folders.get(watch) == folder:
            del self._folders[watch]
            _libc.inotify_rm_watch(self._descriptor, watch)

    def drain(self) -> Hints:
        self._collect()
        with self._lock:
            hints, self._hints = self._hints, Hints()
            if self._store_watch < 0:
                self._store_watch = self._add(self._index, _MODIFY | _MOVED_TO | _DELETE)
                hints.store = True
        return hints

    def _collect(self) -> None:
        with self._lock:
            while self._descriptor >= 0:
                try:
                    data = os.read(self._descriptor, _READ_BYTES)
                except BlockingIOError:
                    return
                self._parse(data)
                # A short read emptied the queue; reading on would let a busy writer hold us here.
                if len(data) < _READ_BYTES // 2:
                    return

    def _parse(self, data: bytes) -> None:
        offset, hints = 0, self._hints
        while offset < len(data):
            watch, mask, _, length = _EVENT.unpack_from(data, offset)
            offset += _EVENT.size + length
            name = os.fsdecode(data[offset - length : offset].rstrip(b"\0"))
            if mask & _OVERFLOW:
                hints.lost = hints.store = True
            elif watch == self._store_watch:
                hints.store = True
                self._store_watch = -1 if mask & _IGNORED else watch
            elif (folder := self._folders.get(watch)) is not None:
                if name or mask & (_UNMOUNT | _IGNORED | _ATTRIB):
                    hints.paths.add(f"{folder}/{name}".strip("/"))
                if mask & _IGNORED:
                    del self._folders[watch]

    def close(self) -> None:
        self._observer.stop()
        with self._lock:
            descriptor, self._descriptor = self._descriptor, -1
        os.close(descriptor)


class _Emitter(EventEmitter):
    """Empties the kernel's queue between queries, and tells the observer that there are hints."""

    def __init__(self, descriptor: int, collect: Callable[[], None], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._collect = collect
        self._stopped, self._stopper = os.pipe()
        self._poll = select.poll()
        self._poll.register(descriptor, select.POLLIN)
        self._poll.register(self._stopped, select.POLLIN)

    def queue_events(self, timeout: float) -> None:
        self._poll.poll()
        self._collect()
        self.queue_event(DirModifiedEvent(self.watch.path))
        self.stopped_event.wait(_REST_SECONDS)

    def run(self) -> None:
        try:
            super().run()
        finally:
            os.close(self._stopped)

    def on_thread_stop(self) -> None:
        os.close(self._stopper)


def _silent_mounts() -> tuple[str, ...]:
    try:
        table = [line.split() for line in os.fsdecode(Path("/proc/self/mounts").read_bytes()).splitlines()]
    except OSError:
        return ()
    return tuple(
        re.sub(r"\\(\d{3})", lambda match: chr(int(match[1], 8)), mount).rstrip("/") + "/"
        for _, mount, kind, *_ in table
        if _SILENT_FILE_SYSTEMS.fullmatch(kind)
    )
