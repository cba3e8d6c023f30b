"""Sifting blocks of a segment for the lines that match."""

import threading
from contextlib import AbstractContextManager, nullcontext
from functools import cache, cached_property, partial

import numpy as np

from indexer.search.exact.pattern.ast import Node
from indexer.search.exact.pattern.relaxing import ASCII_END, PLANE_END, TWO_PLANES_END, UNICODE_END
from indexer.search.exact.sieve.bits import WORD, holds, located, positions
from indexer.search.exact.sieve.piece import NEWLINE, Piece, covered
from indexer.search.exact.sieve.program import Program, is_possible
from indexer.search.exact.sieve.running import Runner
from indexer.search.exact.sieve.scout import Scout, Sighted
from indexer.store.arrays import Array, Buffer, run_starts

_FEW_LINES = 32  # the matcher is done with these before the bits are
_CROWDED_BYTES = 4096  # with a match in fewer, threads mostly hand the GIL to and fro
_MOST_CODED = 0.6  # of the rows; past this, coding them all is quicker than two passes
_FOUR_BYTE_LEAD, _THIRD_PLANE = 0xF0, 0xF0A0
_NONE = np.empty(0, np.intp)


class Sieve:
    """It is given stretches of whole lines, in order. What it reads around them never shows in a result."""

    def __init__(self, tree: Node, multiline: bool) -> None:
        self._program = cache(partial(Program, tree, multiline))
        self._scout = cache(Scout)
        self._lock, self._crowding = threading.Lock(), 0.0

    def turn(self) -> AbstractContextManager[object]:
        """While the scout often calls Python, one thread at a time is quicker than several."""
        return self._lock if self._crowding > 0 else nullcontext()

    @cached_property
    def matches_ascii(self) -> bool:
        """False if every match has a character beyond ASCII."""
        return is_possible(self._program(ASCII_END).step)

    def lines(
        self, text: Buffer, starts: Array, ends: Array, *, ascii_only: bool
    ) -> tuple[Array, bool] | None:
        """The ends of the lines that may match, and whether they all do. None if RE2 is quicker."""
        piece, program = self._gathered(text, starts, ends, ascii_only)
        if not program.is_quick:
            return None
        with self.turn():
            sighted = self._look(scout := self._scout(program), piece)
        if sighted:
            if not len(sighted.ends):
                return _NONE, True
            places = _in_segment(piece, np.sort(sighted.ends[sighted.ends < len(piece.text)]))
            lines = np.array([text.find(b"\n", at) for at in _within(places, starts, ends).tolist()], np.intp)
            lines = lines[run_starts(lines)]
            if scout.exact or len(lines) <= _FEW_LINES:
                return lines, scout.exact or not len(lines)
            starts, ends = np.array([text.rfind(b"\n", 0, end) + 1 for end in lines.tolist()]), lines + 1
            piece = Piece.around(text, starts, ends, in_place=False)
        lines, exact = (self._in_mixed if program.coding else _matching)(piece, program)
        return _within(_in_segment(piece, lines), starts, ends), exact

    def across(self, text: Buffer, starts: Array, ends: Array, *, ascii_only: bool) -> Sighted | None:
        """For whole files, in the order of the ends. Some of these may lie outside the files."""
        piece, program = self._gathered(text, starts, ends, ascii_only)
        if not (program.is_quick and (sighted := self._look(self._scout(program), piece))):
            return None
        order, last = sighted.ends.argsort(), len(piece.text) - 1
        # An end where the rows jump is placed after the byte before it.
        before = np.maximum(sighted.ends[order] - 1, 0)
        found = _in_segment(piece, before) + (sighted.ends[order] - before)
        return Sighted(_in_segment(piece, np.minimum(sighted.starts[order], last)), found, sighted.exact)

    def _look(self, scout: Scout, piece: Piece) -> Sighted | None:
        sighted = scout.look(piece.text)
        excess = len(sighted.ends if sighted else ()) * _CROWDED_BYTES - len(piece.text)
        self._crowding = self._crowding * 0.75 + excess  # the last few pieces count
        return sighted

    def _in_mixed(self, piece: Piece, program: Program) -> tuple[Array, bool]:
        """Coding is slow, so the lines that can do without it are matched as ASCII."""
        wide = piece.line_ends(piece.members(program.leads))
        rows = piece.rows_of_lines(wide) if wide.any() else _NONE
        if len(rows) > len(piece.rows) * _MOST_CODED:
            return _matching(piece, program)
        lines, exact = _matching(piece, self._program(ASCII_END)) if self.matches_ascii else (_NONE, True)
        if not len(rows):
            return lines, exact
        others, others_exact = _matching(piece.select(rows), program)
        others = located(rows, others, WORD)
        lines = np.concatenate([lines[~holds(wide, lines)], others[holds(wide, others)]])
        return np.sort(lines, kind="stable"), exact and others_exact

    def _gathered(self, text: Buffer, starts: Array, ends: Array, ascii_only: bool) -> tuple[Piece, Program]:
        piece = Piece.around(text, starts.astype(np.intp), ends.astype(np.intp), in_place=ascii_only)
        return piece, self._program(ASCII_END if ascii_only else _alphabet_end(piece.text))


def _matching(piece: Piece, program: Program) -> tuple[Array, bool]:
    runner = Runner(coded := Piece.of(program.coding.encode(piece.text)) if program.coding else piece)
    if not (places := runner.ends(program.step)).max():
        return _NONE, True
    lines = positions(coded.line_ends(places))
    if coded is not piece:  # it has the same lines, and some more at its end
        numbers, ends = (
            positions(coded.members(NEWLINE)).searchsorted(lines),
            positions(piece.members(NEWLINE)),
        )
        lines = ends[numbers[numbers < len(ends)]]
    return lines, runner.exact and program.exact


def _in_segment(piece: Piece, places: Array) -> Array:
    if piece.rows[-1] - piece.rows[0] < len(piece.rows):
        shifted: Array = places + piece.rows[0] * WORD
        return shifted
    return located(piece.rows, places, WORD)


def _alphabet_end(text: Array) -> int:
    if text.max() < _FOUR_BYTE_LEAD:
        return PLANE_END
    leads = (text[:-1] >= _FOUR_BYTE_LEAD).nonzero()[0]
    highest = (text[leads].astype(np.intp) << 8 | text[leads + 1]).max(initial=0)
    return TWO_PLANES_END if highest < _THIRD_PLANE else UNICODE_END


def _within(places: Array, starts: Array, ends: Array) -> Array:
    firsts, stops = places.searchsorted(starts), places.searchsorted(ends)
    return places if (stops - firsts).sum() == len(places) else places[covered(firsts, stops)]
