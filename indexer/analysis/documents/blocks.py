"""The stretches of a section that must not be cut. This runs at query time, so it scans and never parses."""

import re

from indexer.analysis.documents.asciidoc import delimited_end, is_underlined
from indexer.analysis.documents.lines import indent, next_filled, scan
from indexer.analysis.documents.markdown_lines import block_end, fence_end
from indexer.text.formats import format_of

_ITEM = re.compile(r"[ \t]*+(?:[-*+•]|\(?(?:\d{1,3}|#|[a-z])[.)])[ \t]")
_SIMPLE_TABLE_BORDER = re.compile(r"[ \t]*+=++(?: ++=++)++[ \t]*$")
_LONGEST_SIMPLE_TABLE = 1000
_FENCE_IN_TEXT = re.compile(r"```[\w+-]*\s*$")
_ASCIIDOC_ITEM = re.compile(r"[ \t]*+(?:\*++|\.++|-|\d{1,3}\.)[ \t]")


def blocks(path: str, text: str) -> list[tuple[int, int]]:
    """Return the line ranges of paragraphs, code, tables, directives and list items, inclusive and from 1.

    The lines are those of `text`. The ranges are in order, and each line that is not blank is in exactly one.
    """
    lines = text.split("\n")
    while lines and not lines[-1].strip():
        lines.pop()
    ends = {"rst": _indented_text_end, "text": _indented_text_end, "asciidoc": _asciidoc_end}
    end_of = ends.get(format_of(path) or "", block_end)  # a rendition is Markdown
    return [(start + 1, end) for start, end in scan(lines, end_of)]


def _indented_text_end(lines: list[str], start: int) -> int:
    """reStructuredText and plain text: a block goes on through whatever is indented under it."""
    if end := _simple_table_end(lines, start) or _fence_in_text_end(lines, start):
        return end
    base = indent(lines[start])
    is_item = bool(_ITEM.match(lines[start]))
    has_body = is_item or lines[start].lstrip().startswith(".. ")
    end = start + 1
    while (index := next_filled(lines, end)) < len(lines):
        deeper = indent(lines[index]) > base
        if index > end and not (deeper and (has_body or lines[end - 1].rstrip().endswith(":"))):
            break
        if not deeper and is_item and _ITEM.match(lines[index]):
            break
        has_body = has_body or deeper
        end = _fence_in_text_end(lines, index) or index + 1
    return end


def _fence_in_text_end(lines: list[str], start: int) -> int | None:
    # Under a title of three letters, three backticks are an underline.
    if not _FENCE_IN_TEXT.match(lines[start]) or (start and 0 < len(lines[start - 1].strip()) <= 3):
        return None
    return fence_end(lines, start)


def _simple_table_end(lines: list[str], start: int) -> int | None:
    """Blank lines may part the rows; the table ends at a border with a blank line after it."""
    if not _SIMPLE_TABLE_BORDER.match(lines[start]):
        return None
    for end in range(start + 2, min(len(lines), start + _LONGEST_SIMPLE_TABLE) + 1):
        if _SIMPLE_TABLE_BORDER.match(lines[end - 1]) and (end == len(lines) or not lines[end].strip()):
            return end
    return None


def _asciidoc_end(lines: list[str], start: int) -> int:
    """A delimited block stays with the title and attributes above it, or with the item it continues."""
    if is_underlined(lines, start):
        return start + 2
    is_item = bool(_ASCIIDOC_ITEM.match(lines[start]))
    end = delimited_end(lines, start) or start + 1
    while end < len(lines) and lines[end].strip() and not (is_item and _ASCIIDOC_ITEM.match(lines[end])):
        end = delimited_end(lines, end) or end + 1
    return end
