"""The lines of a PDF's page, with what their places say: paragraphs, type sizes and running heads."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

_LINE = re.compile(r"\S[^\r\n]*")
# PDFium joins a word that a line's end has split, and leaves one of these in the hyphen's place.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\xad\ufffe\uffff]")
_LEADER = re.compile(r" ?(?:\. ?){5,}+")  # in a table of contents
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PARAGRAPH_GAP = 1.25  # of the page's usual distance between lines
_LINE_HEIGHT = 1.5  # of the type size, at most, within a paragraph of a page with few lines
_MARGIN = 0.1  # of the page's height
_FEWEST_REPEATS = 3
_FEWEST_ROWS = 4


class Row(NamedTuple):
    text: str
    size: float  # of its type
    opens_block: bool
    in_margin: bool


def rows_of(page: Any) -> list[Row]:
    with closing(page.get_textpage()) as text_page:
        text = text_page.get_text_range()
        lines = [(_clean(line[0]), *_measured(text_page, line)) for line in _LINE.finditer(text)]
    lines = [line for line in lines if line[0]]
    # A line that PDFium has joined with the next one starts at the top and ends at the bottom.
    drops = [round(above[3] - line[2]) for above, line in pairwise(lines)]
    usual = Counter(drop for drop in drops if drop > 0).most_common(1)
    height, rows = page.get_height() or 1, []
    for (line, size, top, _), drop in zip(lines, [math.inf, *drops], strict=False):
        leading = usual[0][0] if usual and usual[0][1] >= _FEWEST_REPEATS else 0
        opens_block = drop > max(_PARAGRAPH_GAP * leading, _LINE_HEIGHT * size) or drop < -size
        rows.append(Row(line, size, opens_block, not _MARGIN < top / height < 1 - _MARGIN))
    return rows


def _clean(text: str) -> str:
    text = _LEADER.sub(" … ", _UNSEEN.sub("", text)).strip()
    return (
        text if text.isascii() else _LIGATURE.sub(lambda each: unicodedata.normalize("NFKC", each[0]), text)
    )


def _measured(text_page: Any, line: re.Match[str]) -> tuple[float, float, float]:
    """Its type size, and the baselines of its first and last character. A large initial does not count."""
    first, last = (
        _size_and_baseline(text_page, raw.FPDFText_GetCharIndexFromTextIndex(text_page, at))
        for at in (line.start(), line.start() + len(line[0].rstrip()) - 1)
    )
    return min(first[0], last[0]), first[1], last[1]


def _size_and_baseline(text_page: Any, index: int) -> tuple[float, float]:
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    raw.FPDFText_GetCharOrigin(text_page, index, x, y)
    size = abs(raw.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)
    return (round(size, 1) if math.isfinite(size) else 0) or 1, y.value if math.isfinite(y.value) else 0


def without_running_lines(pages: list[list[Row]]) -> list[list[Row]]:
    """Heads, feet and page numbers: lines in the margin that come again but for their digits. One stays."""
    repeats = Counter(key for rows in pages for key in set(_margins(rows).values()))
    seen, kept = {"#"}, []
    for rows in pages:
        running = {index: key for index, key in _margins(rows).items() if repeats[key] >= _FEWEST_REPEATS}
        kept.append([row for index, row in enumerate(rows) if running.get(index) not in seen])
        seen.update(running.values())
    return kept


def _margins(rows: list[Row]) -> dict[int, str]:
    """A line in larger type than the page's is a heading, such as "Chapter 2"."""
    if len(rows) < _FEWEST_ROWS:
        return {}
    usual = Counter(row.size for row in rows).most_common(1)[0][0]
    return {
        index: re.sub(r"^\d+\b|\b\d+$|\b\d+(?= ?(?:of|из|/) ?\d+$)", "#", rows[index].text)
        for index in (0, 1, len(rows) - 2, len(rows) - 1)
        if rows[index].in_margin and rows[index].size <= usual + 1 and _stands_apart(rows, index)
    }


def _stands_apart(rows: list[Row], index: int) -> bool:
    return rows[index].opens_block and (index + 1 == len(rows) or rows[index + 1].opens_block)
