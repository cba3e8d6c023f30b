"""The array codec: the readers through which ranking, and Whoosh's own `Searcher`, read a segment.

There are three Whoosh indexes in a folder. In `docs` and `code` a document is a chunk, with the ranking
fields. In `files` it is a file, which is only stored. Segments are written whole by `files.py` and
`chunks.py`, so the codec has no writer of single postings.
"""

import mmap
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from whoosh import fields
from whoosh.codec import base
from whoosh.codec.whoosh3 import W3Codec, W3Segment
from whoosh.matching import ListMatcher
from whoosh.reading import TermInfo

from indexer.analysis.model import FIELDS
from indexer.store.arrays import Array, Mask
from indexer.store.chunks import COUNT_BITS, MAX_COUNT, Chunks
from indexer.store.files import Files
from indexer.store.segment import FILES, file_name


class Postings(NamedTuple):
    """One row for each live chunk and field that holds a term, by chunk and then by field."""

    chunks: Array
    fields: Array
    counts: Array
    lengths: Array  # of that field in that chunk


def schema_of(index: str) -> Any:
    if index == FILES:
        return fields.Schema(path=fields.STORED, text=fields.STORED)
    ranked = {name: fields.KEYWORD(scorable=True) for name in FIELDS}
    return fields.Schema(file=fields.STORED, label=fields.STORED, line=fields.STORED, **ranked)


def listed_segment(index: str, segment_id: str, documents: int, deleted: set[int]) -> Any:
    """A segment's entry in Whoosh's table of contents."""
    return W3Segment(ArrayCodec(), index, doccount=documents, segid=segment_id, deleted=deleted)


class FileReader(base.PerDocumentReader, base.TermsReader):  # type: ignore[misc]
    """A document that is not live counts as deleted, and is in no posting and no statistic."""

    def __init__(self, files: Files, live: Mask) -> None:
        self._files, self._live, self._count = files, live, int(np.count_nonzero(live))

    def doc_count(self) -> int:
        return self._count

    def doc_count_all(self) -> int:
        return len(self._live)

    def has_deletions(self) -> bool:
        return self._count < len(self._live)

    def is_deleted(self, docnum: int) -> bool:
        return not self._live[docnum]

    def deleted_docs(self) -> Iterator[int]:
        return iter(np.flatnonzero(~self._live).tolist())

    def stored_fields(self, docnum: int) -> dict[str, object]:
        return {"path": self._files.paths[docnum], "text": self._files.text_of(docnum).decode()}


class ChunkReader(FileReader):
    """Ranking takes a term's postings as arrays. Whoosh takes the same ones through a matcher."""

    def __init__(self, files: Files, live: Mask, chunks: Chunks) -> None:
        super().__init__(files, live)
        self._chunks = chunks
        self._totals = chunks.lengths.compress(live, axis=0).sum(axis=0, dtype=np.int64)

    def postings(self, term: bytes) -> Postings | None:
        chunks, place = self._chunks, bisect_left(self._chunks.terms, term)
        if place == len(chunks.terms) or chunks.terms[place] != term:
            return None
        rows = slice(*chunks.posting_ends[place : place + 2])
        numbers, packed = chunks.posting_chunks[rows].astype(np.intp), chunks.posting_counts[rows]
        if self.has_deletions():
            live = self._live[numbers]
            numbers, packed = numbers[live], packed[live]
        own = packed >> COUNT_BITS
        return Postings(numbers, own, packed & MAX_COUNT, chunks.lengths.take(numbers * len(FIELDS) + own))

    def field_length(self, fieldname: str) -> int:
        return int(self._totals[FIELDS.index(fieldname)])

    def doc_field_length(self, docnum: int, fieldname: str, default: int = 0) -> int:
        return int(self._chunks.lengths[docnum, FIELDS.index(fieldname)]) or default

    def stored_fields(self, docnum: int) -> dict[str, object]:
        path, label = self._files.paths[self._chunks.files[docnum]], self._chunks.labels[docnum].decode()
        return {"file": path, "label": label, "line": int(self._chunks.places[docnum, 0])}

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return (found := self.postings(term[1])) is not None and FIELDS.index(term[0]) in found.fields

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        terms = self._chunks.terms
        later = ((fieldname, terms[place]) for place in range(bisect_left(terms, prefix), len(terms)))
        return filter(self.__contains__, later)

    def term_info(self, fieldname: str, text: bytes) -> Any:
        numbers, _, counts, lengths = self._in_field(fieldname, text)
        bounds = lengths.min(), lengths.max(), counts.max(), numbers[0], numbers[-1]
        return TermInfo(int(counts.sum()), len(numbers), *map(int, bounds))

    def matcher(self, fieldname: str, text: bytes, format_: Any, scorer: Any = None) -> Any:
        numbers, _, counts, _ = self._in_field(fieldname, text)
        term, info = (fieldname, text), self.term_info(fieldname, text)
        return ListMatcher(numbers.tolist(), counts.tolist(), None, format_, scorer, term=term, terminfo=info)

    def _in_field(self, fieldname: str, text: bytes) -> Postings:
        if (found := self.postings(text)) and (own := found.fields == FIELDS.index(fieldname)).any():
            return Postings(*(column[own] for column in found))
        raise KeyError(text)


class ArrayCodec(W3Codec):  # type: ignore[misc]
    def terms_reader(self, storage: Any, segment: Any) -> FileReader:
        def mapped(index: str) -> mmap.mmap:
            with storage.open_file(file_name(index, segment.segid)) as file:
                return mmap.mmap(file.file.fileno(), 0, access=mmap.ACCESS_READ)

        files = Files(mapped(FILES))
        live = ~np.isin(np.arange(segment.doc_count_all()), list(segment.deleted_docs()))
        if segment.indexname == FILES:
            return FileReader(files, live)
        return ChunkReader(files, live, Chunks(mapped(segment.indexname)))

    per_document_reader = terms_reader
