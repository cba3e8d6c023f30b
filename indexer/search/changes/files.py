"""Which of a snapshot's files differ from a base, judged once for each version of a file."""

import os
import stat
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from indexer.deadline import Deadline
from indexer.sources.git.ids import id_of, ids_on_disk
from indexer.sources.git.past import EXECUTABLE, LINK, Blob, Past
from indexer.sources.git.staged import staged_in
from indexer.store.arrays import Mask
from indexer.store.files import SKIPS, Files
from indexer.store.snapshot import File, SegmentView
from kartoteka.stamps import stamp_of
from kartoteka.system import file_status

# The other files are secrets, links and devices, which no answer names.
_NAMED = [SKIPS.index(skip) for skip in ("", "binary", "too_large")]


class Old(NamedTuple):
    path: str  # from the root
    blob: Blob


@dataclass(frozen=True)
class Difference:
    prefix: str  # of its root
    old: Old | None
    new: File | None
    executable: bool | None = None  # None unless that has changed
    is_renamed: bool = False


class _Verdicts(NamedTuple):
    same: Mask
    others: dict[int, tuple[Old | None, bool | None]]


# A base is held by its cache alone, and a segment's files by the index.
_verdicts: WeakKeyDictionary[Past, WeakKeyDictionary[Files, _Verdicts]] = WeakKeyDictionary()


class Comparison:
    """Of one root, whose absolute path with a final slash is `start`."""

    def __init__(self, past: Past, start: str, views: Sequence[SegmentView]) -> None:
        self._past, self._start, self._views = past, start, views
        self._staged = cache(staged_in)
        self._verdicts = _verdicts.setdefault(past, WeakKeyDictionary())

    def present(self) -> Iterator[Difference]:
        """The files that are new or changed."""
        for view in self._views:
            files = view.files
            same, others = self._verdicts.setdefault(files, _Verdicts(np.zeros(len(files), np.bool_), {}))
            for number in np.flatnonzero(view.known & ~same & np.isin(files.skips, _NAMED)).tolist():
                if verdict := others.get(number) or self._judge(files, number):
                    yield Difference(view.origin.prefix, verdict[0], File(view, number), verdict[1])

    def absent(self) -> Iterator[Old]:
        """The base's files that the role does not know of now, for whatever reason."""
        start = self._start
        known = {path for view in self._views for path in view.derived(_known_paths, start)}
        for path in self._past.blobs.keys() - known - self._past.links:
            if path.startswith(start):
                blob = self._past.blobs[path]
                if not ((entry := self._staged(blob.layout).entries.get(path)) and entry.is_sparse):
                    yield Old(path[len(start) :], blob)

    def _judge(self, files: Files, number: int) -> tuple[Old | None, bool | None] | None:
        Deadline.current().check()
        same, others = self._verdicts[files]
        if (old := self._old(files.paths[number])) is None or old.blob.mode == LINK:
            return others.setdefault(number, (old, None))
        try:
            status = file_status(self._start + files.paths[number], follow_symlinks=False)
        except OSError:
            return None
        is_executable = bool(status.st_mode & stat.S_IXUSR)
        is_switched = (
            is_executable != (old.blob.mode == EXECUTABLE) and self._staged(old.blob.layout).has_modes
        )
        is_settled = stamp_of(status) == files.stamps[number]
        if not is_switched and self._is_same(files, number, old, status if is_settled else None):
            same[number] = is_settled
            return None
        verdict = old, is_executable if is_switched else None
        return others.setdefault(number, verdict) if is_settled else verdict

    def _old(self, path: str) -> Old | None:
        blobs, start = self._past.blobs, self._start
        if start + path not in blobs and not path.isascii():
            # On macOS git composes the accents that the disk keeps apart, and either name opens the file.
            composed = unicodedata.normalize("NFC", path)
            path = composed if os.path.lexists(start + composed) else path
        return Old(path, blob) if (blob := blobs.get(start + path)) else None

    def _is_same(self, files: Files, number: int, old: Old, status: os.stat_result | None) -> bool:
        path, wanted, staged = self._start + old.path, old.blob.id, self._staged(old.blob.layout)
        if status and (known := staged.id_of(path, status)):
            return known == wanted
        if not files.skips[number] and id_of(files.text_of(number), wanted) == wanted:
            return True
        # Another size spares reading a huge file. Git records 0 where it does not know.
        entry = staged.entries.get(path) if SKIPS[files.skips[number]] == "too_large" else None
        if status and entry and entry.id == wanted and entry.size not in (0, status.st_size % 2**32):
            return False
        return wanted in ids_on_disk(path, wanted)


def _known_paths(view: SegmentView, start: str) -> list[str]:
    return [start + view.files.paths[number] for number in np.flatnonzero(view.known).tolist()]
