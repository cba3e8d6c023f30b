"""The visible parts of one kind across a snapshot, numbered as one collection for ranking."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from indexer.analysis.model import FIELDS, PartKind
from indexer.files.globs import Globs
from indexer.store.arrays import Array, Mask, run_starts
from indexer.store.parts import COUNT_BITS, MAX_COUNT, Parts
from indexer.store.snapshot import File, Snapshot

_vocabularies: WeakKeyDictionary[Parts, dict[str, frozenset[str]]] = WeakKeyDictionary()
_firsts: WeakKeyDictionary[Parts, Array] = WeakKeyDictionary()


class Postings(NamedTuple):
    """One row for each visible part and field that holds a term, by part and then by field."""

    parts: Array
    fields: Array
    counts: Array
    lengths: Array  # of that field in that part


class Columns(NamedTuple):
    visible: Mask
    tiers: Array  # of its file
    tags: Array
    lengths: Array  # one a field


class StoredPart(NamedTuple):
    file: File
    line: int
    end_line: int
    start: int
    end: int
    label: str
    tag: int

    def text(self) -> str:
        return self.file.between(self.start, self.end)


class Corpus:
    """Numbers depend on the segments' layout, so they never decide an order or reach an answer."""

    def __init__(self, snapshot: Snapshot, kind: PartKind) -> None:
        shards = [*snapshot.shards, *(snapshot.library_shards if kind == "docs" else ())]
        self._shards = [shard for shard in shards if len(shard.segment.parts.get(kind, ()))]
        self._parts = [shard.segment.parts[kind] for shard in self._shards]
        visible = [shard.visible_parts(kind) for shard in self._shards]
        self._masks = [mask if count < len(mask) else None for mask, count, _ in visible]
        self._bases = [0, *accumulate(map(len, self._parts))]
        self._file_bases = [0, *accumulate(len(shard.files) for shard in self._shards)]
        self.size = self._bases[-1]  # one more than the highest number of a part
        self.count = sum(count for _, count, _ in visible)
        total = sum((lengths for _, _, lengths in visible), np.zeros(len(FIELDS), np.int64))
        self.average_lengths: Array = total / max(1, self.count)

    def postings(self, term: str) -> Postings:
        key = term.encode()
        pieces = [(np.empty(0, np.intp), np.empty(0, np.uint8), np.empty(0, np.uint16))]
        for parts, mask, base in zip(self._parts, self._masks, self._bases, strict=False):
            if found := parts.postings(key):
                numbers, packed = found[0].astype(np.intp), found[1]
                if mask is not None:
                    visible = mask[numbers]
                    numbers, packed = numbers[visible], packed[visible]
                lengths = parts.lengths.take(numbers * len(FIELDS) + (packed >> COUNT_BITS))
                pieces.append((numbers + base, packed, lengths))
        numbers, packed, lengths = map(np.concatenate, zip(*pieces, strict=True))
        return Postings(numbers, packed >> COUNT_BITS, packed & MAX_COUNT, lengths)

    def part(self, number: int) -> StoredPart:
        place = bisect_right(self._bases, number) - 1
        parts, own = self._parts[place], number - self._bases[place]
        line, end_line, start, end = parts.places[own].tolist()
        file = File(self._shards[place], int(parts.files[own]))
        return StoredPart(file, line, end_line, start, end, parts.labels[own].decode(), int(parts.tags[own]))

    def selected(self, numbers: Array, globs: Globs) -> Mask:
        """For sorted part numbers, whether the globs select each one's file."""
        pieces = [
            self._shards[place].matching(globs)[self._parts[place].files[own]]
            for place, own in self._split(numbers)
        ]
        return np.concatenate([np.empty(0, np.bool_), *pieces])

    def columns(self) -> Columns:
        """What is known of every part, visible or not, by number."""
        pieces = [(np.empty(0, np.bool_), *np.empty((2, 0), np.uint8), np.empty((0, len(FIELDS)), np.uint16))]
        pieces += [
            (shard.visible[parts.files], shard.files.arrays["tiers"][parts.files], parts.tags, parts.lengths)
            for shard, parts in zip(self._shards, self._parts, strict=True)
        ]
        return Columns(*map(np.concatenate, zip(*pieces, strict=True)))

    def first_part(self, file: File) -> int | None:
        if file.shard not in self._shards:
            return None
        place = self._shards.index(file.shard)
        own = int(_first_parts(self._parts[place], len(file.shard.files))[file.number])
        return None if own < 0 else self._bases[place] + own

    def vocabularies(self, initial: str) -> list[frozenset[str]]:
        """Each segment's terms that start with a letter. Some are not visible: `postings` tells which."""
        return [_terms_starting(parts, initial) for parts in self._parts]

    def _split(self, numbers: Array) -> Iterator[tuple[int, Array]]:
        cuts = numbers.searchsorted(self._bases).tolist()
        for place, base in enumerate(self._bases[:-1]):
            if cuts[place] < cuts[place + 1]:
                yield place, numbers[cuts[place] : cuts[place + 1]] - base


def _terms_starting(parts: Parts, initial: str) -> frozenset[str]:
    known = _vocabularies.setdefault(parts, {})
    if initial not in known:
        # No UTF-8 text holds the byte 0xFF.
        first, end = (bisect_left(parts.terms, initial.encode() + tail) for tail in (b"", b"\xff"))
        known[initial] = frozenset(parts.terms[number].decode() for number in range(first, end))
    return known[initial]


def _first_parts(parts: Parts, file_count: int) -> Array:
    """For each file of a segment, the number of its first part, or -1."""
    if (firsts := _firsts.get(parts)) is None:
        firsts = np.full(file_count, -1)
        starts = np.flatnonzero(run_starts(parts.files))
        firsts[parts.files[starts]] = starts
        _firsts[parts] = firsts
    return firsts
