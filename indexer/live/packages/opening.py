"""The packages that are open: a bounded number, each known to equal its files on disk."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakValueDictionary

import xxhash

from indexer.live.packages.index import Means, PackageIndex, digest_of
from indexer.live.packages.watching import Sentry, Watches
from indexer.live.workers import Workers
from indexer.live.workspace import IndexOptions
from indexer.sources.packages.contents import records_of
from indexer.sources.packages.disk import Stamps
from indexer.sources.packages.model import Installed
from indexer.sources.worktree.reading import FileRecord

MOST_OPEN = 16
_THREADS = 3  # of each kind


@dataclass(frozen=True)
class Wanted:
    """All that decides which files a package has, but for the disk."""

    key: Hashable
    installed: Installed = field(compare=False)
    shown: Callable[[], Sequence[FileRecord]] = field(compare=False)  # the files of its checkouts
    hides: Callable[[str], bool] = field(compare=False)
    is_private: Callable[[str, FileRecord], bool] = field(compare=False)  # of a file that has been read


class Opened(NamedTuple):
    package: PackageIndex
    sentry: Sentry


class OpenPackages:
    def __init__(self, options: IndexOptions, workers: Workers, watches: Watches) -> None:
        # Apart, so that reading a small package never waits for the parsing of large ones.
        self._tasks, parsing = (ThreadPoolExecutor(_THREADS, name) for name in ("package", "package-parse"))
        self._options = options
        self._means = Means(options.index_dir / "packages", workers, parsing)
        self._watches = watches
        self._opened: OrderedDict[Hashable, Future[Opened]] = OrderedDict()
        self._indexes: WeakValueDictionary[str, PackageIndex] = WeakValueDictionary()
        self._lock = threading.Lock()

    def index(self, wanted: Wanted, done: Callable[[Future[Opened]], bool]) -> PackageIndex | None:
        """None if `done` gives up waiting. The work then goes on, for the next call."""
        opening, is_new = self._opening(wanted, None)
        while done(opening):
            if is_new or (not opening.exception() and self._is_current(opening.result())):
                return opening.result().package
            opening, is_new = self._opening(wanted, opening)
        return None

    def _is_current(self, opened: Opened) -> bool:
        return not (opened.sentry.has_changed() or opened.package.is_damaged)

    def _opening(self, wanted: Wanted, stale: Future[Opened] | None) -> tuple[Future[Opened], bool]:
        with self._lock:
            if is_new := self._opened.get(wanted.key) is stale or wanted.key not in self._opened:
                # The stale one is passed along, so that its index lives until the new one has had a look.
                self._opened[wanted.key] = self._tasks.submit(self._open, wanted, stale)
            self._opened.move_to_end(wanted.key)
            while len(self._opened) > MOST_OPEN:
                self._opened.popitem(last=False)
            return self._opened[wanted.key], is_new

    def _open(self, wanted: Wanted, _stale: Future[Opened] | None) -> Opened:
        installed, stamps = wanted.installed, Stamps()
        parts = (part for part in installed.parts if not part.is_checkout)
        read = dict(
            each for part in parts for each in records_of(part, self._options.selection, wanted.hides, stamps)
        )
        made = (_made(path, text.encode()) for path, text in installed.texts.items())
        kept = (record for place, record in read.items() if not wanted.is_private(place, record))
        records = sorted({each.path: each for each in (*made, *wanted.shown(), *kept)}.values())
        folders = [place for place in stamps if place not in read and os.path.isdir(place)]
        sentry = self._watches.sentry(stamps, folders, doubtful=any(each.linked for each in read.values()))
        if (index := self._indexes.get(digest := digest_of(records))) is None or index.is_damaged:
            # A checkout changes all the time, and its project's index has its text.
            saved = not any(part.is_checkout for part in installed.parts)
            index = self._indexes[digest] = PackageIndex(installed.label, records, self._means, saved=saved)
        return Opened(index, sentry)

    def close(self) -> None:
        for tasks in (self._tasks, self._means.tasks):
            tasks.shutdown(wait=False, cancel_futures=True)
        self._opened.clear()


def _made(path: str, text: bytes) -> FileRecord:
    return FileRecord(path, 0, "", text, xxhash.xxh3_64_intdigest(text))
