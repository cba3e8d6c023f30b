"""The trigram index of a segment: which blocks of text hold each three bytes, case folded.

gram_keys     sorted trigrams, each a 24-bit number; none holds a line end
gram_rows     for a frequent trigram its row in gram_bitmaps, else -1
gram_bitmaps  one bit a block
gram_blocks   for the other trigrams, block numbers; gram_ends says whose they are
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from indexer.store.arrays import Array, Arrays, Buffer, Mask, ends_of, run_starts

MAX_BLOCKS = 2**16
_BITS_PER_NUMBER = 16
_FEW_BLOCKS = 16  # are looked up one by one
_BATCH_BYTES = 128 * 1024  # its trigrams stay in the processor's cache


def fold(text: bytes) -> bytes:
    """Folds each character on its own, so a fragment of a text folds to a fragment of the folded text."""
    return text.lower() if text.isascii() else text.decode().casefold().encode()


@lru_cache(maxsize=256)  # a search asks once for each segment
def grams_of(literal: str) -> tuple[int, ...]:
    """The trigrams that any text holding the literal, in either case, must have."""
    folded = fold(literal.encode())
    grams = {folded[i : i + 3] for i in range(len(folded) - 2)}
    return tuple(sorted(int.from_bytes(gram, "big") for gram in grams if b"\n" not in gram))


def build_grams(text: Buffer, offsets: Sequence[int]) -> dict[str, Array]:
    """Each block ends with a line end, so no kept trigram spans two."""
    blocks = len(offsets) - 1
    pairs = np.concatenate([np.empty(0, np.uint64), *_batch_pairs(text, offsets)])
    pairs.sort()
    numbers = pairs.astype(np.uint16)
    pairs >>= _BITS_PER_NUMBER
    starts = np.flatnonzero(run_starts(pairs))
    keys = pairs[starts].astype(np.uint32)
    del pairs
    counts = np.diff(starts, append=len(numbers))
    kept = (keys.view(np.uint8).reshape(-1, 4) != ord("\n")).all(axis=1)
    frequent = kept & (counts * _BITS_PER_NUMBER > blocks)
    rare = kept & ~frequent
    return {
        "gram_keys": keys[kept],
        "gram_rows": np.where(frequent, np.cumsum(frequent) - 1, -1)[kept].astype(np.int32),
        "gram_bitmaps": _bitmaps(numbers[np.repeat(frequent, counts)], counts[frequent], blocks),
        "gram_blocks": numbers[np.repeat(rare, counts)],
        "gram_ends": ends_of(np.where(rare, counts, 0)[kept]),
    }


def _batch_pairs(text: Buffer, offsets: Sequence[int]) -> Iterator[Array]:
    first = 0
    while first < len(offsets) - 1:
        stop = min(bisect_left(offsets, offsets[first] + _BATCH_BYTES), len(offsets) - 1)
        yield _distinct_pairs([fold(text[a:b]) for a, b in pairwise(offsets[first : stop + 1])], first)
        first = stop


def _distinct_pairs(batch: list[bytes], first: int) -> Array:
    text = b"".join([*batch, b"\n\n\n"])
    keys: Array = np.ndarray((len(text) - 3,), ">u4", text, 0, (1,)).astype(np.uint32)
    keys >>= 8
    edges = [0, *accumulate(map(len, batch))]
    for start, end in pairwise(edges):
        keys[start:end].sort()
    distinct = run_starts(keys)
    distinct[edges[:-1]] = True
    places = distinct.nonzero()[0]
    pairs: Array = keys.take(places).astype(np.uint64)
    pairs <<= _BITS_PER_NUMBER
    pairs |= np.arange(first, first + len(batch), dtype=np.uint64).repeat(np.diff(places.searchsorted(edges)))
    return pairs


def _bitmaps(numbers: Array, counts: Array, blocks: int) -> Array:
    width = -(-blocks // 8) * 8
    bits = np.zeros(len(counts) * width, np.bool_)
    places = np.repeat(np.arange(len(counts)) * width, counts)
    places += numbers
    bits[places] = True
    return np.packbits(bits)


class Grams:
    def __init__(self, arrays: Arrays, blocks: int) -> None:
        self._blocks = blocks
        self._keys, self._rows = arrays.ints("gram_keys"), arrays.ints("gram_rows")
        self._bitmaps = arrays["gram_bitmaps"].reshape(-1, max(1, -(-blocks // 8)))
        self._bits: Any = self._bitmaps.data
        self._numbers = arrays.ints("gram_blocks")
        self._ends = arrays.ints("gram_ends")

    def blocks_with(self, grams: Sequence[int]) -> Mask | None:
        """The blocks that hold all these trigrams, or None if there is none.

        Most segments end here, and numpy would give up the GIL for each of them.
        """
        keys, ends, size = self._keys, self._ends, len(self._keys)
        frequent, rare = list[int](), list[Sequence[int]]()
        for gram in grams:
            if (place := bisect_left(keys, gram)) == size or keys[place] != gram:
                return None
            if (row := self._rows[place]) >= 0:
                frequent.append(row)
            else:
                rare.append(self._numbers[ends[place] : ends[place + 1]])
        if not rare:
            return self._in_all(frequent)
        rare.sort(key=len)
        common = set(rare[0])
        for other in rare[1:]:
            if not (common := _common(common, other)):
                return None
        if len(common) <= _FEW_BLOCKS:
            if not (common := self._held(common, frequent)):
                return None
            frequent = []
        mask = np.zeros(self._blocks, np.bool_)
        mask.put(list(common), True)
        if not frequent:
            return mask
        return None if (others := self._in_all(frequent)) is None else mask & others

    def _in_all(self, rows: list[int]) -> Mask | None:
        packed = np.bitwise_and.reduce(self._bitmaps.take(rows, axis=0))
        return np.unpackbits(packed, count=self._blocks).view(np.bool_) if np.count_nonzero(packed) else None

    def _held(self, blocks: set[int], rows: list[int]) -> set[int]:
        """Reads single bits, where whole rows would come from memory only to be thrown away."""
        bits, held = self._bits, set()
        for block in blocks:
            place, bit = block >> 3, 0x80 >> (block & 7)
            for row in rows:
                if not bits[row, place] & bit:
                    break
            else:
                held.add(block)
        return held


def _common(blocks: set[int], others: Sequence[int]) -> set[int]:
    if len(blocks) * _FEW_BLOCKS > len(others):
        return blocks.intersection(others)
    last = len(others) - 1
    return {block for block in blocks if others[bisect_left(others, block, 0, last)] == block}


class ScannedGrams:
    """Answers as `Grams` would, for text that has none yet."""

    def __init__(self, text: Buffer, offsets: Sequence[int]) -> None:
        self._text, self._offsets = text, offsets

    def blocks_with(self, grams: Sequence[int]) -> Mask:
        wanted = [gram.to_bytes(3) for gram in grams]
        blocks = (fold(self._text[start:end]) for start, end in pairwise(self._offsets))
        return np.fromiter((all(map(block.__contains__, wanted)) for block in blocks), np.bool_)
