"""The headings of reStructuredText: a line of text with a rule under it, and perhaps over it."""

import re
from collections.abc import Iterator

from indexer.analysis.documents.headings import LONGEST_HEADING, Heading, Structure, one_line

_RULE = re.compile(r"([!-/:-@\[-`{-~])\1*+\s*$")
# An underline this long makes a heading even if the text is longer, as it does in docutils.
_SURE_RULE = 4
_DEEPEST_LEVEL = 12
_NOT_A_TITLE = re.compile(r"\.\. |[-*+|$] |>>> |\+[-=]|=+ +=")
_LABEL = re.compile(r"\.\. _[^:]+:\s*$")
_NOT_FOR_READERS = re.compile(
    r"\.\. (?:(?:include|highlight|currentmodule)::|SPDX-|-\*-|_[^:]+:\s*$)|:orphan:"
)
_INLINE = re.compile(
    r"``(?P<literal>.+?)``"
    r"|(?::[\w.+-]+){0,3}:?`(?P<target>[^`]+)`(?::[\w.+-]+:|__?)?"
    r"|(?<![\w*])(?P<stars>\*\*?)(?P<stressed>[^\s*](?:[^*]*[^\s*])?)(?P=stars)(?![\w*])"
    r"|\\(?P<escaped>.)"
)
_TITLED_TARGET = re.compile(r"(.+?) <[^<>]+>$")


def read(lines: list[str]) -> Structure:
    headings: list[Heading] = []
    # A style's level is the order in which it first appears.
    levels: dict[str, int] = {}
    for style, text, start, end in titles(lines):
        level = levels.setdefault(style, min(len(levels) + 1, _DEEPEST_LEVEL))
        floor = headings[-1].end if headings else 0
        headings.append(Heading(level, _plain_text(text), _with_labels(lines, start, floor), end))
    first = (i for i, line in enumerate(lines) if line.strip() and not _NOT_FOR_READERS.match(line))
    return Structure(headings, next(first, len(lines)))


def titles(lines: list[str]) -> Iterator[tuple[str, str, int, int]]:
    """Yield each heading's style, its text as written, its first line and the line after its last."""
    floor = 0
    for index, line in enumerate(lines):
        if index > floor and _RULE.match(line):
            start = _title_start(lines, index, floor)
            if start is not None:
                yield line[0] * (index - start), lines[index - 1], start, index + 1
                floor = index + 1


def _title_start(lines: list[str], underline: int, floor: int) -> int | None:
    rule, title = lines[underline].rstrip(), lines[underline - 1].rstrip()
    if len(rule) < min(len(title), _SURE_RULE) or not any(map(str.isalnum, title)):
        return None
    start = underline - 1
    above = lines[start - 1].rstrip() if start > floor else ""
    if len(above) >= min(len(rule), _SURE_RULE) and above[0] == rule[0] and _RULE.match(above):
        return None if title.startswith("$ ") else start - 1
    # A title is a paragraph of one line, so the text above must be blank or of another block.
    begins_block = not above or above[0].isspace() or above.startswith(".. ")
    return start if begins_block and not title[0].isspace() and not _NOT_A_TITLE.match(title) else None


def _with_labels(lines: list[str], start: int, floor: int) -> int:
    for index in range(start - 1, floor - 1, -1):
        if _LABEL.match(lines[index]):
            start = index
        elif lines[index].strip():
            break
    return start


def _plain_text(title: str) -> str:
    return one_line(_INLINE.sub(_shown, title.strip()[:LONGEST_HEADING]))


def _shown(match: re.Match[str]) -> str:
    if target := match["target"]:
        if titled := _TITLED_TARGET.match(target):
            return titled[1]
        return target.rpartition(".")[2].lstrip("~") if target.startswith("~") else target.lstrip("!")
    return match["literal"] or match["stressed"] or match["escaped"].strip()
