"""Hyperscan, which finds rare matches of a pattern with literal text at the speed of memory.

It calls Python for each match, and some patterns slow it fiftyfold. So it rests when it does badly.
It is never asked where a match starts: with SOM_LEFTMOST, Vectorscan 5.4.12 loses matches.
"""

import time
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from indexer.search.exact.pattern.relaxing import ASCII_END
from indexer.search.exact.sieve.piece import ranges_of
from indexer.search.exact.sieve.program import Chain, Chars, Edge, Fork, Loop, Program, Step, sets_in
from indexer.store.arrays import Array
from indexer.text.byte_search import byte_search_back

SCOUTED_BYTES = 256 * 1024  # less is sifted before a pattern is compiled
_TRIAL_BYTES = 64 * 1024
# Past these, the other ways are quicker for a pattern of small effort.
_SMALL_EFFORT = 24
_SECONDS_PER_BYTE = 2.5e-9
_BYTES_PER_MATCH = 1536
_WORTH_ACROSS = 12  # across lines the other way is RE2, with a call for each match
# Longer counted repeats can take seconds to compile, and are what slows a scan.
_LONGEST_COUNT, _LONGEST_RANGE = 16, 4
_LONGEST_REST = 8  # pieces
_ASCII_WORD = sum(1 << byte for byte in range(ASCII_END) if chr(byte).isalnum() or chr(byte) == "_")


class Sighted(NamedTuple):
    """Every match ends at one of `ends`, and does not start before the start that goes with it."""

    starts: Array
    ends: Array
    exact: bool  # each pair is the longest match that ends there, if the text between them is ASCII


class Scout:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._exact_on_ascii, self._is_ascii = program.exact, True
        self._source = self._emit(program.step, 1)
        self._rest = self._failures = 0
        self._trusted = False
        self._opener = _opener(program.step) if program.multiline else None
        self._worth = _WORTH_ACROSS if program.multiline else max(1, program.effort / _SMALL_EFFORT)

    @property
    def exact(self) -> bool:
        return self._exact_on_ascii and self._is_ascii

    def look(self, text: Array) -> Sighted | None:
        """None if it is not the best way for this text."""
        if self._rest > 0:
            self._rest -= 1
            return None
        if not (self._trusted or len(text) >= SCOUTED_BYTES) or self._database is None:
            return None
        quick = self._trusted or self._scan(text[len(text) // 2 :][:_TRIAL_BYTES])[1]
        found, quick = self._scan(text) if quick else (None, False)
        self._trusted, self._failures = quick, 0 if quick else self._failures + 1
        self._rest = min(2**self._failures // 2 - 1, _LONGEST_REST)
        return found

    def _scan(self, text: Array) -> tuple[Sighted | None, bool]:
        import hyperscan

        places: list[int] = []
        room = self._worth * len(text) / _BYTES_PER_MATCH + 4

        def note(_id: int, _start: int, end: int, _flags: int, _context: object) -> bool:
            places.append(end)
            return len(places) > room

        database, began = self._database, time.thread_time()
        try:
            database.scan([text.data], note, scratch=hyperscan.Scratch(database))
        except hyperscan.error:  # it was stopped, or lacks memory
            return None, False
        allowed = (len(text) + _TRIAL_BYTES + len(places) * _BYTES_PER_MATCH) * _SECONDS_PER_BYTE
        ends = np.array(places, np.intp)
        starts = np.zeros_like(ends)
        if opener := self._opener:
            find = byte_search_back(text.data)
            starts[:] = [find(opener, 0, end) for end in ends.tolist()]
        sighted = Sighted(starts, ends, self._exact_on_ascii and bool(opener))
        return sighted, time.thread_time() - began < allowed * self._worth

    @cached_property
    def _database(self) -> Any:
        """None where Hyperscan has no wheel, or refuses the processor or the pattern."""
        try:
            import hyperscan
        except ImportError:
            return None
        try:
            # Never block mode: there Vectorscan 5.4.12 copies the text over its stack for some patterns.
            database = hyperscan.Database(mode=hyperscan.HS_MODE_VECTORED)
            database.compile([self._source.encode()], flags=hyperscan.HS_FLAG_MULTILINE)
        except hyperscan.error:
            return None
        return database

    def _emit(self, step: Step, copies: int) -> str:
        match step:
            case Chars():
                return self._one_of(step)
            case Edge(kind, word):
                known = not word or (self._program.end == ASCII_END and word.codes == _ASCII_WORD)
                self._exact_on_ascii &= known
                return kind if known else ""
            case Chain(steps):
                return "".join(self._emit(each, copies) for each in steps)
            case Fork(steps):
                return f"(?:{'|'.join(self._emit(each, copies) for each in steps)})"
            case Loop():
                return self._repeat(step, copies)

    def _repeat(self, loop: Loop, copies: int) -> str:
        inner, least, most = loop.step, loop.least, loop.most
        is_fixed = least == most and isinstance(inner, Chars) and not (inner.wide and inner.narrow)
        if most and most * copies <= _LONGEST_COUNT and (is_fixed or most <= _LONGEST_RANGE):
            return f"(?:{self._emit(inner, copies * most)}){{{least},{most}}}"
        self._exact_on_ascii &= most is None and least <= 1
        one = self._one_of(inner, repeated=True) if isinstance(inner, Chars) else self._emit(inner, copies)
        return f"(?:{one}){'+' if least else '*'}"

    def _one_of(self, chars: Chars, *, repeated: bool = False) -> str:
        """Beyond ASCII a few characters are spelt out, and more are told by their first byte."""
        narrow = "".join(f"\\x{low:02x}-\\x{low + size - 1:02x}" for low, size in ranges_of(chars.narrow))
        if not chars.wide:
            return f"[{narrow}]" if narrow else r"[\xff]"  # which UTF-8 never has
        self._is_ascii = False
        low, high = (_utf8(point)[0] for point in (chars.wide[0][0], chars.wide[-1][1]))
        if repeated:
            return f"[{narrow}\\x80-\\xbf\\x{low:02x}-\\x{high:02x}]"
        options = [f"[\\x{low:02x}-\\x{high:02x}][\\x80-\\xbf]+"]
        if len(chars.wide) <= 3 and all(low == high for low, high in chars.wide):
            options = ["".join(f"\\x{byte:02x}" for byte in _utf8(point)) for point, _ in chars.wide]
        return f"(?:{'|'.join([*options, *[f'[{narrow}]'] * bool(narrow)])})"


def _opener(step: Step) -> bytes | None:
    """The byte that every match starts with, if it holds no second one."""
    match step:
        case Chain([Chars(narrow, ()), *rest]) if narrow.bit_count() == 1:
            if not any(chars.narrow & narrow for chars in sets_in(Chain(tuple(rest)))):
                return bytes([narrow.bit_length() - 1])
    return None


def _utf8(point: int) -> bytes:
    return chr(point).encode(errors="surrogatepass")
