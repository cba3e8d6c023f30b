"""The code parts of a snapshot, with the columns that ranking reads for many parts at once."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from indexer.files.tiers import FileKey
from indexer.store.arrays import Array
from indexer.store.corpus import Corpus, StoredPart
from indexer.store.snapshot import Snapshot


def place_of(part: StoredPart) -> tuple[FileKey, int]:
    return part.file.key, part.start


class Collection:
    """Files are numbered across the shards, as the corpus numbers parts. No number decides an order."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.corpus = Corpus(snapshot, "code")
        self.shards = [shard for shard in snapshot.shards if len(shard.segment.parts.get("code", ()))]
        self.parts = [shard.segment.parts["code"] for shard in self.shards]
        self.part_bases = np.cumsum([0, *map(len, self.parts)])
        self.file_bases = np.cumsum([0, *(len(shard.files) for shard in self.shards)])
        self.tiers = _joined([shard.files.arrays["tiers"] for shard in self.shards], np.uint8)
        self.sizes = _joined([shard.files.sizes for shard in self.shards], np.int64)
        self.files = _joined(
            [parts.files + np.int32(base) for parts, base in zip(self.parts, self.file_bases, strict=False)],
            np.int32,
        )
        """Each part's file."""

    @cached_property
    def file_statistics(self) -> tuple[int, float]:
        """How many visible files have parts, and their mean size."""
        counted = np.zeros(len(self.sizes), np.bool_)
        counted[self.files] = True
        counted &= _joined([shard.visible for shard in self.shards], np.bool_)
        count = max(1, int(np.count_nonzero(counted)))
        return count, max(1, int(self.sizes[counted].sum())) / count

    def best(self, numbers: Array, scores: Array, count: int) -> Array:
        """Which of these sorted part numbers score highest, as places in them. Ties go by file and line."""
        if len(numbers) <= count:
            return np.arange(len(numbers))
        least = np.partition(scores, -count)[-count]
        above, tied = np.flatnonzero(scores > least), np.flatnonzero(scores == least)
        if len(tied) > (room := count - len(above)):
            tied = self._first(numbers, tied, room)
        return np.concatenate([above, tied])

    def _first(self, numbers: Array, places: Array, count: int) -> Array:
        cuts = numbers[places].searchsorted(self.part_bases)
        leaders: list[tuple[FileKey, int]] = []
        for shard, parts, base, start, end in zip(
            self.shards, self.parts, self.part_bases, cuts, cuts[1:], strict=False
        ):
            if start < end:
                own = numbers[places[start:end]] - base
                # A shard's files are in the fixed order, and a file's parts are in the order of their lines.
                first = np.argsort(parts.files[own], kind="stable")[:count]
                keys = map(shard.key, parts.files[own[first]].tolist())
                leaders += zip(keys, places[start:end][first].tolist(), strict=True)
        return np.array([place for _, place in sorted(leaders)[:count]], np.intp)


def _joined(columns: list[Array], dtype: type) -> Array:
    joined: Array = np.concatenate([np.empty(0, dtype), *columns])
    return joined


_collections: WeakKeyDictionary[Snapshot, tuple[int, Collection]] = WeakKeyDictionary()


def collection_of(snapshot: Snapshot) -> Collection:
    """A snapshot's shards gain their parts after it is made, so the cache counts those that have them."""
    ready = sum("code" in shard.segment.parts for shard in snapshot.shards)
    if (known := _collections.get(snapshot)) is None or known[0] != ready:
        known = _collections[snapshot] = ready, Collection(snapshot)
    return known[1]
