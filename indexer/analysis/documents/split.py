"""A document as its sections."""

from indexer.analysis.documents import asciidoc, markdown, plain, rst
from indexer.analysis.documents.headings import Heading, Structure
from indexer.analysis.model import Document, Section
from indexer.text.formats import format_of


def split_document(path: str, text: str) -> Document:
    """Split a text with LF line ends at its headings. An unknown kind of file is read as plain text."""
    lines = text.split("\n")
    return sections_of(lines, structure_of(path, lines))


def sections_of(lines: list[str], structure: Structure) -> Document:
    headings, start, title = structure
    preamble = _preamble(lines, start, headings)
    return Document(title or _title(headings, bool(preamble)), preamble + _sections(lines, headings))


def _title(headings: list[Heading], has_preamble: bool) -> str:
    """The first heading names the page if all others are under it, or if it opens the page at level 1."""
    first, *others = [heading for heading in headings if heading.text] or [Heading(1, "", 0, 0)]
    encloses = all(other.level > first.level for other in others)
    return first.text if encloses or (first.level == 1 and not has_preamble) else ""


def structure_of(path: str, lines: list[str]) -> Structure:
    kind = format_of(path) or "text"
    if kind == "text":
        kind = plain.markup_of(lines)
    if kind in ("markdown", "mdx"):
        return markdown.read(lines, mdx=kind == "mdx")
    return {"rst": rst.read, "asciidoc": asciidoc.read, "text": plain.read}[kind](lines)


def _preamble(lines: list[str], start: int, headings: list[Heading]) -> list[Section]:
    stop = headings[0].start if headings else len(lines)
    first = next((index for index in range(start, stop) if lines[index].strip()), None)
    return [] if first is None else [Section((), 0, first + 1, first + 1, _end_line(lines, first, stop))]


def _sections(lines: list[str], headings: list[Heading]) -> list[Section]:
    sections = []
    path: list[Heading] = []
    stops = [heading.start for heading in headings[1:]] + [len(lines)]
    for heading, stop in zip(headings, stops, strict=False):
        while path and path[-1].level >= heading.level:
            path.pop()
        path.append(heading)
        names = tuple(outer.text for outer in path)
        end_line = _end_line(lines, heading.start, stop)
        sections.append(Section(names, heading.level, heading.start + 1, heading.end + 1, end_line))
    return sections


def _end_line(lines: list[str], start: int, stop: int) -> int:
    while stop > start + 1 and not lines[stop - 1].strip():
        stop -= 1
    return stop
