"""An HTML page: its content as Markdown, without the site around it."""

import re
import sys
from typing import Any

from lxml import etree

from indexer.analysis import limits
from indexer.analysis.documents.conversion.draft import Draft, table_row, table_rule
from indexer.analysis.documents.conversion.html_content import content_of, is_chrome
from indexer.analysis.documents.headings import one_line
from indexer.analysis.documents.refusals import RefusedError

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_NAMES = (
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure "
    "footer form header hr li main ol p section summary table td th tr ul"
)
_BLOCKS = frozenset(_BLOCK_NAMES.split())
_CODE = ("code", "tt", "kbd", "samp")
_LONGEST_CELL = 3000
_IN_LAYOUT_TABLE = ("table", "pre", *_LEVELS)
_END_OF_PAGE = re.compile(rb"(?i)</(?:body|html)>")  # a browser shows what follows it, and libxml2 drops that
_MOST_FRAMES = 10_000  # tags that are never closed nest, as deep as the 2,048 levels that libxml2 allows


def convert(path: str, content: bytes) -> Draft:
    if len(content) > limits.PARSED_BYTES or limits.tags_in(content) > limits.MOST_TAGS:
        raise RefusedError("over_limits")
    parser, writer = etree.HTMLParser(encoding="utf-8", huge_tree=True), _Writer()
    if (root := etree.fromstring(_END_OF_PAGE.sub(b" ", content), parser)) is None:
        return writer.draft
    if parser.error_log.filter_from_fatals():  # it has stopped short
        raise RefusedError("damaged")
    frames = sys.getrecursionlimit()
    sys.setrecursionlimit(frames + _MOST_FRAMES)
    try:
        for element in content_of(root):
            writer.write(element)
    finally:
        sys.setrecursionlimit(frames)
    writer.flush()
    if not any(heading.level == 1 for heading in writer.draft.headings):
        writer.draft.title = root.findtext("head/title") or ""
    return writer.draft


def _is_layout(table: Any) -> bool:
    if next(table.iterdescendants(*_IN_LAYOUT_TABLE), None) is not None:
        return True
    return bool(table.xpath("count(.//td | .//th) = 1 or .//td[string-length() > $most]", most=_LONGEST_CELL))


class _Writer:
    """Gathers inline text until a block ends. The tree gives only the line of each start tag."""

    def __init__(self) -> None:
        self.draft = Draft()
        self._pieces: list[str] = []
        self._line = self._first = self._last = 1
        self._is_filled = False
        self._bullet = self._indent = ""
        self._inline = 0  # how many headings, cells or spans of code are open: no block ends inside one

    def write(self, element: Any) -> None:
        tag = element.tag
        self._line = max(self._line, element.sourceline or 0)
        if not isinstance(tag, str) or is_chrome(element):
            self._line += (element.text or "").count("\n")
        elif tag == "br":
            self._pieces.append("\0")
        elif tag == "img":
            self._text(element.get("alt"))
        elif tag == "sup" and (element.text or "").strip("-\u2212").isdecimal():
            self._text("^")
            self._children(element)
        elif tag in _CODE and not self._inline and element.find(".//pre") is None:
            code = one_line(self._gathered(element).replace("\0", " "))
            self._pieces.append(code and f"`{code}`")
        elif self._inline:
            self._children(element)
            self._pieces.append("\0" * (tag in _BLOCKS and self._pieces[-1:] != ["\0"]))
        elif tag in _BLOCKS or tag in _LEVELS or tag == "pre":
            self.flush()
            self._block(element, tag)
            self.flush()
        else:
            self._children(element)

    def flush(self) -> None:
        lines = filter(None, map(one_line, "".join(self._pieces).split("\0"))) if self._is_filled else ()
        if text := f"\n{self._indent}".join(lines):
            if not self._bullet or not self._follows_item():
                self.draft.gap()
            self.draft.add((self._bullet or self._indent) + text, self._first, self._last)
            self._bullet = ""
        self._pieces, self._is_filled = [], False

    def _follows_item(self) -> bool:
        return bool(self.draft.lines) and self.draft.lines[-1].text.lstrip(" 0123456789")[:2] in ("- ", ". ")

    def _block(self, element: Any, tag: str) -> None:
        first = self._line
        if tag in _LEVELS:
            text = self._gathered(element).replace("\0", " ")
            self.draft.heading(_LEVELS[tag], text.strip().strip("¶\u200b"), first, self._line)
        elif tag == "pre":
            lines = self._gathered(element).replace("\0\n", "\n").replace("\0", "\n").split("\n")
            self.draft.code((line, min(first + n, self._line)) for n, line in enumerate(lines))
        elif tag == "table" and not _is_layout(element):
            self._table(element)
        elif tag in ("ul", "ol"):
            self._list(element)
        else:
            self._children(element)

    def _list(self, element: Any) -> None:
        start = element.get("start", "")[:9]
        outer, number = self._indent, int(start) - 1 if start.isdecimal() else 0
        self._text(element.text)
        for child in element:
            if child.tag == "li":
                self.flush()
                number += 1
                self._bullet = outer + (f"{number}. " if element.tag == "ol" else "- ")
                self._indent = " " * len(self._bullet)
            self.write(child)
            self._text(child.tail)
        self.flush()
        self._bullet, self._indent = "", outer

    def _table(self, table: Any) -> None:
        for caption in table.iterchildren("caption"):
            self.write(caption)
        self.draft.gap()
        is_first = True
        for row in table.iter("tr"):
            self._line = first = max(self._line, row.sourceline or 0)
            cells = [self._gathered(cell).replace("\0", " ") for cell in row.iterchildren("td", "th")]
            if any(map(str.strip, cells)):
                self.draft.add(table_row(cells) + f"\n{table_rule(len(cells))}" * is_first, first, self._line)
                is_first = False

    def _gathered(self, element: Any) -> str:
        outer, self._pieces = self._pieces, []
        self._inline += 1
        self._children(element)
        self._inline -= 1
        text, self._pieces = "".join(self._pieces), outer
        return text

    def _children(self, element: Any) -> None:
        self._text(element.text)
        for child in element:
            self.write(child)
            self._text(child.tail)

    def _text(self, text: str | None) -> None:
        if not text:
            return
        self._pieces.append(text)
        if not text.isspace():
            if not self._is_filled:
                self._first = self._line + text.count("\n", 0, len(text) - len(text.lstrip()))
            self._is_filled, self._last = True, self._line + text.count("\n", 0, len(text.rstrip()))
        self._line += text.count("\n")
