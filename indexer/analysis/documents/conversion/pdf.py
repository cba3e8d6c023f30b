"""A PDF, page by page. Its headings are its bookmarks, or else the lines in larger type."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress

import pypdfium2
from pypdfium2 import raw

from indexer.analysis import limits
from indexer.analysis.documents.conversion.draft import Draft
from indexer.analysis.documents.conversion.pdf_lines import Row, rows_of, without_running_lines
from indexer.analysis.documents.refusals import RefusedError
from indexer.text.terms import folded
from kartoteka.system import memory_capped

_Headings = dict[
    int, list[tuple[int, str, int]]
]  # by a page's row: the level, the text, and how many rows it takes

_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
_STREAM = re.compile(rb"stream\r?\n(?=x)")  # zlib's first byte
_NEVER_UNPACKED = re.compile(rb"/Subtype\s*/Image|/EmbeddedFile")
_ABOUT_BYTES = 1000
_NO_TEXT = "[This page is an image with no text layer.]"
_LARGER = 1.15  # than the body's type
_LEVELS = 3
_HEADING_CHARS = 120
_HEADING_ROWS = 3
_MOST_BOOKMARKS = 50_000
_NUMBERING_CHARS = 12  # "Appendix A.1" may stand before a bookmark's words
_NO_TITLE = re.compile(r"(?i)^(?:untitled|unbenannt|без имени|microsoft \w+ - |about:)|\.\w{2,4}$|^\W*$")


def convert(path: str, content: bytes) -> Draft:
    if any(map(_is_too_large, _streams(content))):
        raise RefusedError("over_limits")
    try:
        # Filters and forms nest, so no look at the bytes can bound what PDFium will unpack.
        room = limits.PDF_MEMORY + 2 * len(content)
        with memory_capped(room), closing(pypdfium2.PdfDocument(content)) as document:
            pages, bookmarks = _pages(document), _bookmarks(document)
            title = document.get_metadata_value("Title")
    except pypdfium2.PdfiumError as error:
        raise RefusedError("encrypted" if error.err_code in _LOCKED else "damaged") from None
    if not any(row.size for rows in pages for row in rows):
        raise RefusedError("scanned")
    pages, draft = without_running_lines(pages), Draft("page")
    levels = {} if bookmarks else _levels_by_size(pages)
    for number, rows in enumerate(pages):
        draft.gap()
        draft.part = number + 1
        _write(
            draft,
            rows,
            _bookmarked(rows, bookmarks[number]) if number in bookmarks else _enlarged(rows, levels),
        )
    draft.title = "" if _NO_TITLE.search(title) else title
    return draft


def _streams(content: bytes) -> Iterator[memoryview]:
    """The compressed ones that are read for the text. PDFium unpacks each whole."""
    done = 0
    while (stream := _STREAM.search(content, done)) and (
        done := content.find(b"endstream", stream.end())
    ) > 0:
        about = content[max(0, stream.start() - _ABOUT_BYTES) : stream.start()].rpartition(b" obj")[2]
        if not _NEVER_UNPACKED.search(about):
            yield memoryview(content)[stream.end() : done]


def _is_too_large(stream: memoryview) -> bool:
    with suppress(zlib.error):
        return len(zlib.decompressobj().decompress(stream, limits.PARSED_BYTES + 1)) > limits.PARSED_BYTES
    return False


def _pages(document: pypdfium2.PdfDocument) -> list[list[Row]]:
    if len(document) > limits.MOST_PAGES:
        raise RefusedError("over_limits")
    pages, chars, count = [], 0, 0
    for number in range(len(document)):
        with closing(document[number]) as page:
            rows = rows_of(page)
            if not rows and next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None):
                rows = [Row(_NO_TEXT, 0, True, False)]
        chars, count = chars + sum(len(row.text) for row in rows), count + len(rows)
        if chars > limits.PARSED_BYTES or count > limits.PARSED_LINES:
            raise RefusedError("over_limits")
        pages.append(rows)
    return pages


def _bookmarks(document: pypdfium2.PdfDocument) -> dict[int, list[tuple[int, str]]]:
    by_page = defaultdict(list)
    for _, bookmark in zip(range(_MOST_BOOKMARKS), document.get_toc(), strict=False):
        if (target := bookmark.get_dest()) and (page := target.get_index()) is not None:
            by_page[page].append((bookmark.level + 1, bookmark.get_title()))
    return dict(by_page)


def _bookmarked(rows: list[Row], bookmarks: list[tuple[int, str]]) -> _Headings:
    """A bookmark whose words are not on its page stands after the one before it."""
    headings: _Headings = defaultdict(list)
    plain, floor = [_letters(row.text) for row in rows], 0
    for level, title in bookmarks:
        found = _rows_saying(plain, _letters(title), floor)
        start, count = max(found, key=lambda each: (rows[each[0]].size, -each[0]), default=(floor, 0))
        headings[start].append((level, title, count))
        floor = start + count
    return headings


def _rows_saying(plain: list[str], title: str, floor: int) -> Iterator[tuple[int, int]]:
    for start in range(floor, len(plain) if title else 0):
        for count in range(1, _HEADING_ROWS + 1):
            text = "".join(plain[start : start + count])
            if text.endswith(title) and len(text) - len(title) <= min(
                _NUMBERING_CHARS, len(plain[start]) - 1
            ):
                yield start, count
                break


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, folded(text)))


def _levels_by_size(pages: list[list[Row]]) -> dict[float, int]:
    chars: Counter[float] = Counter()
    for rows in pages:
        for row in rows:
            chars[row.size] += len(row.text)
    body = chars.most_common(1)[0][0]
    larger = sorted((size for size in chars if size > _LARGER * body), reverse=True)
    return {size: min(level, _LEVELS) for level, size in enumerate(larger, 1)}


def _enlarged(rows: list[Row], levels: dict[float, int]) -> _Headings:
    headings: _Headings = {}
    start = 0
    while start < len(rows):
        end = start + 1
        while end < len(rows) and rows[end].size == rows[start].size and not rows[end].opens_block:
            end += 1
        text = " ".join(row.text for row in rows[start:end])
        if rows[start].size in levels and len(text) <= _HEADING_CHARS and re.search(r"[^\W\d]{2}", text):
            headings[start] = [(levels[rows[start].size], text, end - start)]
        start = end
    return headings


def _write(draft: Draft, rows: list[Row], headings: _Headings) -> None:
    floor = 0
    for index in range(len(rows) + 1):
        for level, text, count in headings.get(index, ()):
            draft.heading(level, text)
            floor = index + count
        if floor <= index < len(rows):
            if rows[index].opens_block or index == floor:
                draft.gap()
            draft.add(rows[index].text)
