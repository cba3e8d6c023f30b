"""Moving through a document's lines, whatever its markup. Lines are indexes, and ranges are [start, end)."""

from collections.abc import Callable, Iterator


def scan(lines: list[str], end_of: Callable[[list[str], int], int]) -> Iterator[tuple[int, int]]:
    """The blocks, given where the one that starts on a line ends."""
    end = 0
    while (start := next_filled(lines, end)) < len(lines):
        yield start, (end := end_of(lines, start))


def next_filled(lines: list[str], index: int) -> int:
    """The first line from here on that is not blank, or the number of lines."""
    while index < len(lines) and not lines[index].strip():
        index += 1
    return index


def indent(line: str) -> int:
    width = len(line) - len(line.lstrip(" \t"))
    return len(line[:width].expandtabs(4)) if "\t" in line else width


def indented_end(lines: list[str], start: int, marker: int = 0, *, over_blanks: bool = True) -> int:
    """The line after those that are indented under this one."""
    margin, end = indent(lines[start]) + marker, start + 1
    while (index := next_filled(lines, end)) < len(lines) and indent(lines[index]) > margin:
        if index > end and not over_blanks:
            break
        end = index + 1
    return end
