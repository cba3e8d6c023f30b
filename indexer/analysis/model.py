"""What analysis finds in a file. Lines count from 1; offsets are bytes of the file's UTF-8 text."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, Literal, NamedTuple, TypeVar

T = TypeVar("T", bound=tuple[Any, ...])

SpanKind = Literal["comment", "string", "import"]


def named(kind: type[T], rows: Iterable[tuple[Any, ...]]) -> list[T]:
    """Plain tuples as named ones, without a Python call for each."""
    return list(map(tuple.__new__, repeat(kind), rows))


class Definition(NamedTuple):
    name: str  # qualified, joined with "." in every language: QuerySet.filter
    kind: str
    line: int  # of the name
    start_line: int  # of the first decorator or doc comment
    end_line: int
    name_offset: int  # of the last component of the name
    signature_start: int
    signature_end: int


class Span(NamedTuple):
    start: int
    end: int
    kind: SpanKind


class Outline(NamedTuple):
    """A source file. Each list is in file order, an outer definition before those inside it."""

    definitions: list[Definition]
    calls: list[int]  # where each called name starts
    spans: list[Span]  # never overlapping
    flaws: list[int]  # for each slice that was not parsed whole, the line where that begins


class Section(NamedTuple):
    """A heading and the text up to the next heading of any level."""

    headings: tuple[str, ...]  # from the outermost to its own; empty for text before the first
    level: int  # 1 is the outermost; 0 for text before the first heading
    line: int  # where its heading starts
    body_line: int  # the first line after its heading
    end_line: int  # its last line that is not blank


class Document(NamedTuple):
    title: str  # from front matter, else the first heading if that names the page, else empty
    sections: list[Section]


ChunkKind = Literal["docs", "code"]
CHUNK_KINDS: tuple[ChunkKind, ...] = ("docs", "code")

FIELDS = ("name", "context", "path", "body")
"""The ranking fields: a chunk's own name or heading, the names around it, its file's path, its text."""


class Chunk(NamedTuple):
    """The unit of ranking: a section, a definition, or the code between definitions."""

    line: int
    end_line: int
    start: int
    end: int
    label: str  # a qualified name, or headings joined with "\n"
    tag: int  # 0 to 255; its meaning belongs to the analysis that made the chunk
    fields: tuple[Sequence[str], ...]  # terms, in the order of FIELDS


class Analysis(NamedTuple):
    """All that the index keeps of one file's structure."""

    chunks: list[Chunk]
    symbols: set[str]  # the unqualified names that it defines
    structure: bytes  # its packed outline or sections; empty if it could not be parsed
    failed: bool = False  # whether parsing failed for a cause that may pass
    oversized: bool = False  # whether it is past one of `limits`, so that some of it is left out
    fingerprint: int = 0  # of the path and content that it was made from; 0 if it may not be reused
