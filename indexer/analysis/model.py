"""What analysis finds in a file. Lines count from 1; offsets are bytes of the file's UTF-8 text."""

from typing import Literal, NamedTuple

SpanKind = Literal["comment", "string", "import"]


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


class Section(NamedTuple):
    """A heading and the text up to the next heading of any level."""

    headings: tuple[str, ...]  # from the outermost to its own; empty for text before the first
    level: int  # 1 is the outermost; 0 for text before the first heading
    line: int  # where its heading starts
    body_line: int  # the first line after its heading
    end_line: int  # its last line that is not blank


class Document(NamedTuple):
    title: str  # from front matter, else the first heading, else empty
    sections: list[Section]
