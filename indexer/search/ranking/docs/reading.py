"""Reading one document: finding a section by its heading, and cutting pages between blocks."""

from collections.abc import Callable

from indexer.analysis.documents.blocks import blocks
from indexer.analysis.documents.chunks import heading_paths
from indexer.analysis.model import Document, Section
from indexer.text.terms import folded, words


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
