"""A PDF's pages and a notebook's cells. A ranked section lies within one, and its label names it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from indexer.analysis.documents.rendition import Rendition
from indexer.analysis.model import Document, Section

_NAMED = re.compile(r"(?:^|[(>] ?)(page|cell)s? ?(\d{1,6})(?: ?[-–] ?(\d{1,6}))?\)?$", re.IGNORECASE)


class Part(NamedTuple):
    name: str
    first: int
    last: int


def part_in(heading: str) -> Part | None:
    """Of "Page 3", "cells 3-5" or "Set-up (page 3)"."""
    named = _NAMED.search(heading.strip())
    return named and Part(named[1].lower(), int(named[2]), int(named[3] or named[2]))


def with_part(label: str, name: str, number: int) -> str:
    """The title, which comes first in a label, stays as it is."""
    if not number:
        return label
    return f"{label} ({name} {number})" if "\n" in label else f"{label}\n{name.title()} {number}".lstrip()


def without_part(label: str) -> str:
    return (
        _NAMED.sub("", label).rstrip() if label.endswith(")") else re.sub(r"\n(?:Page|Cell) \d+$", "", label)
    )


def in_parts(rendition: Rendition) -> Document:
    """Its sections, cut where a part begins."""
    document, starts = rendition.document, rendition.part_starts()
    lines = rendition.lines(1, rendition.line_count) if starts else []
    return document._replace(
        sections=[piece for each in document.sections for piece in _cut(each, starts, lines)]
    )


def _cut(section: Section, starts: list[int], lines: list[str]) -> Iterator[Section]:
    for start in starts[bisect_right(starts, section.line) : bisect_right(starts, section.end_line)]:
        yield section._replace(end_line=start - 1 - (not lines[start - 2]))
        section = section._replace(line=start, body_line=start)
    yield section
