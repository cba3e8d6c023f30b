"""UTF-8 with one byte for each character. Decoding it first would hold the GIL."""

import numpy as np

from indexer.search.exact.pattern.relaxing import PLANE_END
from indexer.store.arrays import Array

_LEAD = 0xC0  # the lowest first byte of a character beyond ASCII
_TAIL_BITS, _TAIL = 6, 0x3F  # what each further byte holds
_TWO_BYTE_END = 0x800
_UNDECIDED = 0


class Coding:
    """`table` has a code above ASCII for each character beyond it. A torn character gets any of them."""

    def __init__(self, table: Array) -> None:
        self._table = table
        # By the low bits of a character's first two bytes. Mostly its third makes no difference.
        alike = table[:PLANE_END].reshape(-1, 1 << _TAIL_BITS)
        threes = np.where(alike.min(axis=1) == alike.max(axis=1), alike[:, 0], _UNDECIDED)
        self._by_start = np.concatenate([table[:_TWO_BYTE_END], threes, np.full_like(threes, _UNDECIDED)])

    def encode(self, text: Array) -> Array:
        leads = (text >= _LEAD).nonzero()[0]
        starts = (text.take(leads) & _TAIL).astype(np.uint16) << _TAIL_BITS | _tails(text, leads, 1)
        codes = self._by_start.take(starts)
        if len(longer := (codes == _UNDECIDED).nonzero()[0]):
            codes[longer] = self._table.take(_points(text, leads[longer], starts[longer]), mode="clip")
        coded = text.copy()
        coded[leads] = codes
        kept: Array = coded[text.view(np.int8) >= _LEAD - 256]
        return kept


def lead_of(point: int) -> int:
    return chr(point).encode(errors="surrogatepass")[0]


def _tails(text: Array, leads: Array, number: int) -> Array:
    tails: Array = text[number:].take(leads, mode="clip") & _TAIL
    return tails


def _points(text: Array, leads: Array, starts: Array) -> Array:
    """Of characters of three or four bytes."""
    points: Array = (starts & 0x3FF).astype(np.uint32) << _TAIL_BITS | _tails(text, leads, 2)
    if len(fours := (starts >= 0xC00).nonzero()[0]):
        points[fours] = points[fours] << _TAIL_BITS | _tails(text, leads[fours], 3)
    return points
