"""A pattern as steps over sets of bytes. What such steps cannot say is left out, so it may admit too much."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_

import numpy as np

from indexer.search.exact.pattern import ast
from indexer.search.exact.pattern.alphabet import stretches
from indexer.search.exact.pattern.relaxing import ASCII_END, Ranges, cases, members
from indexer.search.exact.sieve.coding import Coding, lead_of
from indexer.search.exact.sieve.piece import EVERY_BYTE, NEWLINE, ByteSet

# Past these, one pass of RE2 is quicker.
MOST_STEPS = 200
_MOST_SETS = 40
_STEPS_PER_SET = 4  # finding a set's bits takes as long as these
_HIGH_BYTES: ByteSet = EVERY_BYTE >> ASCII_END << ASCII_END


@dataclass(eq=False, slots=True)
class Chars:
    narrow: ByteSet  # those in ASCII
    wide: Ranges  # the others
    codes: ByteSet  # that stand for all of them in the text, once it has one byte for each character


@dataclass(frozen=True, slots=True)
class Edge:
    kind: str  # one of ^ $ \b \B
    word: Chars | None = None


@dataclass(frozen=True, slots=True)
class Chain:
    steps: tuple["Step", ...]


@dataclass(frozen=True, slots=True)
class Fork:
    steps: tuple["Step", ...]


@dataclass(frozen=True, slots=True)
class Loop:
    step: "Step"
    least: int
    most: int | None


Step = Chars | Edge | Chain | Fork | Loop


class Program:
    """For text whose characters are below `end`."""

    def __init__(self, tree: ast.Node, multiline: bool, end: int) -> None:
        self.multiline, self.end = multiline, end
        self._sets: dict[Ranges, Chars] = {}
        self.exact = True
        step = self._step(tree)
        # Within a line, it matters only whether there is a match.
        self.step = step if multiline else _trimmed(_trimmed(step, 0), -1)
        steps = len(list(sets_in(step)))
        self.is_quick = len(self._sets) <= _MOST_SETS and steps <= MOST_STEPS
        self.effort = steps + _STEPS_PER_SET * len(self._sets)  # of running it on bits
        self.coding: Coding | None = None  # None if the bytes will do as they are
        if self.is_quick and end > ASCII_END and not multiline and self._needs_characters:
            self._assign_codes()

    @property
    def _needs_characters(self) -> bool:
        return any(chars.wide for chars in self._sets.values()) or _has_word_edge(self.step)

    @cached_property
    def leads(self) -> ByteSet:
        """In a line without any of these bytes, the program for ASCII gives the same answer."""
        sets = self._sets.values()
        if _has_word_edge(self.step) or any(chars.narrow >> ASCII_END - 1 for chars in sets):
            return _HIGH_BYTES
        spans = {(lead_of(low), lead_of(high)) for chars in sets for low, high in chars.wide}
        return reduce(or_, ((2 << high) - (1 << low) for low, high in spans), 0)

    def _assign_codes(self) -> None:
        """Characters beyond ASCII that no set tells apart share a code."""
        sets = list(self._sets.values())
        signatures, lengths = stretches([chars.wide for chars in sets], self.end)
        codes = {each: code for code, each in enumerate(dict.fromkeys(signatures), ASCII_END)}
        if len(codes) > ASCII_END:
            self.is_quick = False
            return
        self.coding = Coding(np.array([codes[each] for each in signatures], np.uint8).repeat(lengths))
        for number, chars in enumerate(sets):
            chars.codes |= sum(1 << code for each, code in codes.items() if each >> number & 1)

    def _step(self, node: ast.Node) -> Step:
        match node:
            case ast.Text(text, ignore_case):
                return Chain(tuple(self._chars(cases(char, ignore_case, self.end)) for char in text))
            case ast.CharSet(source):
                return self._chars(members(source, self.end))
            case ast.Anchor():
                return self._edge(node)
            case ast.Sequence(items):
                return Chain(tuple(step for item in items for step in _chained(self._step(item))))
            case ast.Choice(options):
                return Fork(tuple(map(self._step, options)))
            case ast.Repeat(_, _, 0):
                return Chain(())
            case ast.Repeat(item, least, most):
                inner = _chained(self._step(item))
                return Loop(inner[0] if len(inner) == 1 else Chain(inner), least, most)
            case ast.Loose(item) | ast.Capture(item):
                self.exact &= isinstance(node, ast.Capture)
                return self._step(item)

    def _edge(self, anchor: ast.Anchor) -> Step:
        kind = {r"\A": "^", r"\z": "$"}.get(anchor.kind, anchor.kind)
        edge = Edge(kind, self._chars(members(anchor.word, self.end)) if anchor.word else None)
        self.exact &= not self.multiline or anchor.kind in ("^", r"\b")
        # Where a file ends, the next one's first line starts.
        return Fork((edge, Edge("^"))) if self.multiline and kind in ("$", r"\B") else edge

    def _chars(self, ranges: Ranges) -> Chars:
        if ranges not in self._sets:
            narrow = sum(
                (1 << min(high + 1, ASCII_END)) - (1 << low) for low, high in ranges if low < ASCII_END
            )
            narrow &= EVERY_BYTE if self.multiline else ~NEWLINE
            wide = tuple((max(low, ASCII_END), high) for low, high in ranges if high >= ASCII_END)
            # ASCII text has no higher byte, and a set that goes on to the end takes a comparison less.
            rest = _HIGH_BYTES if self.end == ASCII_END and narrow >> ASCII_END - 1 else 0
            self._sets[ranges] = Chars(narrow, wide, narrow | rest)
        return self._sets[ranges]


def _chained(step: Step) -> tuple[Step, ...]:
    return step.steps if isinstance(step, Chain) else (step,)


def _leaves(step: Step) -> Iterator[Chars | Edge]:
    if isinstance(step, Chars | Edge):
        yield step
    else:
        for inner in (step.step,) if isinstance(step, Loop) else step.steps:
            yield from _leaves(inner)


def sets_in(step: Step) -> Iterator[Chars]:
    return (leaf for leaf in _leaves(step) if isinstance(leaf, Chars))


def is_possible(step: Step) -> bool:
    """False if it must take a character of an empty set."""
    match step:
        case Chars(narrow, wide):
            return bool(narrow or wide)
        case Chain(steps):
            return all(map(is_possible, steps))
        case Fork(steps):
            return any(map(is_possible, steps))
        case Loop(inner, least):
            return not least or is_possible(inner)
    return True


def _has_word_edge(step: Step) -> bool:
    return any(isinstance(leaf, Edge) and leaf.word for leaf in _leaves(step))


def _trimmed(step: Step, side: int) -> Step:
    """Without the turns of a repeat at the start (0) or the end (-1) that a match can do without."""
    match step:
        case Loop(_, least):
            return replace(step, most=least) if least else Chain(())
        case Fork(steps):
            return Fork(tuple(_trimmed(each, side) for each in steps))
        case Chain(steps):
            rest = list(steps)
            while rest and _trimmed(rest[side], side) == Chain(()):
                del rest[side]
            if rest:
                rest[side] = _trimmed(rest[side], side)
            return Chain(tuple(rest))
    return step
