"""The visible chunks of one kind across a snapshot, numbered as one collection for ranking."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from whoosh.support.levenshtein import damerau_levenshtein

from indexer.analysis.documents.rendition import Rendition
from indexer.analysis.model import FIELDS, ChunkKind
from indexer.deadline import Deadline
from indexer.store.arrays import Array, Mask
from indexer.store.chunks import Chunks
from indexer.store.codec import ChunkReader, Postings
from indexer.store.snapshot import File, Readable, SegmentView, Snapshot
from indexer.text.globs import Globs

_NO_POSTINGS = Postings(*(np.empty(0, dtype) for dtype in (np.intp, np.uint8, np.uint8, np.uint16)))


class StoredChunk(NamedTuple):
    file: File
    line: int  # on disk
    end_line: int
    start: int  # in the text that is read: a document's rendition, if it has one
    end: int
    label: str
    tag: int
    rendition: Rendition | None = None

    @property
    def readable(self) -> Readable:
        return self.rendition or self.file

    def text(self) -> str:
        return self.readable.between(self.start, self.end)


class Corpus:
    """Get it by `snapshot.derived(Corpus, kind)`. Chunks and files are numbered across its views.

    Numbers depend on the segments' layout, so they never decide an order or reach an answer.
    """

    def __init__(self, snapshot: Snapshot, kind: ChunkKind) -> None:
        views = snapshot.all_views if kind == "docs" else snapshot.views
        self._docs = kind == "docs"
        self.views = [view for view in views if len(view.segment.chunks.get(kind, ()))]
        self.chunks = [view.segment.chunks[kind] for view in self.views]
        self.readers = [view.derived(_reader, kind) for view in self.views]
        self.bases = [0, *accumulate(map(len, self.chunks))]
        self.size = self.bases[-1]  # one more than the highest number of a chunk
        self.count: int = sum(reader.doc_count() for reader in self.readers)
        totals = [sum(reader.field_length(field) for reader in self.readers) for field in FIELDS]
        self.average_lengths: Array = np.maximum(1, totals) / max(1, self.count)

        self.file_bases = [0, *accumulate(len(view.files) for view in self.views)]
        owners = (own.files + np.int32(base) for own, base in zip(self.chunks, self.file_bases, strict=False))
        self.owners = joined(owners, np.int32)  # each chunk's file
        self.file_tiers = joined((view.files.arrays["tiers"] for view in self.views), np.uint8)
        self.file_sizes = joined((view.files.sizes for view in self.views), np.int64)
        self.visible_files: Mask = joined((view.visible for view in self.views), np.bool_)

    @cached_property
    def visible(self) -> Mask:
        """By chunk."""
        mask: Mask = self.visible_files[self.owners]
        return mask

    @cached_property
    def file_statistics(self) -> tuple[int, float]:
        """How many visible files have chunks, and their mean size."""
        counted = np.zeros(len(self.file_sizes), np.bool_)
        counted[self.owners] = True
        sizes = self.file_sizes[counted & self.visible_files]
        return len(sizes), max(1, int(sizes.sum())) / max(1, len(sizes))

    def postings(self, term: str) -> Postings:
        Deadline.current().check()
        found = [
            (own.chunks + base, *own[1:])
            for reader, base in zip(self.readers, self.bases, strict=False)
            if (own := reader.postings(term.encode()))
        ]
        return Postings(*map(np.concatenate, zip(_NO_POSTINGS, *found, strict=True)))

    def chunk(self, number: int) -> StoredChunk:
        place = bisect_right(self.bases, number) - 1
        chunks, own = self.chunks[place], number - self.bases[place]
        line, end_line, start, end = chunks.places[own].tolist()
        file = File(self.views[place], int(chunks.files[own]))
        label, tag = chunks.labels[own].decode(), int(chunks.tags[own])
        return StoredChunk(
            file, line, end_line, start, end, label, tag, file.rendition if self._docs else None
        )

    def selected(self, numbers: Array, globs: Globs) -> Mask:
        """Whether the globs select each chunk's file."""
        return joined((view.matching(globs) for view in self.views), np.bool_)[self.owners[numbers]]

    def terms_among(self, terms: set[str]) -> set[str]:
        """Those that some segment has. Some are not visible: `postings` tells which."""
        initials = {term[0] for term in terms}
        known = (chunks.derived(_vocabulary, initial) for chunks in self.chunks for initial in initials)
        return set[str]().union(*map(terms.intersection, known))

    def terms_within(self, term: str, edits: int, prefix: int) -> set[str]:
        """The terms that share this many first letters with one and are near it. Some are not visible."""
        start, rest = term[:prefix], term[prefix:]
        return {
            other
            for other in {other for chunks in self.chunks for other in _vocabulary(chunks, start)}
            if abs(len(other) - len(term)) <= edits and damerau_levenshtein(other[prefix:], rest) <= edits
        }


def joined(columns: Iterable[Array], dtype: type) -> Array:
    """Each segment's column as one, which has this type even if there is no segment."""
    whole: Array = np.concatenate([np.empty(0, dtype), *columns], axis=None)
    return whole


def _reader(view: SegmentView, kind: ChunkKind) -> ChunkReader:
    chunks = view.segment.chunks[kind]
    return ChunkReader(view.files, view.visible[chunks.files], chunks)


def _vocabulary(chunks: Chunks, prefix: str) -> frozenset[str]:
    # No UTF-8 text holds the byte 0xFF.
    first, end = (bisect_left(chunks.terms, prefix.encode() + tail) for tail in (b"", b"\xff"))
    return frozenset(chunks.terms[number].decode() for number in range(first, end))
