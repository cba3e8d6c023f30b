"""The code chunks of a snapshot, with the columns that ranking reads for many chunks at once."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from indexer.sources.worktree.tiers import FileKey
from indexer.store.arrays import Array
from indexer.store.corpus import Corpus, StoredChunk
from indexer.store.snapshot import Snapshot


def place_of(chunk: StoredChunk) -> tuple[FileKey, int]:
    return chunk.file.key, chunk.start


class Collection:
    """Files are numbered across the views, as the corpus numbers chunks. No number decides an order."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.corpus = Corpus(snapshot, "code")
        self.views = [view for view in snapshot.views if len(view.segment.chunks.get("code", ()))]
        self.chunks = [view.segment.chunks["code"] for view in self.views]
        self.chunk_bases = np.cumsum([0, *map(len, self.chunks)])
        self.file_bases = np.cumsum([0, *(len(view.files) for view in self.views)])
        self.tiers = _joined([view.files.arrays["tiers"] for view in self.views], np.uint8)
        self.sizes = _joined([view.files.sizes for view in self.views], np.int64)
        self.files = _joined(
            [
                chunks.files + np.int32(base)
                for chunks, base in zip(self.chunks, self.file_bases, strict=False)
            ],
            np.int32,
        )
        """Each chunk's file."""

    @cached_property
    def file_statistics(self) -> tuple[int, float]:
        """How many visible files have chunks, and their mean size."""
        counted = np.zeros(len(self.sizes), np.bool_)
        counted[self.files] = True
        counted &= _joined([view.visible for view in self.views], np.bool_)
        count = max(1, int(np.count_nonzero(counted)))
        return count, max(1, int(self.sizes[counted].sum())) / count

    def best(self, numbers: Array, scores: Array, count: int) -> Array:
        """Which of these sorted chunk numbers score highest, as places in them. Ties go by file and line."""
        if len(numbers) <= count:
            return np.arange(len(numbers))
        least = np.partition(scores, -count)[-count]
        above, tied = np.flatnonzero(scores > least), np.flatnonzero(scores == least)
        if len(tied) > (room := count - len(above)):
            tied = self._first(numbers, tied, room)
        return np.concatenate([above, tied])

    def _first(self, numbers: Array, places: Array, count: int) -> Array:
        cuts = numbers[places].searchsorted(self.chunk_bases)
        leaders: list[tuple[FileKey, int]] = []
        for view, chunks, base, start, end in zip(
            self.views, self.chunks, self.chunk_bases, cuts, cuts[1:], strict=False
        ):
            if start < end:
                own = numbers[places[start:end]] - base
                # A view's files are in the fixed order, and a file's chunks are in the order of their lines.
                first = np.argsort(chunks.files[own], kind="stable")[:count]
                keys = map(view.key, chunks.files[own[first]].tolist())
                leaders += zip(keys, places[start:end][first].tolist(), strict=True)
        return np.array([place for _, place in sorted(leaders)[:count]], np.intp)


def _joined(columns: list[Array], dtype: type) -> Array:
    joined: Array = np.concatenate([np.empty(0, dtype), *columns])
    return joined


_collections: WeakKeyDictionary[Snapshot, tuple[int, Collection]] = WeakKeyDictionary()


def collection_of(snapshot: Snapshot) -> Collection:
    """A snapshot's views gain their chunks after it is made, so the cache counts those that have them."""
    ready = sum("code" in view.segment.chunks for view in snapshot.views)
    if (known := _collections.get(snapshot)) is None or known[0] != ready:
        known = _collections[snapshot] = ready, Collection(snapshot)
    return known[1]
