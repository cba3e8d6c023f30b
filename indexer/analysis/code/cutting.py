"""Dealing a file's lines out to its parts. Every line goes to exactly one."""

from collections.abc import Iterator
from typing import NamedTuple

from indexer.analysis.model import Definition

VALUE_KINDS = frozenset({"constant", "variable", "macro", "type"})

_SHORTEST_VALUE = 4  # lines; a shorter value says too little to be ranked apart from its neighbours
_WINDOW_LINES = 40
# Beyond these a file is generated, and finer parts would only swell the index.
_MOST_DEFINITIONS = 4000
_MOST_WINDOWS = 48

Lines = tuple[int, int]  # the first and the last


class Piece(NamedTuple):
    definition: Definition | None  # None for code between definitions
    lines: list[Lines]  # its own, without those of the pieces inside it


def cut(definitions: list[Definition], line_count: int) -> list[Piece]:
    """The pieces in the order of their first lines."""
    pieces = [outside := Piece(None, [])]
    stack = [(line_count, outside)]
    line = 1

    def deal(last: int) -> None:
        nonlocal line
        while line <= last:
            end, owner = stack[-1]
            if line <= (stop := min(end, last)):
                owner.lines.append((line, stop))
                line = stop + 1
            if line > end and owner is not outside:
                stack.pop()

    for definition in _ranked(definitions):
        deal(min(definition.start_line - 1, line_count))
        pieces.append(Piece(definition, []))
        stack.append((definition.end_line, pieces[-1]))
    deal(line_count)
    found = [*(piece for piece in pieces[1:] if piece.lines), *_windows(outside.lines)]
    return sorted(found, key=lambda piece: piece.lines[0])


def _ranked(definitions: list[Definition]) -> list[Definition]:
    """Those that are parts of their own: at most one for a line, and no namespace."""
    chosen: list[Definition] = []
    for definition in definitions:
        short = definition.kind in VALUE_KINDS and _length(definition) < _SHORTEST_VALUE
        if not short and definition.kind != "namespace" and (not chosen or definition.line > chosen[-1].line):
            chosen.append(definition)
    if len(chosen) > _MOST_DEFINITIONS:
        longest = sorted(chosen, key=_length, reverse=True)[:_MOST_DEFINITIONS]
        return sorted(longest, key=lambda definition: definition.line)
    return chosen


def _length(definition: Definition) -> int:
    return definition.end_line - definition.line + 1


def _windows(gaps: list[Lines]) -> Iterator[Piece]:
    """Gaps that are near one another share a window, and a long one is cut into several."""
    size = max(_WINDOW_LINES, sum(last - first + 1 for first, last in gaps) // _MOST_WINDOWS)
    window: list[Lines] = []
    for gap_start, gap_end in gaps:
        for first in range(gap_start, gap_end + 1, size):
            last = min(first + size - 1, gap_end)
            if window and last - window[0][0] >= size:
                yield Piece(None, window)
                window = []
            window.append((first, last))
    if window:
        yield Piece(None, window)
