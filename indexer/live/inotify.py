"""Linux: a watch on each folder that counts, in a queue that can be drained before a query.

The kernel queues an event before the call that caused it returns. So once the queue has been read,
every change that has finished is known.
"""

import errno
import os
import re
import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags, masks

from indexer.live.hints import Hints, Watcher

CHANGES = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | masks.MOVE | flags.CREATE | flags.DELETE
_STORE_CHANGES = flags.MODIFY | flags.MOVED_TO | flags.DELETE
_REST_SECONDS = 0.05  # meanwhile the kernel folds a file's repeated events into one
# Changes made on the other side of these raise no event here.
_SILENT_FILE_SYSTEMS = re.compile(r"nfs\d?|cifs|smb\w*|9p|drvfs|vboxsf|virtiofs|ceph|lustre|afs|fuse\..+")
_SILENT = "The file system does not report every change, so the folder is polled."
_AT_LIMIT = (
    "The system's limit on watches is reached, so the folder is polled. Raise fs.inotify.max_user_watches."
)


class InotifyWatcher(Watcher):
    reports = True

    def __init__(self, root: Path, index: Path, wake: Callable[[], None]) -> None:
        self._root, self._index = root, index
        self._inotify = INotify()
        self._descriptor: int = self._inotify.fileno()
        self._folders: dict[int, str] = {}
        self._watches: dict[str, int] = {}
        self._unwatched: set[str] = set()
        self._silent_mounts = silent_mounts()
        self._silent = False
        self._store_watch: int | None = None
        self._hints = Hints()
        self._lock = threading.Lock()
        self._stopper, stopped = socket.socketpair()
        threading.Thread(target=self._listen, args=(stopped, wake), name="inotify", daemon=True).start()

    @property
    def barrier(self) -> bool:  # type: ignore[override]
        return not self.problem

    @property
    def problem(self) -> str | None:  # type: ignore[override]
        return _AT_LIMIT if self._unwatched else _SILENT if self._silent else None

    def enter(self, folder: str) -> None:
        path = f"{self._root}/{folder}" if folder else str(self._root)
        self._silent |= f"{path}/".startswith(self._silent_mounts)
        with self._lock, suppress(ValueError):  # raised once the queue is closed
            try:
                watch = self._inotify.add_watch(path, CHANGES | flags.ONLYDIR | flags.DONT_FOLLOW)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.ENOMEM):
                    self._unwatched.add(folder)
                return
            if self._watches.get(folder) != watch:
                self._remove(folder)
            # A watch follows its inode, so a renamed folder comes back with the same number.
            self._folders[watch], self._watches[folder] = folder, watch
            self._unwatched.discard(folder)

    def leave(self, folder: str) -> None:
        with self._lock:
            self._unwatched.discard(folder)
            self._remove(folder)

    def _remove(self, folder: str) -> None:
        watch = self._watches.pop(folder, -1)
        if self._folders.get(watch) == folder:
            del self._folders[watch]
            with suppress(OSError, ValueError):  # it ended with its folder, or with the queue
                self._inotify.rm_watch(watch)

    def drain(self) -> Hints:
        with self._lock:
            self._collect()
            hints, self._hints = self._hints, Hints()
            if self._store_watch is None:
                hints.store = True
                with suppress(OSError, ValueError):
                    self._store_watch = self._inotify.add_watch(self._index, _STORE_CHANGES | flags.ONLYDIR)
        return hints

    def _collect(self) -> None:
        hints = self._hints
        for watch, mask, _, name in () if self._inotify.closed else self._inotify.read(timeout=0):
            if mask & flags.Q_OVERFLOW:
                hints.lost = hints.store = True
            elif watch == self._store_watch:
                hints.store = True
                self._store_watch = None if mask & flags.IGNORED else watch
            elif (folder := self._folders.get(watch)) is not None:
                hints.paths.add(f"{folder}/{name}".strip("/"))
                if mask & flags.IGNORED:
                    del self._folders[watch]

    def _listen(self, stopped: socket.socket, wake: Callable[[], None]) -> None:
        """Empties the kernel's queue between queries, until the other end of `stopped` is closed."""
        poll = select.poll()
        poll.register(self._descriptor, select.POLLIN)
        poll.register(stopped, select.POLLIN)
        with stopped:
            while stopped.fileno() not in dict(poll.poll()):
                with self._lock:
                    self._collect()
                wake()
                time.sleep(_REST_SECONDS)

    def close(self) -> None:
        self._stopper.close()
        with self._lock:
            self._inotify.close()


def silent_mounts() -> tuple[str, ...]:
    try:
        table = [line.split() for line in os.fsdecode(Path("/proc/self/mounts").read_bytes()).splitlines()]
    except OSError:
        return ()
    return tuple(
        re.sub(r"\\(\d{3})", lambda match: chr(int(match[1], 8)), mount).rstrip("/") + "/"
        for _, mount, kind, *_ in table
        if _SILENT_FILE_SYSTEMS.fullmatch(kind)
    )
