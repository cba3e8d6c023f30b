"""A rendition: the readable text of a document whose bytes are not fit to read, as Markdown.

It is packed as the file's structure. Its offsets and lines are its own; `cited` gives the lines on disk.

    header    a NUL, the size of the JSON and the number of lines, in 4 bytes each
    JSON      its title and sections, and what a part is called: "page", "cell" or nothing
    rows      for each line: its offset, the first and last line on disk that it comes from, and its part
    text      each line with its line end
"""

import json
import mmap
import struct
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from indexer.analysis.model import Document, Section

MARK = b"\0"  # no JSON starts with it

_HEADER = struct.Struct("<III")
_OFFSET, _FIRST, _LAST, _PART = range(4)


class Line(NamedTuple):
    text: str
    first: int  # on disk; 0 in a binary file, where a line stands for itself
    last: int
    part: int = 0  # its page or cell, from 1


def pack_rendition(document: Document, lines: list[Line], part_name: str) -> bytes:
    texts = [line.text.encode(errors="replace") + b"\n" for line in lines]
    offsets = accumulate(map(len, texts), initial=0)
    rows = [
        (offset, line.first or number, line.last or number, line.part)
        for number, (line, offset) in enumerate(zip(lines, offsets, strict=False), 1)
    ]
    about = json.dumps([*document, part_name], ensure_ascii=False).encode(errors="replace")
    return b"".join([_HEADER.pack(0, len(about), len(lines)), about, np.array(rows, "<u4").tobytes(), *texts])


class Rendition:
    """Read where it lies. It is read as a `File` is."""

    def __init__(self, buffer: bytes | mmap.mmap, start: int, end: int) -> None:
        _, size, self.line_count = _HEADER.unpack_from(buffer, start)
        self._buffer, self._about = buffer, slice(start + _HEADER.size, start + _HEADER.size + size)
        self._rows = np.frombuffer(buffer, "<u4", 4 * self.line_count, self._about.stop).reshape(-1, 4)
        self._start = self._about.stop + self._rows.nbytes
        self.size: int = end - self._start

    @cached_property
    def document(self) -> Document:
        """With its own lines."""
        title, sections, _ = json.loads(self._buffer[self._about])
        return Document(title, [Section(tuple(headings), *rest) for headings, *rest in sections])

    @cached_property
    def part_name(self) -> str:
        return str(json.loads(self._buffer[self._about])[-1])

    def text(self) -> bytes:
        return self._buffer[self._start : self._start + self.size]

    def between(self, start: int, end: int) -> str:
        return self._buffer[self._start + start : self._start + min(end, self.size)].decode(errors="ignore")

    def lines(self, first: int, last: int) -> list[str]:
        return self.between(self._offset(first), self._offset(last + 1)).split("\n")[:-1]

    def line_at(self, offset: int) -> int:
        return int(self._rows[:, _OFFSET].searchsorted(offset, "right"))

    def cited(self, first: int, last: int) -> tuple[int, int]:
        """The lines on disk that these come from."""
        rows = self._rows[min(first, last) - 1 : last]
        return int(rows[:, _FIRST].min()), int(rows[:, _LAST].max())

    def part_at(self, line: int) -> int:
        return int(self._rows[line - 1, _PART])

    def part_on_disk(self, line: int, start: str = "") -> int:
        """The part at a line on disk. Where several share that line, `start` is how its own line starts."""
        firsts = self._rows[:, _FIRST]
        own = (np.flatnonzero(firsts == firsts[firsts <= line].max(initial=0)) + 1).tolist()
        meant = (each for each in own if self.lines(each, each)[0].lstrip().startswith(start))
        return self.part_at(next(meant, own[0])) if own else 0

    def lines_of_parts(self, first: int, last: int) -> tuple[int, int] | None:
        parts = self._rows[:, _PART]
        found = np.flatnonzero((parts >= max(1, first)) & (parts <= last))
        return (int(found[0]) + 1, int(found[-1]) + 1) if len(found) else None

    def part_starts(self) -> list[int]:
        """The first line of each part but the first."""
        starts: list[int] = (np.flatnonzero(np.diff(self._rows[:, _PART])) + 2).tolist()
        return starts

    def cited_document(self) -> Document:
        """With the lines on disk."""

        def cited(section: Section) -> Section:
            line, end_line = self.cited(section.line, section.end_line)
            after = self.cited(section.line, section.body_line - 1)[1] + 1 if section.level else line
            return section._replace(line=line, body_line=after, end_line=end_line)

        return self.document._replace(sections=list(map(cited, self.document.sections)))

    def _offset(self, line: int) -> int:
        return int(self._rows[line - 1, _OFFSET]) if line <= self.line_count else self.size


def rendition_in(structure: bytes) -> Rendition | None:
    return Rendition(structure, 0, len(structure)) if structure.startswith(MARK) else None
