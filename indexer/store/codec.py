"""The array codec: what lets Whoosh's own readers and `Searcher` answer from our segments.

There are three Whoosh indexes in a folder. In `files` a document is a file and its terms are
trigrams. In `docs` and `code` a document is a chunk, with the ranking fields. Segments are written
whole by `files.py` and `chunks.py`, so the codec has no writer of single postings.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from whoosh import fields
from whoosh.codec import base
from whoosh.codec.whoosh3 import W3Codec, W3Segment
from whoosh.matching import ListMatcher
from whoosh.reading import TermInfo, TermNotFound

from indexer.analysis.model import FIELDS
from indexer.store.arrays import Array
from indexer.store.chunks import COUNT_BITS, MAX_COUNT, Chunks
from indexer.store.files import Files
from indexer.store.segment import EXTENSION, FILES

GRAMS = "grams"
_GRAM_BYTES = 3


def schema_of(index: str) -> Any:
    if index == FILES:
        return fields.Schema(path=fields.STORED, text=fields.STORED, grams=fields.ID)
    ranked = {name: fields.KEYWORD(scorable=True) for name in FIELDS}
    return fields.Schema(file=fields.STORED, label=fields.STORED, line=fields.STORED, **ranked)


def listed_segment(index: str, segment_id: str, documents: int, deleted: set[int]) -> Any:
    """A segment's entry in Whoosh's table of contents."""
    return W3Segment(ArrayCodec(), index, doccount=documents, segid=segment_id, deleted=deleted)


class _FileDocuments:
    field_names = (GRAMS,)

    def __init__(self, buffer: bytes) -> None:
        self._files = Files(buffer)
        assert self._files.grams is not None  # a raw segment is never saved
        self._grams = self._files.grams

    def terms(self, field: str) -> list[bytes]:
        return [key.to_bytes(_GRAM_BYTES, "big") for key in self._grams.keys.tolist()]

    def postings(self, field: str, term: bytes) -> tuple[Array, Array]:
        gram = np.array([int.from_bytes(term[:_GRAM_BYTES], "big")], np.uint32)
        blocks = self._grams.blocks_with(gram) if len(term) == _GRAM_BYTES else None
        numbers = np.unique(self._files.block_files[[] if blocks is None else blocks])
        return numbers, np.ones(len(numbers))

    def lengths(self, field: str) -> Array:
        return self._files.sizes

    def stored(self, number: int) -> dict[str, object]:
        return {"path": self._files.paths[number], "text": self._files.text_of(number).decode()}


class _ChunkDocuments:
    field_names = tuple(sorted(FIELDS))

    def __init__(self, buffer: bytes, files: Files) -> None:
        self._chunks, self._files = Chunks(buffer), files

    def terms(self, field: str) -> list[bytes]:
        terms = (self._chunks.terms[number] for number in range(len(self._chunks.terms)))
        return [term for term in terms if len(self.postings(field, term)[0])]

    def postings(self, field: str, term: bytes) -> tuple[Array, Array]:
        numbers, packed = self._chunks.postings(term) or (np.empty(0, np.uint8), np.empty(0, np.uint8))
        own = packed >> COUNT_BITS == FIELDS.index(field)
        return numbers[own], packed[own] & MAX_COUNT

    def lengths(self, field: str) -> Array:
        return self._chunks.lengths[:, FIELDS.index(field)]

    def stored(self, number: int) -> dict[str, object]:
        return {
            "file": self._files.paths[self._chunks.files[number]],
            "label": self._chunks.labels[number].decode(),
            "line": int(self._chunks.places[number, 0]),
        }


def _documents(storage: Any, segment: Any) -> _FileDocuments | _ChunkDocuments:
    def read(index: str) -> bytes:
        with storage.open_file(f"{index}_{segment.segid}{EXTENSION}") as file:
            return bytes(file.read())

    if segment.indexname == FILES:
        return _FileDocuments(read(FILES))
    return _ChunkDocuments(read(segment.indexname), Files(read(FILES)))


class ArrayCodec(W3Codec):  # type: ignore[misc]
    def terms_reader(self, storage: Any, segment: Any) -> "_TermsReader":
        return _TermsReader(_documents(storage, segment))

    def per_document_reader(self, storage: Any, segment: Any) -> "_DocumentReader":
        return _DocumentReader(_documents(storage, segment), segment)


class _TermsReader(base.TermsReader):  # type: ignore[misc]
    def __init__(self, documents: _FileDocuments | _ChunkDocuments) -> None:
        self._documents = documents

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return term[0] in self._documents.field_names and len(self._documents.postings(*term)[0]) > 0

    def indexed_field_names(self) -> tuple[str, ...]:
        return self._documents.field_names

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return self.terms_from("", b"")

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        for field in self._documents.field_names:
            if field >= fieldname:
                yield from (
                    (field, t) for t in self._documents.terms(field) if (field, t) >= (fieldname, prefix)
                )

    def items(self) -> Iterator[tuple[tuple[str, bytes], Any]]:
        return self.items_from("", b"")

    def items_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[tuple[str, bytes], Any]]:
        return ((term, self.term_info(*term)) for term in self.terms_from(fieldname, prefix))

    def term_info(self, fieldname: str, text: bytes) -> Any:
        numbers, counts = self._documents.postings(fieldname, text)
        if not len(numbers):
            raise KeyError(text)
        lengths = self._documents.lengths(fieldname)[numbers]
        figures = (
            counts.sum(),
            len(numbers),
            lengths.min(),
            lengths.max(),
            counts.max(),
            numbers[0],
            numbers[-1],
        )
        return TermInfo(*map(int, figures))

    def frequency(self, fieldname: str, text: bytes) -> int:
        return int(self._documents.postings(fieldname, text)[1].sum())

    def doc_frequency(self, fieldname: str, text: bytes) -> int:
        return len(self._documents.postings(fieldname, text)[0])

    def matcher(self, fieldname: str, text: bytes, format_: Any, scorer: Any = None) -> Any:
        numbers, counts = self._documents.postings(fieldname, text)
        if not len(numbers):
            raise TermNotFound(f"{fieldname}:{text!r}")
        info = self.term_info(fieldname, text)
        return ListMatcher(
            numbers.tolist(), counts.tolist(), None, format_, scorer, term=(fieldname, text), terminfo=info
        )


class _DocumentReader(base.PerDocumentReader):  # type: ignore[misc]
    def __init__(self, documents: _FileDocuments | _ChunkDocuments, segment: Any) -> None:
        self._lengths = documents.lengths
        self.stored_fields = documents.stored
        self.doc_count = segment.doc_count
        self.doc_count_all = segment.doc_count_all
        self.has_deletions = segment.has_deletions
        self.is_deleted = segment.is_deleted
        self.deleted_docs = segment.deleted_docs

    def doc_field_length(self, docnum: int, fieldname: str, default: int = 0) -> int:
        return int(self._lengths(fieldname)[docnum]) or default

    def field_length(self, fieldname: str) -> int:
        return int(self._lengths(fieldname).sum())

    def min_field_length(self, fieldname: str) -> int:
        return min(self._lengths(fieldname).tolist(), default=0)

    def max_field_length(self, fieldname: str) -> int:
        return max(self._lengths(fieldname).tolist(), default=0)
