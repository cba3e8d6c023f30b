"""Markdown's blocks by a scan of its lines, for when a real parse costs too much. Ranges are [start, end)."""

import re

from indexer.analysis.documents.lines import indent, next_filled

_FENCE = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+(?!.*`)|~{3,}+)")
_ITEM = re.compile(r"[ \t]*+(?:[-*+]|\d{1,9}[.)])(?:[ \t]|$)")
_ATX = re.compile(r" {0,3}#{1,6}(?:[ \t\xa0]|$)")
_UNDERLINE = re.compile(r" {0,3}(?:=++|-++)[ \t]*$")
_VERBATIM = re.compile(r" {0,3}(?:<(pre|script|style|table)\b|(<!--)|(\$\$)[ \t]*$)", re.IGNORECASE)
_ADMONITION = re.compile(r"(?:!!!|\?\?\?\+?|===) ")
_CODE_INDENT = 4


def fence_end(lines: list[str], start: int) -> int | None:
    """If a fence opens on this line, return the line after its close."""
    opened = _FENCE.match(lines[start])
    if not opened:
        return None
    marks, deepest = opened[1], len(lines[start][: opened.start(1)].expandtabs(4)) + _CODE_INDENT
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if marks in line and not line.strip().strip(marks[0]) and indent(line) < deepest:
            return index + 1
    return len(lines)


def block_end(lines: list[str], start: int) -> int:
    line = lines[start]
    if _ITEM.match(line) or _ADMONITION.match(line):
        return _item_end(lines, start)
    if _ATX.match(line):
        return start + 1
    if indent(line) >= _CODE_INDENT:
        return _indented_end(lines, start)
    return fence_end(lines, start) or _verbatim_end(lines, start) or _paragraph_end(lines, start)


def _paragraph_end(lines: list[str], start: int) -> int:
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if not line.strip():
            return index
        if _UNDERLINE.match(line):
            return index + 1
        if _interrupts(line) and "|" not in line:
            return index
    return len(lines)


def _item_end(lines: list[str], start: int) -> int:
    """An item keeps all that is indented under it: paragraphs, fences and inner lists."""
    base = indent(lines[start])
    end = fence_end(lines, start) or start + 1
    while (index := next_filled(lines, end)) < len(lines):
        if indent(lines[index]) <= base and (index > end or _interrupts(lines[index])):
            break
        end = fence_end(lines, index) or index + 1
    return end


def _indented_end(lines: list[str], start: int) -> int:
    end = start + 1
    while (index := next_filled(lines, end)) < len(lines) and indent(lines[index]) >= _CODE_INDENT:
        end = index + 1
    return end


def _verbatim_end(lines: list[str], start: int) -> int | None:
    opened = _VERBATIM.match(lines[start])
    if not opened:
        return None
    closer = f"</{opened[1].lower()}" if opened[1] else "-->" if opened[2] else "$$"
    first = start + 1 if opened[3] else start
    return next((i + 1 for i in range(first, len(lines)) if closer in lines[i].lower()), len(lines))


def _interrupts(line: str) -> bool:
    return bool(_ITEM.match(line) or _FENCE.match(line) or _ATX.match(line) or _VERBATIM.match(line))
