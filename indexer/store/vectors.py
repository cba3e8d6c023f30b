"""The side table of vectors: a row for each passage of a segment, filled from the cache.

Unlike the other tables it gains rows, so a call reads it once. A row never changes.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash

from indexer.analysis.embedding.gist import READ_BYTES
from indexer.analysis.embedding.quantising import quantised
from indexer.deadline import Deadline
from indexer.store.arrays import Array, Mask
from indexer.store.chunks import Chunks
from indexer.store.corpus import Corpus, joined

if TYPE_CHECKING:
    from indexer.store.vector_cache import VectorCache

_BATCH = 512
_EXACT_DIMENSIONS = 1024


class _Table:
    def __init__(self, chunks: Chunks, _cache: "VectorCache") -> None:
        self.keys = np.zeros(len(chunks), np.int64)  # 0 until the cache has been asked
        self.norms = np.zeros(len(chunks), np.float32)  # 0 for a passage that has no vector yet
        self.rows: Array = np.zeros((len(chunks), 0), np.int8)

    def fill(self, numbers: Array, keys: list[int], vectors: Mapping[int, bytes]) -> None:
        """Readers take no lock, so what marks a row as there is written after it."""
        if len(held := numbers[np.array([key in vectors for key in keys], np.bool_)]):
            rows = _rows([vectors[key] for key in keys if key in vectors])
            if not self.rows.size:
                self.rows = np.zeros((len(self.keys), rows.shape[1]), np.int8)
            self.rows[held] = rows
            self.norms[held] = _norms(rows)
        self.keys[numbers] = keys


class Vectors:
    """One model's, for any corpus of documents. Only visible passages are looked up or told of."""

    def __init__(self, cache: "VectorCache") -> None:
        self.cache, self._lock, self._making = cache, threading.Lock(), threading.Lock()

    def embedded(self, corpus: Corpus) -> Mask:
        """Whether each passage is visible and has a vector."""
        visible = corpus.visible
        for table, base in self._tables(corpus):
            unknown = np.flatnonzero(visible[base : base + len(table.keys)] & (table.keys == 0))
            for start in range(0, len(unknown), _BATCH):
                Deadline.current().check()
                self._look_up(corpus, table, base, unknown[start : start + _BATCH])
        mask: Mask = visible & (joined((table.norms for table, _ in self._tables(corpus)), np.float32) > 0)
        return mask

    def similarities(self, corpus: Corpus, vectors: Sequence[bytes]) -> Array:
        """For each vector, its cosine with each passage; NaN unless that is embedded."""
        embedded, others = self.embedded(corpus), _rows(vectors)
        found = np.full((len(others), corpus.size), np.nan, np.float32)
        for table, base in self._tables(corpus):
            if (own := embedded[base : base + len(table.keys)]).any():
                np.divide(
                    _products(others, table.rows), table.norms, found[:, base : base + len(own)], where=own
                )
        similarities: Array = found / _norms(others)[:, None]
        return similarities

    @staticmethod
    def mean_direction(vectors: Sequence[bytes]) -> tuple[bytes, float]:
        """The mean of their unit vectors, as a vector and its length."""
        rows = _rows(vectors)
        mean = (rows / _norms(rows)[:, None]).mean(axis=0)
        return quantised(mean), float(np.linalg.norm(mean))

    def lacking(self, corpus: Corpus, numbers: Array) -> dict[int, tuple[str, str]]:
        """The label and text of these passages by key, but for those that the cache has gained meanwhile."""
        texts = {_key(text): text for text in (_text_of(corpus, number) for number in numbers.tolist())}
        self._fill(corpus, numbers, known := self.cache.get(list(texts)))
        return {key: text for key, text in texts.items() if key not in known}

    def add(self, corpus: Corpus, numbers: Array, vectors: Mapping[int, bytes]) -> None:
        self.cache.put(vectors)
        self._fill(corpus, numbers, vectors)

    def _fill(self, corpus: Corpus, numbers: Array, vectors: Mapping[int, bytes]) -> None:
        with self._lock:
            for table, base in self._tables(corpus):
                own = numbers[(numbers >= base) & (numbers < base + len(table.keys))] - base
                table.fill(own, table.keys[own].tolist(), vectors)

    def _look_up(self, corpus: Corpus, table: _Table, base: int, numbers: Array) -> None:
        with self._lock:
            if len(numbers := numbers[table.keys[numbers] == 0]):
                keys = [_key(_text_of(corpus, base + number)) for number in numbers.tolist()]
                table.fill(numbers, keys, self.cache.get(keys))

    def _tables(self, corpus: Corpus) -> Iterator[tuple[_Table, int]]:
        with self._making:  # or of two threads' tables, the empty one might be kept
            tables = [chunks.derived(_Table, self.cache) for chunks in corpus.chunks]
        return zip(tables, corpus.bases, strict=False)


def _text_of(corpus: Corpus, number: int) -> tuple[str, str]:
    chunk = corpus.chunk(number)
    return chunk.label, chunk.readable.between(chunk.start, min(chunk.end, chunk.start + READ_BYTES))


def _key(text: tuple[str, str]) -> int:
    """Never 0, and within SQLite's signed integers."""
    return xxhash.xxh3_64_intdigest("\0".join(text).encode()) >> 1 or 1


def _norms(rows: Array) -> Array:
    norms: Array = np.sqrt(np.einsum("...j,...j", rows, rows, dtype=np.int32)).astype(np.float32)
    return norms


def _rows(vectors: Sequence[bytes]) -> Array:
    return np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1)


def _products(few: Array, many: Array) -> Array:
    """Exact, since up to 1,024 dimensions no sum leaves the integers that 32-bit floats hold."""
    kind: Any = np.float32 if many.shape[1] <= _EXACT_DIMENSIONS else np.float64
    blocks = (many[start : start + _BATCH].astype(kind) for start in range(0, len(many), _BATCH))
    return np.concatenate([few.astype(kind) @ block.T for block in blocks], axis=1)
