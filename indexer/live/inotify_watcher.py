"""Linux: a watch on each folder that counts, and on the way to each file that decides which do."""

import errno
import os
from collections.abc import Callable, Collection, Set
from contextlib import suppress
from pathlib import Path

from inotify_simple import flags

from indexer.live.hints import Hints, Tripwire, Watcher
from indexer.live.inotify import ANY_NAME, CHANGES, ENTRIES, EventQueue

_STORE_CHANGES = flags.MODIFY | flags.MOVED_TO | flags.DELETE
_NAME_CHANGES = ENTRIES & ~flags.ATTRIB
_MOST_LINKS = 40  # the kernel follows no more
_SILENT = "The file system does not report every change, so the folder is polled."
_AT_LIMIT = (
    "The system's limit on watches is reached, so the folder is polled. Raise fs.inotify.max_user_watches."
)


class InotifyTripwire(Tripwire):
    """Each folder on the way to a path is watched for the next name, so a rename above it shows too."""

    def __init__(
        self, queue: EventQueue, wake: Callable[[], None] = lambda: None, files: Collection[str] | None = None
    ) -> None:
        self._queue, self._wake, self._files = queue, wake, files
        self._paths: Set[str] | None = None  # those that the watches were laid for, if they are still right
        self._watches: set[tuple[int, str]] = set()
        self._is_whole = self._is_closed = False
        with queue.lock:
            queue.everyone.add(self)

    def cover(self, paths: Set[str]) -> bool:
        with self._queue.lock:
            if paths != self._paths and not self._is_closed:
                old, self._watches, self._paths = self._watches, set(), paths
                try:
                    seen: dict[str, str | None] = {}
                    for path in paths:
                        self._lay(os.path.join(os.getcwd(), path) if path[:1] != "/" else path, seen)
                    self._is_whole = True
                except (OSError, ValueError):
                    self._is_whole = False
                for watch, name in old - self._watches:
                    self._queue.remove(self, watch, name)
            return self._is_whole

    def _lay(self, path: str, seen: dict[str, str | None]) -> None:
        """`seen` holds each entry that is watched: its target if it is a link, and None if it is absent."""
        names, place, links = path.split("/")[::-1], "", 0
        while names:
            if (name := names.pop()) in ("", ".", ".."):
                place = place.rpartition("/")[0] if name == ".." else place
                continue
            if (entry := f"{place}/{name}") not in seen:
                is_there = self._watch(place or "/", ENTRIES | flags.ONLYDIR, name) and os.path.lexists(entry)
                seen[entry] = (os.readlink(entry) if os.path.islink(entry) else "") if is_there else None
            if (target := seen[entry]) is None or (links := links + bool(target)) > _MOST_LINKS:
                return
            names += target.split("/")[::-1]
            place = entry if not target else "" if target.startswith("/") else place
        self._watch(place or "/", CHANGES, ANY_NAME)  # it sees a write through any of a file's names

    def _watch(self, path: str, mask: int, name: str) -> bool:
        """False if it is not there, which the watch above it covers."""
        if f"{path}/".startswith(self._queue.silent_mounts):
            raise OSError(errno.ENOTSUP, _SILENT)
        try:
            self._watches.add((self._queue.add(self, path, mask, name), name))
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    def hear(self, watch: int, mask: int, name: str) -> None:
        if self._files is None or mask & flags.ISDIR or not name or name in self._files:
            self.doubt(lost=False)

    def doubt(self, *, lost: bool) -> None:
        self._paths = None
        self.trip()

    def wake(self) -> None:
        if self._paths is None:
            self._wake()

    def close(self) -> None:
        with self._queue.lock:
            self.cover(frozenset())
            self._is_closed, self._is_whole = True, False
            self._queue.everyone.discard(self)
        self.trip()


