"""Taking all the places of a piece through a program's steps together."""

from functools import reduce
from operator import or_

import numpy as np

from indexer.search.exact.sieve.bits import Bits, advance, onward
from indexer.search.exact.sieve.piece import EVERY_BYTE, NEWLINE, ByteSet, Piece
from indexer.search.exact.sieve.program import MOST_STEPS, Chain, Chars, Edge, Fork, Loop, Step, sets_in

_MOST_TAKEN = 3 * MOST_STEPS


class Runner:
    def __init__(self, piece: Piece) -> None:
        self._piece, self._taken = piece, 0
        self._everywhere = piece.members(EVERY_BYTE)
        self.exact = True  # false once a repeated group has taken too many turns to follow

    def ends(self, step: Step) -> Bits:
        """The places where a match ends."""
        return self._after(step, self._everywhere)

    def _after(self, step: Step, places: Bits) -> Bits:
        self._taken += 1
        match step:
            case Chars(codes=codes):
                return self._over(codes, 1, places)
            case Edge():
                return places if self._is_over(places) else places & self._at(step)
            case Chain(steps):
                for each in steps:
                    places = self._after(each, places)
                return places
            case Fork(steps):
                return reduce(or_, (self._after(each, places) for each in steps))
            case Loop(Chars(codes=codes), least, most):
                return self._within(
                    codes, None if most is None else most - least, self._over(codes, least, places)
                )
            case Loop():
                return self._turns(step, places)

    def _is_over(self, places: Bits, codes: ByteSet = 0) -> bool:
        """Looking is worth while only if it may save a pass over the text."""
        return places is not self._everywhere and not self._piece.knows(codes) and not places.max()

    def _over(self, codes: ByteSet, length: int, places: Bits) -> Bits:
        if not length or self._is_over(places, codes):
            return places
        if codes == EVERY_BYTE:
            return advance(places, length)
        if places is self._everywhere:
            return self._piece.after_run(codes, length)
        if length == 1:
            return advance(self._piece.among(codes, places))
        return advance(places, length) & self._piece.after_run(codes, length)

    def _within(self, codes: ByteSet, most: int | None, places: Bits) -> Bits:
        if most == 0 or self._is_over(places, codes):
            return places
        if most is None:
            return onward(places, self._piece.members(codes))
        reached = 0
        while length := min(reached + 1, most - reached):
            places = places | self._over(codes, length, places)
            reached += length
        return places

    def _turns(self, loop: Loop, places: Bits) -> Bits:
        turns, reached = 0, places
        while turns != loop.most and places.max():
            if self._taken > _MOST_TAKEN:
                self.exact = False
                codes = reduce(or_, (chars.codes for chars in sets_in(loop.step)), 0)
                return onward(reached, self._piece.members(codes))
            places, turns = self._after(loop.step, places), turns + 1
            if turns <= loop.least:
                reached = places
            else:
                places = places & ~reached
                reached = reached | places
        return reached

    def _at(self, edge: Edge) -> Bits:
        piece = self._piece
        if edge.word:
            boundaries: Bits = piece.members(edge.word.codes) ^ piece.after_run(edge.word.codes, 1)
            return boundaries if edge.kind == r"\b" else ~boundaries
        if edge.kind == "$":
            return piece.members(NEWLINE)
        starts = advance(piece.members(NEWLINE))
        starts[0] |= np.uint64(1)
        return starts
