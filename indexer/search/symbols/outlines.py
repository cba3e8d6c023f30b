"""Reading packed outlines: a page at a time, and only the rows that are asked for."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice, takewhile
from typing import Literal

from indexer.analysis.code import packing
from indexer.analysis.code.packing import PAGE_BYTES, SPAN_KINDS
from indexer.analysis.model import Definition
from indexer.deadline import Deadline
from indexer.store.snapshot import File, Snapshot

UsageKind = Literal["call", "import", "reference", "comment", "string", "text"]

_CACHED_PAGES = 2048  # of about 10 KB each
_HALF_LINE_BYTES = 300
_BATCH_FILES = 16  # parsed in one trip to a worker while the index has no outlines yet
_IN_JSON = re.compile(r'\\(["\\])|\\n(?:",\s*")?|\\t')  # an escape, or the joint of two lines of a cell


class OutlinePage:
    def __init__(self, page: bytes) -> None:
        self.table, self.carried, calls, spans, self.strings = packing.unpack_page(page)
        self.offsets, self.calls = self.table[packing.OFFSET].data, calls.data
        self.span_starts, self.span_lengths, self.span_kinds = spans[0].data, spans[1].data, spans[2].data
        self.last_lines = (self.table[packing.LINE] + self.table[packing.LINES_AFTER]).data

    def leads(self, row: int, offset: int, line: int) -> bool:
        """Whether a place before a definition's name is in its doc comment, decorators or signature."""
        name_offset, name_line, above, _, before, *_ = self.table[:, row].tolist()
        return bool(name_line - above <= line < name_line or name_offset - before <= offset)


def _page_reader(snapshot: Snapshot) -> Callable[[bytes], OutlinePage]:
    return lru_cache(_CACHED_PAGES)(OutlinePage)


