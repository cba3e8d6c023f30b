"""Text whose name promises no markup: README, and .txt in a docs folder."""

import re

from indexer.analysis.documents import rst
from indexer.analysis.documents.headings import Heading, Structure, one_line
from indexer.text.formats import Format

_LONGEST_TITLE = 72
_MARKED_TITLE = re.compile(r"(#{1,6}|={1,6}) +\w")
_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4})[.)]? +(\w.*)")
_CAPITALS = re.compile(r"[^\W\d_]{3}[\w ,'/&-]*:?")


def markup_of(lines: list[str]) -> Format:
    """Name the markup that explains the most headings."""
    underlined = sum(1 for _ in rst.titles(lines))
    marks = [match[1] for i in _lone_lines(lines) if (match := _MARKED_TITLE.match(lines[i]))]
    # A lone "# word" is as often a comment or a root prompt, unless the file opens with it.
    hashes = sum(mark.startswith("##") for mark in marks) + (lines[0].startswith("# ") and _is_lone(lines, 0))
    equals = sum(mark.startswith("=") for mark in marks)
    if underlined >= max(hashes, equals):
        return "rst" if underlined else "text"
    return "markdown" if hashes >= equals else "asciidoc"


def read(lines: list[str]) -> Structure:
    """Take for a heading a short line that stands alone and is numbered or in capitals."""
    headings = []
    for index in _lone_lines(lines):
        if level := _level(lines[index].rstrip()):
            headings.append(Heading(level, one_line(lines[index]).rstrip(":"), index, index + 1))
    # A first line that stands alone is the title, whatever it looks like.
    has_title = _is_lone(lines, 0) and len(lines[0]) <= _LONGEST_TITLE and lines[0].strip()[-1:].isalnum()
    return Structure(headings, title=one_line(lines[0]).lstrip("*#/ ") if has_title else "")


def _level(line: str) -> int | None:
    if len(line) > _LONGEST_TITLE or line.endswith((".", ",", ";")):
        return None
    if numbered := _NUMBERED.fullmatch(line):
        return None if numbered[2][0].islower() or line.endswith(":") else numbered[1].count(".") + 1
    return 1 if line.isupper() and "_" not in line and _CAPITALS.fullmatch(line) else None


def _lone_lines(lines: list[str]) -> list[int]:
    return [index for index, line in enumerate(lines) if line and _is_lone(lines, index)]


def _is_lone(lines: list[str], index: int) -> bool:
    """True if the line has a blank one after it, and one before it unless it is the first."""
    return (
        index + 1 < len(lines) and not lines[index + 1].strip() and not (index and lines[index - 1].strip())
    )
