"""Hints from the operating system about which paths to look at again."""

import os
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from watchdog import events
from watchdog.observers.api import BaseObserver


@dataclass
class Hints:
    paths: set[str] = field(default_factory=set)
    lost: bool = False  # events were dropped, so anything may have changed
    store: bool = False  # something was written in the index folder


class Watcher:
    """Gives no hints: for a command that looks at the disk once, and for a folder without events."""

    barrier = False
    """Whether `drain` reports every change that finished before it was called."""

    reports = False
    """Whether changes are reported at all."""

    problem: str | None = None

    def enter(self, folder: str) -> None:
        """Called before a folder that counts is listed."""

    def leave(self, folder: str) -> None:
        """Called for a folder that no longer counts."""

    def drain(self) -> Hints:
        return Hints(store=True)

    def close(self) -> None:
        pass


class ObserverWatcher(Watcher):
    """The platform's own watchdog observer. Its events come some time after the change."""

    reports = True

    def __init__(self, root: Path, wake: Callable[[], None]) -> None:
        from watchdog.observers import Observer

        self._prefix = os.path.join(root, "")
        self._wake = wake
        self._hints = Hints(store=True)
        self._folders: set[str] = set()
        self._lock = threading.Lock()
        self._observer: BaseObserver = Observer()
        self._observer.schedule(Relay(self._hear), str(root), recursive=True)
        self._observer.start()

    def enter(self, folder: str) -> None:
        self._folders.add(folder)

    def leave(self, folder: str) -> None:
        self._folders.discard(folder)

    def _hear(self, event: events.FileSystemEvent) -> None:
        if isinstance(
            event, events.DirModifiedEvent | events.FileOpenedEvent | events.FileClosedNoWriteEvent
        ):
            return
        named = [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        paths = [
            path.removeprefix(self._prefix).replace(os.sep, "/")
            for path in named
            if path.startswith(self._prefix)
        ]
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
        return hints

    def close(self) -> None:
        self._observer.stop()


class Relay(events.FileSystemEventHandler):
    def __init__(self, hear: Callable[[events.FileSystemEvent], None]) -> None:
        self._hear = hear

    def dispatch(self, event: events.FileSystemEvent) -> None:
        self._hear(event)


def start_watcher(root: Path, index: Path, wake: Callable[[], None]) -> Watcher:
    """The best watcher that this platform and file system allow."""
    try:
        if sys.platform == "linux":
            from indexer.live.inotify import InotifyWatcher

            return InotifyWatcher(root, index, wake)
        return ObserverWatcher(root, wake)
    except OSError as error:
        watcher = Watcher()
        watcher.problem = f"The folder cannot be watched ({error.strerror or error}), so it is polled."
        return watcher
