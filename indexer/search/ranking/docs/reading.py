"""Reading one document: finding a section by its heading, and cutting pages between blocks."""

from collections.abc import Callable

from indexer.analysis.documents.blocks import blocks
from indexer.analysis.documents.chunks import heading_paths, unpack_document
from indexer.analysis.documents.parts import part_in
from indexer.analysis.documents.refusals import REASONS, refusal_in
from indexer.analysis.documents.rendition import Rendition
from indexer.analysis.model import Document, Section
from indexer.errors import KartotekaError
from indexer.search.includes.expansion import expand
from indexer.store.snapshot import File, Readable, Snapshot
from indexer.text.formats import CONVERTED
from indexer.text.terms import folded, words

_FAILED = "Converting it failed, perhaps for lack of memory. It is tried again."


def why_unread(snapshot: Snapshot, file: File) -> str | None:
    if file.format not in CONVERTED or isinstance(snapshot.readable(file), Rendition):
        return None
    if cause := refusal_in(snapshot.structures("docs", [file])[0]):
        return REASONS[cause]
    return _FAILED if file.view.files.original(file.number) else None


def readable_of(snapshot: Snapshot, file: File) -> Readable:
    """Or an error that says why it could not be read."""
    if reason := why_unread(snapshot, file):
        raise KartotekaError("not_indexed", f"The document could not be read. {reason}")
    return snapshot.readable(file)


def document_of(snapshot: Snapshot, file: File) -> Document:
    """With the lines of `snapshot.readable(file)`."""
    if isinstance(readable := snapshot.readable(file), Rendition):
        return readable.document
    return unpack_document(snapshot.structures("docs", [file])[0])


def read_text(
    snapshot: Snapshot, file: File, section: str | None = None, cited: list[File] | None = None
) -> str | None:
    """A document as it is shown, or one of its sections, pages or cells. None if it has no such section.

    The files that it includes are added to `cited`.
    """
    readable = readable_of(snapshot, file)
    span: tuple[int, int] | None = 1, readable.line_count
    if section is not None:
        span = find_part(readable, section) or find_section(document_of(snapshot, file), section)
    if span is None:
        return None
    lines = readable.lines(*span)
    if isinstance(readable, Rendition) and readable.part_name and lines:
        for line in {span[0], *(each for each in readable.part_starts() if span[0] < each <= span[1])}:
            lines[line - span[0]] = (
                f"[{readable.part_name.title()} {readable.part_at(line)}]\n{lines[line - span[0]]}"
            )
    is_unended = section is None and isinstance(readable, File) and file.view.files.unended[file.number]
    text, _, included = expand(snapshot, file, "\n".join(lines))
    if cited is not None:
        cited += included
    return text + "\n" * bool(lines and not is_unended)


def find_part(readable: Readable, name: str) -> tuple[int, int] | None:
    """The first and last line of "page 3", "pages 3-5", "cell 7", "GET /pets" or an operationId."""
    if isinstance(readable, File):
        return None
    if (part := part_in(name)) and part.name == readable.part_name:
        return readable.lines_of_parts(part.first, part.last)
    at = readable.text().find(f"\noperationId: {name.strip()}\n".encode(errors="replace"))
    line, asked = readable.line_at(at + 1) if at >= 0 else 0, f"{name.strip()} — ".casefold()
    for each in readable.document.sections:
        if each.line <= line <= each.end_line or "".join(each.headings[-1:]).casefold().startswith(asked):
            return each.line, each.end_line
    return None


def find_section(document: Document, name: str) -> tuple[int, int] | None:
    """The first and last line of a section and its subsections.

    The name is a heading, its anchor, or headings joined with ">"; failing those, part of a heading.
    """
    path = [_plain(step) for step in name.split(">")]
    paths = dict(zip(document.sections, heading_paths(document), strict=True))
    tests: list[Callable[[Section], bool]] = [
        lambda section: section.headings[-1] == name.strip(),
        lambda section: _plain(section.headings[-1]) == _plain(name),
        lambda section: list(map(_plain, paths[section]))[-len(path) :] == path,
        lambda section: f" {_plain(name)}" in f" {_plain(section.headings[-1])}",
    ]
    sections = [section for section in document.sections if section.headings]
    for test in tests if _plain(name) else tests[:1]:
        for number, section in enumerate(sections):
            if test(section):
                return section.line, _last_line(sections[number:])
    return None


def _last_line(sections: list[Section]) -> int:
    first, last = sections[0], sections[0]
    for section in sections[1:]:
        if section.level <= first.level:
            break
        last = section
    return last.end_line


def _plain(heading: str) -> str:
    return " ".join(words(folded(heading)))


def page_end(path: str, text: str, room: int, size: Callable[[str], int]) -> int:
    """Where a page of this text ends: before a block if it can, else after a line, else where it must."""
    end = min(len(text), room)
    while (excess := size(text[:end]) - room) > 0 and end > 1:
        end -= max(1, min(excess, end // 2))
    if end == len(text):
        return end
    lines = text[:end].split("\n")
    starts = [first for first, _ in blocks(path, text[:end])]
    kept = starts[-1] - 1 if len(starts) > 1 else len(lines) - 1
    return sum(len(line) + 1 for line in lines[:kept]) or end
