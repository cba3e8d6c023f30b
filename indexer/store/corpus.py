"""The visible chunks of one kind across a snapshot, numbered as one collection for ranking."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from indexer.analysis.model import FIELDS, ChunkKind
from indexer.store.arrays import Array, Mask, run_starts
from indexer.store.chunks import COUNT_BITS, MAX_COUNT, Chunks
from indexer.store.snapshot import File, Snapshot
from indexer.text.globs import Globs

_vocabularies: WeakKeyDictionary[Chunks, dict[str, frozenset[str]]] = WeakKeyDictionary()
_firsts: WeakKeyDictionary[Chunks, Array] = WeakKeyDictionary()


class Postings(NamedTuple):
    """One row for each visible chunk and field that holds a term, by chunk and then by field."""

    chunks: Array
    fields: Array
    counts: Array
    lengths: Array  # of that field in that chunk


class Columns(NamedTuple):
    visible: Mask
    tiers: Array  # of its file
    tags: Array
    lengths: Array  # one a field


class StoredChunk(NamedTuple):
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

    def __init__(self, snapshot: Snapshot, kind: ChunkKind) -> None:
        views = [*snapshot.views, *(snapshot.library_views if kind == "docs" else ())]
        self._views = [view for view in views if len(view.segment.chunks.get(kind, ()))]
        self._chunks = [view.segment.chunks[kind] for view in self._views]
        visible = [view.visible_chunks(kind) for view in self._views]
        self._masks = [mask if count < len(mask) else None for mask, count, _ in visible]
        self._bases = [0, *accumulate(map(len, self._chunks))]
        self._file_bases = [0, *accumulate(len(view.files) for view in self._views)]
        self.size = self._bases[-1]  # one more than the highest number of a chunk
        self.count = sum(count for _, count, _ in visible)
        total = sum((lengths for _, _, lengths in visible), np.zeros(len(FIELDS), np.int64))
        self.average_lengths: Array = total / max(1, self.count)

    def postings(self, term: str) -> Postings:
        key = term.encode()
        pieces = [(np.empty(0, np.intp), np.empty(0, np.uint8), np.empty(0, np.uint16))]
        for chunks, mask, base in zip(self._chunks, self._masks, self._bases, strict=False):
            if found := chunks.postings(key):
                numbers, packed = found[0].astype(np.intp), found[1]
                if mask is not None:
                    visible = mask[numbers]
                    numbers, packed = numbers[visible], packed[visible]
                lengths = chunks.lengths.take(numbers * len(FIELDS) + (packed >> COUNT_BITS))
                pieces.append((numbers + base, packed, lengths))
        numbers, packed, lengths = map(np.concatenate, zip(*pieces, strict=True))
        return Postings(numbers, packed >> COUNT_BITS, packed & MAX_COUNT, lengths)

    def chunk(self, number: int) -> StoredChunk:
        place = bisect_right(self._bases, number) - 1
        chunks, own = self._chunks[place], number - self._bases[place]
        line, end_line, start, end = chunks.places[own].tolist()
        file = File(self._views[place], int(chunks.files[own]))
        return StoredChunk(
            file, line, end_line, start, end, chunks.labels[own].decode(), int(chunks.tags[own])
        )

    def selected(self, numbers: Array, globs: Globs) -> Mask:
        """For sorted chunk numbers, whether the globs select each one's file."""
        pieces = [
            self._views[place].matching(globs)[self._chunks[place].files[own]]
            for place, own in self._split(numbers)
        ]
        return np.concatenate([np.empty(0, np.bool_), *pieces])

    def columns(self) -> Columns:
        """What is known of every chunk, visible or not, by number."""
        pieces = [(np.empty(0, np.bool_), *np.empty((2, 0), np.uint8), np.empty((0, len(FIELDS)), np.uint16))]
        pieces += [
            (
                view.visible[chunks.files],
                view.files.arrays["tiers"][chunks.files],
                chunks.tags,
                chunks.lengths,
            )
            for view, chunks in zip(self._views, self._chunks, strict=True)
        ]
        return Columns(*map(np.concatenate, zip(*pieces, strict=True)))

    def first_chunk(self, file: File) -> int | None:
        if file.view not in self._views:
            return None
        place = self._views.index(file.view)
        own = int(_first_chunks(self._chunks[place], len(file.view.files))[file.number])
        return None if own < 0 else self._bases[place] + own

    def vocabularies(self, initial: str) -> list[frozenset[str]]:
        """Each segment's terms that start with a letter. Some are not visible: `postings` tells which."""
        return [_terms_starting(chunks, initial) for chunks in self._chunks]

    def _split(self, numbers: Array) -> Iterator[tuple[int, Array]]:
        cuts = numbers.searchsorted(self._bases).tolist()
        for place, base in enumerate(self._bases[:-1]):
            if cuts[place] < cuts[place + 1]:
                yield place, numbers[cuts[place] : cuts[place + 1]] - base


def _terms_starting(chunks: Chunks, initial: str) -> frozenset[str]:
    known = _vocabularies.setdefault(chunks, {})
    if initial not in known:
        # No UTF-8 text holds the byte 0xFF.
        first, end = (bisect_left(chunks.terms, initial.encode() + tail) for tail in (b"", b"\xff"))
        known[initial] = frozenset(chunks.terms[number].decode() for number in range(first, end))
    return known[initial]


def _first_chunks(chunks: Chunks, file_count: int) -> Array:
    """For each file of a segment, the number of its first chunk, or -1."""
    if (firsts := _firsts.get(chunks)) is None:
        firsts = np.full(file_count, -1)
        starts = np.flatnonzero(run_starts(chunks.files))
        firsts[chunks.files[starts]] = starts
        _firsts[chunks] = firsts
    return firsts
