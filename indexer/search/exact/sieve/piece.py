"""A megabyte or two of text, gathered in rows of 64 bytes, and the bits of each set of bytes in it."""

import re
from functools import lru_cache

import numpy as np

from indexer.search.exact.sieve.bits import WORD, Bits, advance, onward, packed
from indexer.store.arrays import Array, Buffer, Mask
from indexer.text.byte_search import looked_up

ByteSet = int
"""Has bit n if it holds byte n."""

EVERY_BYTE: ByteSet = 2**256 - 1
NEWLINE: ByteSet = 1 << ord("\n")

_SLICE_BYTES = 256 * 1024  # what is computed of it stays in the processor's cache
_CASE_BIT = 0x20
_LOWER_CASE = sum(1 << byte for byte in range(256) if byte & _CASE_BIT)
_MOST_TESTS = 1  # past these a table is quicker, though it holds the GIL
_FEW_ROWS = 1 / 6  # of all: picking these out is quicker than reading all
_MOST_SPARE = 1.3  # rows that are read in place, for each one that is wanted


class Piece:
    """`rows` says which rows of the segment these are. Where they jump, the halves of two lines meet."""

    def __init__(self, text: Array, rows: Array) -> None:
        self.text, self.rows = text, rows
        self._members: dict[ByteSet, Bits] = {}
        self._runs: dict[tuple[ByteSet, int], Bits] = {}

    @classmethod
    def around(cls, text: Buffer, starts: Array, ends: Array, *, in_place: bool) -> "Piece":
        """Holds these stretches of whole lines, and the line end before each. It may hold more."""
        table = np.frombuffer(text, np.uint8, len(text) // WORD * WORD).reshape(-1, WORD)
        firsts, stops = np.maximum(starts - 1, 0) // WORD, (ends - 1) // WORD + 1
        stops[-1] = min(stops[-1] + 1, len(table))  # Vectorscan 5.4.12 may miss a match in the last bytes
        if stops[-1] - firsts[0] <= (stops - firsts).sum() * (_MOST_SPARE if in_place else 1):
            return cls(table[firsts[0] : stops[-1]].reshape(-1), np.arange(firsts[0], stops[-1]))
        rows = covered(firsts, stops)
        # It may also read up to a row past the end, so there is a spare one.
        return cls(table.take(np.append(rows, 0), axis=0)[:-1].reshape(-1), rows)

    @classmethod
    def of(cls, text: Array) -> "Piece":
        """Of any length. At least one line end is added."""
        padded = np.concatenate([text, np.full(WORD - len(text) % WORD, ord("\n"), np.uint8)])
        return cls(padded, np.arange(len(padded) // WORD))

    def select(self, rows: Array) -> "Piece":
        """Some of its rows, under their numbers here."""
        return Piece(self.text.reshape(-1, WORD).take(rows, axis=0).reshape(-1), rows)

    def rows_of_lines(self, ends: Bits) -> Array:
        """Those that hold the lines with these ends, and the line end before each."""
        lasts, breaks = (ends != 0).nonzero()[0], (self.members(NEWLINE) != 0).nonzero()[0]
        return covered(np.append(0, breaks)[breaks.searchsorted(lasts)], lasts + 1)

    def knows(self, wanted: ByteSet) -> bool:
        return wanted in self._members

    def members(self, wanted: ByteSet) -> Bits:
        if wanted not in self._members:
            self._members[wanted] = self._classify(wanted)
        return self._members[wanted]

    def among(self, wanted: ByteSet, places: Bits) -> Bits:
        """The places before a member. If they are few, only their rows are read."""
        if not self.knows(wanted) and np.count_nonzero(used := places != 0) < len(used) * _FEW_ROWS:
            kept = np.zeros_like(places)
            if len(rows := used.nonzero()[0]):
                kept[rows] = self.select(rows).members(wanted) & places.take(rows)
            return kept
        found: Bits = places & self.members(wanted)
        return found

    def after_run(self, wanted: ByteSet, length: int) -> Bits:
        """The places that have so many members just before them."""
        if (key := (wanted, length)) not in self._runs:
            if half := length // 2:
                rest = length - half
                self._runs[key] = advance(self.after_run(wanted, half), rest) & self.after_run(wanted, rest)
            else:
                self._runs[key] = advance(self.members(wanted))
        return self._runs[key]

    def line_ends(self, places: Bits) -> Bits:
        """Of the lines that hold these places."""
        ends: Bits = onward(places, self.members(EVERY_BYTE ^ NEWLINE)) & self.members(NEWLINE)
        return ends

    def _classify(self, wanted: ByteSet) -> Bits:
        if wanted in (0, EVERY_BYTE):
            return np.full(len(self.rows), wanted % 2**WORD, np.uint64)
        if len(_tests(others := EVERY_BYTE ^ wanted)) < len(_tests(wanted)):
            return ~self.members(others)
        slices = (self.text[at : at + _SLICE_BYTES] for at in range(0, len(self.text), _SLICE_BYTES))
        return np.concatenate([packed(_mask(text, wanted)) for text in slices])


def covered(firsts: Array, stops: Array) -> Array:
    """Each number of these ranges once. They are in order, and may overlap."""
    firsts = np.concatenate([firsts[:1], np.maximum(firsts[1:], stops[:-1])])
    lengths = stops - firsts
    ends = lengths.cumsum()
    numbers: Array = np.arange(ends[-1]) + (stops - ends).repeat(lengths)
    return numbers


def _mask(text: Array, wanted: ByteSet) -> Mask:
    tests = _tests(wanted)
    if len(tests) > _MOST_TESTS:
        return np.frombuffer(looked_up(text.data, _table(wanted)), np.bool_)
    found: Mask | None = None
    for folded, low, size in tests:
        values = text | _CASE_BIT if folded else text
        inside = values == low if size == 1 else (values - low if low else values) < size
        found = inside if found is None else np.logical_or(found, inside, out=found)
    assert found is not None
    return found


@lru_cache(maxsize=1024)
def _table(wanted: ByteSet) -> bytes:
    return bytes(wanted >> byte & 1 for byte in range(256))


@lru_cache(maxsize=1024)
def _tests(wanted: ByteSet) -> list[tuple[bool, int, int]]:
    """Ranges of bytes: whether to ignore the bit of case, the lowest, and how many."""
    paired = wanted & (wanted << _CASE_BIT) & _LOWER_CASE
    single = wanted & ~(paired | paired >> _CASE_BIT)
    folded = [(True, *each) for each in ranges_of(paired)] + [(False, *each) for each in ranges_of(single)]
    return min([(False, *each) for each in ranges_of(wanted)], folded, key=len)


def ranges_of(wanted: ByteSet) -> list[tuple[int, int]]:
    """The lowest byte of each, and how many."""
    return [(run.start(), len(run[0])) for run in re.finditer("1+", f"{wanted:b}"[::-1])]
