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


class Observation(events.FileSystemEventHandler):
    """One watch on a whole tree, for the roots in it. Its events come some time after the change."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self.watchers: dict[tuple[str, ...], ObserverWatcher] = {}  # by the names that lead to their roots
        self.problem: str | None = None
        self.renewals = 0
        self._lock = threading.Lock()
        self._inode: int | None = None
        self._observer = _new_observer()
        self._observer.start()
        self.follow()

    def names_to(self, path: Path) -> tuple[str, ...]:
        """The top is cut off by its depth, since macOS may spell it in another case than we do."""
        return path.parts[len(self._top.parts) :]

    def follow(self) -> None:
        """A watch moves or ends with its folder, so a new folder needs a new one."""
        with self._lock:
            try:
                inode = self._top.stat().st_ino
            except OSError:
                return
            is_sound = inode == self._inode and all(each.is_alive() for each in list(self._observer.emitters))
            if is_sound or not self._observer.should_keep_running():
                return
            self._inode, self.problem = inode, None
            self._observer.unschedule_all()
            try:
                self._observer.schedule(self, str(self._top), recursive=True)
            except (OSError, RuntimeError, queue.Empty) as error:  # each system's fails in its own way
                self.problem = POLLED.format(getattr(error, "strerror", None) or "the system refuses")
            self.renewals += 1

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            for watcher in list(self.watchers.values()):
                watcher.hear(None)
        elif not isinstance(event, _NO_CHANGE):
            for path in filter(None, (event.src_path, event.dest_path)):
                names = self.names_to(Path(os.fsdecode(path)))
                for depth in range(len(names) + 1):
                    if owner := self.watchers.get(names[:depth]):
                        owner.hear("/".join(names[depth:]))

    def close(self) -> None:
        with self._lock:
            self._observer.stop()


class ObserverWatcher(Watcher):
    reports = True

    def __init__(self, root: Path, wake: Callable[[], None], shared: Observation | None = None) -> None:
        self._wake, self._hints = wake, Hints(store=True)
        self._folders: set[str] = set()
        self._lock = threading.Lock()
        self.observation, self._is_alone = shared or Observation(root), shared is None
        self._names, self._renewals = self.observation.names_to(root), self.observation.renewals
        self.observation.watchers[self._names] = self

    @property
    def problem(self) -> str | None:  # type: ignore[override]
        return self.observation.problem

    def enter(self, folder: str) -> None:
        self._folders.add(folder)

    def leave(self, folder: str) -> None:
        self._folders.discard(folder)

    def hear(self, path: str | None) -> None:
        """None for lost events. The observer cannot skip ignored folders, so their events end here."""
        if path is None or path.rpartition("/")[0] in self._folders:
            with self._lock:
                self._hints.paths.update(() if path is None else [path])
                self._hints.lost |= path is None
            self._wake()

    def drain(self) -> Hints:
        self.observation.follow()
        with self._lock:
            hints, self._hints = self._hints, Hints(store=True)
            if self._renewals != (renewals := self.observation.renewals):
                self._renewals = renewals
                hints.paths.add("")
        return hints

    def close(self) -> None:
        if self.observation.watchers.get(self._names) is self:
            del self.observation.watchers[self._names]
        if self._is_alone:
            self.observation.close()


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
