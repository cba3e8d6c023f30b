"""Dealing a file's lines out to its chunks. Every line goes to exactly one."""

from collections.abc import Iterator
from typing import NamedTuple

from indexer.analysis.model import Definition

VALUE_KINDS = frozenset({"constant", "variable", "macro", "type", "key", "column", "index"})

_SHORTEST_VALUE = 4  # lines; a shorter value says too little to be ranked apart from its neighbours
_WINDOW_LINES = 40
# Beyond these a file is generated, and finer chunks would only swell the index.
_MOST_DEFINITIONS = 4000
_MOST_WINDOWS = 48

Lines = tuple[int, int]  # the first and the last


class Stretch(NamedTuple):
    definition: Definition | None  # None for code between definitions
    lines: list[Lines]  # its own, without those of the stretches inside it


def cut(definitions: list[Definition], line_count: int) -> list[Stretch]:
    """The stretches in the order of their first lines."""
    stretches = [outside := Stretch(None, [])]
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
        stretches.append(Stretch(definition, []))
        stack.append((definition.end_line, stretches[-1]))
    deal(line_count)
    found = [*(stretch for stretch in stretches[1:] if stretch.lines), *_windows(outside.lines)]
    return sorted(found, key=lambda stretch: stretch.lines[0])


def _ranked(definitions: list[Definition]) -> list[Definition]:
    """Those that are chunks of their own: at most one for a line, and no namespace."""
    chosen: list[Definition] = []
    for definition in definitions:
        _, kind, line, _, end_line, _, _, _ = definition
        short = kind in VALUE_KINDS and end_line - line + 1 < _SHORTEST_VALUE
        if not short and kind != "namespace" and (not chosen or line > chosen[-1].line):
            chosen.append(definition)
    if len(chosen) > _MOST_DEFINITIONS:
        longest = sorted(chosen, key=_length, reverse=True)[:_MOST_DEFINITIONS]
        return sorted(longest, key=lambda definition: definition.line)
    return chosen


def _length(definition: Definition) -> int:
    return definition.end_line - definition.line + 1


def _windows(gaps: list[Lines]) -> Iterator[Stretch]:
    """Gaps that are near one another share a window, and a long one is cut into several."""
    size = max(_WINDOW_LINES, sum(last - first + 1 for first, last in gaps) // _MOST_WINDOWS)
    window: list[Lines] = []
    for gap_start, gap_end in gaps:
        for first in range(gap_start, gap_end + 1, size):
            last = min(first + size - 1, gap_end)
            if window and last - window[0][0] >= size:
                yield Stretch(None, window)
                window = []
            window.append((first, last))
    if window:
        yield Stretch(None, window)