class FileOutline:
    """False if the file has no grammar or could not be parsed."""

    def __init__(self, snapshot: Snapshot, file: File, packed: bytes) -> None:
        self.file, self._read = file, snapshot.derived(_page_reader)
        self._packed = packed and packed[: packing.outline_end(packed, 0)]
        self._text, self._base = file.view.files.text, file.offset
        self._snapshot = snapshot
        self._pages: dict[int, OutlinePage] = {}

    def __bool__(self) -> bool:
        return bool(self._packed)

    @property
    def flaw(self) -> int:
        """The first line that could not be parsed; 0 if there is none."""
        return packing.flaw_line(self._packed)

    def _page(self, number: int) -> OutlinePage:
        if number not in self._pages:
            self._pages[number] = self._read(packing.page_of(self._packed, number))
        return self._pages[number]

    def _definition(self, page: OutlinePage, row: int) -> Definition:
        offset, line, above, below, before, after, length, qualifier, kind = page.table[:, row].tolist()
        at = self._base + offset
        name = page.strings[qualifier] + self._text[at : at + length].decode()
        lines = line, line - above, line + below
        return Definition(name, page.strings[kind], *lines, offset, offset - before, offset + after)

    def definitions(self, from_line: int = 1) -> Iterator[Definition]:
        """In the order of their names in the file."""
        start = self.file.view.files.line_offset(self.file.number, from_line) - self._base
        for number in range(start // PAGE_BYTES, packing.page_count(self._packed)):
            page = self._page(number)
            for row in range(bisect_left(page.offsets, start, page.carried), len(page.offsets)):
                yield self._definition(page, row)

    def named(self, name: str) -> Iterator[Definition]:
        """The definitions of an unqualified name."""
        needle, pages = name.encode(), packing.page_count(self._packed)
        end = self._base + self.file.size
        for number in range(pages):
            start = self._base + number * PAGE_BYTES
            if pages > 1 and self._text.find(needle, start, min(end, start + PAGE_BYTES + len(needle))) < 0:
                continue
            page = self._page(number)
            lengths = page.table[packing.LENGTH]
            for row in ((lengths == len(needle)) | (lengths == 0)).nonzero()[0].tolist():
                at = self._base + page.offsets[row]
                if row >= page.carried and (self._text[at : at + len(needle)] == needle or not lengths[row]):
                    definition = self._definition(page, row)
                    if definition.name.rpartition(".")[2] == name:
                        yield definition

    def at(self, line: int, name: str) -> Definition | None:
        """The definition of a qualified name on a line."""
        on_line = takewhile(lambda definition: definition.line == line, self.definitions(line))
        return next((definition for definition in on_line if definition.name == name), None)

    def kind_at(self, offset: int) -> UsageKind | None:
        """How the name that starts here is used; None where it is being defined."""
        if not self._packed:
            return "text"
        page = self._page(offset // PAGE_BYTES)
        if (row := bisect_right(page.offsets, offset)) and page.offsets[row - 1] == offset:
            return None
        span = bisect_right(page.span_starts, offset) - 1
        if span >= 0 and offset < page.span_starts[span] + page.span_lengths[span]:
            return SPAN_KINDS[int(page.span_kinds[span])]
        call = bisect_right(page.calls, offset)
        return "call" if call and page.calls[call - 1] == offset else "reference"

    def calls_between(self, start: int, end: int) -> list[int]:
        pages = range(start // PAGE_BYTES, min(end // PAGE_BYTES + 1, packing.page_count(self._packed)))
        calls = (self._page(number).calls for number in pages)
        return [offset for own in calls for offset in own[bisect_left(own, start) : bisect_left(own, end)]]

    def around(self, offset: int, line: int) -> Definition | None:
        """The innermost definition that holds a place."""
        if not self._packed:
            return None
        page = self._page(offset // PAGE_BYTES)
        row = bisect_right(page.offsets, offset)
        if row < len(page.offsets) and page.leads(row, offset, line):
            return self._definition(page, row)
        for earlier in range(row - 1, -1, -1):
            if page.last_lines[earlier] >= line:
                return self._definition(page, earlier)
        return None

    def name_line(self, definition: Definition) -> str:
        """The line of a definition's name; its signature if that line is very long."""
        if self._is_notebook:
            return self.signature(definition)
        at = self._base + definition.name_offset
        window = max(self._base, at - _HALF_LINE_BYTES)
        start = self._text.rfind(b"\n", window, at) + 1 or window
        end = self._text.find(b"\n", at, at + _HALF_LINE_BYTES)
        if end < 0 or start == window > self._base:
            return self.signature(definition)
        return self._text[start:end].decode()

    def signature(self, definition: Definition) -> str:
        text = self.file.between(definition.signature_start, definition.signature_end)
        if not self._is_notebook:
            return " ".join(text.split())
        # A closing quote is parsed at the place of its backslash.
        code = " ".join(_IN_JSON.sub(lambda each: each[1] or " ", text + '"' * text.endswith("\\")).split())
        return f"{code}  # cell {cell_at(self._snapshot, self.file, definition.line, code.partition('(')[0])}"

    @property
    def _is_notebook(self) -> bool:
        return self.file.path.endswith(".ipynb")


def cell_at(snapshot: Snapshot, file: File, line: int, start: str = "") -> int:
    """Of a notebook's line on disk; 0 if it is in none."""
    readable = snapshot.readable(file)
    return 0 if isinstance(readable, File) else readable.part_on_disk(line, start)


def outline_of(snapshot: Snapshot, file: File) -> FileOutline:
    return FileOutline(snapshot, file, snapshot.structures("code", [file])[0])


def outlines_of(snapshot: Snapshot, files: Iterable[File]) -> Iterator[FileOutline]:
    rest = iter(files)
    while batch := list(islice(rest, _BATCH_FILES)):
        Deadline.current().check()
        yield from map(partial(FileOutline, snapshot), batch, snapshot.structures("code", batch))