class InotifyWatcher(Watcher):
    reports = True

    def __init__(self, queue: EventQueue, root: Path, index: Path, wake: Callable[[], None]) -> None:
        self._queue, self._root, self._index, self._wake = queue, root, index, wake
        self.tripwire = InotifyTripwire(queue)
        self._folders: dict[int, str] = {}
        self._watches: dict[str, int] = {}
        self._way: set[tuple[int, str]] = set()  # each folder above the root, with the next name
        self._unwatched: set[str] = set()
        self._silent = self._is_closed = False
        self._store_watch: int | None = None
        self._hints = Hints()
        with queue.lock:
            queue.everyone.add(self)

    @property
    def barrier(self) -> bool:  # type: ignore[override]
        return not self.problem

    @property
    def problem(self) -> str | None:  # type: ignore[override]
        return _AT_LIMIT if self._unwatched else _SILENT if self._silent else None

    def enter(self, folder: str) -> None:
        path = f"{self._root}/{folder}" if folder else str(self._root)
        self._silent |= f"{path}/".startswith(self._queue.silent_mounts)
        with self._queue.lock, suppress(ValueError):  # raised once the queue is closed
            if self._is_closed:
                return
            if not folder:
                self._watch_way()
            try:
                watch = self._queue.add(self, path, CHANGES | flags.ONLYDIR | flags.DONT_FOLLOW)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.ENOMEM):
                    self._unwatched.add(folder)
                return
            if self._watches.get(folder) != watch:
                self._remove(folder)
            # A watch follows its inode, so a renamed folder comes back with the same number.
            self._folders[watch], self._watches[folder] = folder, watch
            self._unwatched.discard(folder)

    def _watch_way(self) -> None:
        """A root that was moved away and back is the same inode, but what was read meanwhile seemed gone."""
        old, self._way = self._way, set()
        for step in [*reversed(self._root.parents), self._root][1:]:
            with suppress(OSError):
                watch = self._queue.add(self, str(step.parent), _NAME_CHANGES | flags.ONLYDIR, step.name)
                self._way.add((watch, step.name))
        for watch, name in old - self._way:
            self._queue.remove(self, watch, name)

    def leave(self, folder: str) -> None:
        with self._queue.lock:
            self._unwatched.discard(folder)
            self._remove(folder)

    def _remove(self, folder: str) -> None:
        watch = self._watches.pop(folder, -1)
        if self._folders.get(watch) == folder:
            del self._folders[watch]
            self._queue.remove(self, watch)

    def drain(self) -> Hints:
        with self._queue.lock:
            self._queue.drain()
            hints, self._hints = self._hints, Hints()
            if self._store_watch is None and not self._is_closed:
                hints.store = True
                self.tripwire.trip()
                with suppress(OSError, ValueError):
                    self._store_watch = self._queue.add(
                        self, str(self._index), _STORE_CHANGES | flags.ONLYDIR
                    )
        return hints

    def hear(self, watch: int, mask: int, name: str) -> None:
        if (watch, name) in self._way and mask & _NAME_CHANGES:
            self._hints.paths.add("")
        if watch == self._store_watch:
            self._hints.store = True
            self._store_watch = None if mask & flags.IGNORED else watch
        elif (folder := self._folders.get(watch)) is not None:
            self._hints.paths.add(f"{folder}/{name}".strip("/"))
            if mask & flags.IGNORED:
                del self._folders[watch]

    def doubt(self, *, lost: bool) -> None:
        self._hints.lost |= lost
        self._hints.store |= lost

    def wake(self) -> None:
        self.tripwire.trip()
        self._wake()

    def close(self) -> None:
        with self._queue.lock:
            self._is_closed = True
            self._queue.everyone.discard(self)
            for watch in filter(None, [*self._folders, self._store_watch]):
                self._queue.remove(self, watch)
            for watch, name in self._way:
                self._queue.remove(self, watch, name)
            self._folders, self._way, self._hints = {}, set(), Hints()
        self.tripwire.close()
