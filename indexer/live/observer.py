"""The watcher for macOS and Windows, where watchdog delivers the events."""

import os
import queue
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from indexer.live.hints import POLLED, Hints, Watcher

_NO_CHANGE = (events.DirModifiedEvent, events.FileOpenedEvent, events.FileClosedNoWriteEvent)
_BATCH_SECONDS = 0.05  # on Windows each event is held back for this long
_MUST_SCAN_SUBFOLDERS = 0x1  # how FSEvents says that it dropped events


class ObserverWatcher(Watcher, events.FileSystemEventHandler):
    """One watch on the whole tree. Its events come some time after the change."""

    reports = True

    def __init__(self, root: Path, wake: Callable[[], None]) -> None:
        self._root, self._wake = root, wake
        self._hints = Hints(store=True)
        self._folders: set[str] = set()
        self._lock = threading.Lock()
        self._root_inode: int | None = None
        self._observer = _new_observer()
        self._observer.start()
        self._follow_root()

    def _follow_root(self) -> bool:
        """A watch moves or ends with its folder, so a new root needs a new one. True if it was renewed."""
        try:
            inode = self._root.stat().st_ino
        except OSError:
            return False
        if inode == self._root_inode and all(each.is_alive() for each in list(self._observer.emitters)):
            return False
        self._root_inode, self.problem = inode, None
        self._observer.unschedule_all()
        try:
            self._observer.schedule(self, str(self._root), recursive=True)
        except (OSError, RuntimeError, queue.Empty) as error:  # each system's observer fails in its own way
            self.problem = POLLED.format(getattr(error, "strerror", None) or "the system refuses")
        return True

    def enter(self, folder: str) -> None:
        self._folders.add(folder)

    def leave(self, folder: str) -> None:
        self._folders.discard(folder)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, _NO_CHANGE):
            return
        # The root is cut off by its depth, since macOS may spell it in another case than we do.
        named = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        paths = ["/".join(path.parts[len(self._root.parts) :]) for path in named]
        # The observer cannot skip ignored folders, so their events end here.
        paths = [path for path in paths if path.rpartition("/")[0] in self._folders]
        lost = isinstance(event, events.EventsLostEvent)
        if paths or lost:
            with self._lock:
                self._hints.paths.update(paths)
                self._hints.lost |= lost
            self._wake()

    def drain(self) -> Hints:
        with self._lock:
            hints, self._hints = self._hints, Hints(store=True)
            if self._observer.should_keep_running() and self._follow_root():
                hints.paths.add("")
        return hints

    def close(self) -> None:
        with self._lock:
            self._observer.stop()


def _new_observer() -> BaseObserver:
    if sys.platform == "win32":
        from watchdog.observers import read_directory_changes, winapi

        changes = winapi.WATCHDOG_FILE_NOTIFY_FLAGS & ~winapi.FILE_NOTIFY_CHANGE_LAST_ACCESS
        return read_directory_changes.WindowsApiObserver(timeout=_BATCH_SECONDS, notify_filter=changes)
    if sys.platform == "darwin":
        from watchdog.observers.fsevents import FSEventsEmitter

        class LossReportingEmitter(FSEventsEmitter):
            def events_callback(
                self, paths: list[bytes], inodes: list[int], flags: list[int], ids: list[int]
            ) -> None:
                if any(flag & _MUST_SCAN_SUBFOLDERS for flag in flags):
                    self.queue_event(events.EventsLostEvent(self.watch.path))
                super().events_callback(paths, inodes, flags, ids)

        return BaseObserver(LossReportingEmitter)
    return Observer()
