"""Stretches of documents for an answer: a whole section, or as many of its whole blocks as fit."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from indexer.analysis.documents.blocks import blocks
from indexer.analysis.documents.chunks import INSIDE_BLOCK
from indexer.deadline import Deadline
from indexer.search.includes.expansion import expand
from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.excerpts import excerpt
from indexer.store.corpus import StoredChunk
from indexer.store.snapshot import File, Snapshot
from indexer.text.terms import terms

LOST_CHARS = 160
LEAST_PROSE = 60  # a shorter scrap of a paragraph says nothing

_CODE_OR_TABLE = re.compile(r"```|~~~|<table|<pre|\|.*\||^(?: {4}|\t|\+[-=]|==+ +=|----|\.\.\.\.)|::$", re.M)
_LINK_TARGETS = re.compile(r"(?:\[[^\]\n]+\]: *+\S++\s*+)+")  # a reader of the page does not see them


class Extract(NamedTuple):
    file: File
    headings: tuple[str, ...]  # from the page's title to its own
    line: int
    end_line: int
    text: str  # without its heading
    whole: bool = True
    lost: str = ""  # the line that matches best, if it is in a code block or table that did not fit
    numbers: Sequence[int] = ()  # for each line of the text, its number in the readable text
    included: Sequence[File] = ()


class _LineBlock(NamedTuple):
    first: int  # indexes of lines
    end: int
    text: str


def section_extract(table: PageTable, passages: range) -> Extract:
    """Consecutive passages of one section."""
    first, last = table.corpus.chunk(passages[0]), table.corpus.chunk(passages[-1])
    text = first.readable.between(first.start, last.end).removesuffix("\n")
    headings, end = tuple(first.label.split("\n") if first.label else ()), lines_of(last).stop
    return Extract(
        first.file, headings, first.line, last.end_line, text, numbers=range(end - text.count("\n") - 1, end)
    )


def with_includes(snapshot: Snapshot, extract: Extract, room: int) -> Extract:
    """It gains at most `room` characters."""
    text, origins, files = expand(snapshot, extract.file, extract.text, room)
    return (
        extract._replace(text=text, numbers=[extract.numbers[n] for n in origins], included=files)
        if files
        else extract
    )


def lines_of(chunk: StoredChunk) -> range:
    """Its lines in the readable text."""
    if not (rendition := chunk.rendition):
        return range(chunk.line, chunk.end_line + 1)
    return range(rendition.line_at(chunk.start), rendition.line_at(chunk.end - 1) + 1)


def bytes_of(table: PageTable, passages: range) -> int:
    return table.corpus.chunk(passages[-1]).end - table.corpus.chunk(passages[0]).start


def around(table: PageTable, passage: int, reach: int) -> range:
    """The passages of its section within `reach` bytes of one, widened to whole blocks."""
    section = table.section(passage)
    first, end = passage, passage + 1
    while first > section.start and (
        table.tags[first] & INSIDE_BLOCK or bytes_of(table, range(first, passage + 1)) < reach
    ):
        first -= 1
    while end < section.stop and (
        table.tags[end] & INSIDE_BLOCK or bytes_of(table, range(passage, end)) < reach
    ):
        end += 1
    return range(first, end)


def shortened(
    extract: Extract, focus: range, weights: Mapping[str, float], room: int, size: Callable[[str], int]
) -> Extract:
    """The best block among the lines in `focus`, and its neighbours while they fit.

    A code block or table is there whole, or a note of its lines stands in its place. Only prose is ever cut.
    """
    lines = extract.text.split("\n")
    numbers = extract.numbers
    found = [
        _LineBlock(a - 1, b, "\n".join(lines[a - 1 : b])) for a, b in blocks(extract.file.path, extract.text)
    ]
    near = [
        n
        for n, block in enumerate(found)
        if numbers[block.first] < focus.stop and numbers[block.end - 1] >= focus.start
    ]
    if not near:
        return extract._replace(text="", whole=False)
    best = max(near, key=lambda n: _weight(found[n].text, weights)) if len(near) > 1 else near[0]
    fitted = _fitted(found[best], weights, room, size)
    texts = {best: fitted or _note(extract, found[best], room, size)}
    lost = "" if fitted else _best_line(extract, lines, focus, weights)
    room -= size(texts[best])
    first, end = best, best + 1
    open_sides = [1, -1]
    while open_sides:
        side = open_sides.pop(0)
        next_one = end if side > 0 else first - 1
        if 0 <= next_one < len(found) and not _LINK_TARGETS.fullmatch(found[next_one].text):
            cost = size(found[next_one].text + _gap(found, end if side > 0 else first))
            if cost <= room:
                room, texts[next_one] = room - cost, found[next_one].text
                first, end = min(first, next_one), max(end, next_one + 1)
                open_sides.append(side)
    text = texts[first] + "".join(_gap(found, n) + texts[n] for n in range(first + 1, end))
    line, end_line = _cited(extract, found[first].first, found[end - 1].end)
    line = line if first else extract.line
    return extract._replace(line=line, end_line=end_line, text=text, whole=False, lost=lost, numbers=())


def _cited(extract: Extract, first: int, end: int) -> tuple[int, int]:
    """The lines on disk of a range of the extract's own."""
    return (extract.file.rendition or extract.file).cited(extract.numbers[first], extract.numbers[end - 1])


def _gap(found: list[_LineBlock], number: int) -> str:
    return "\n" * (1 + found[number].first - found[number - 1].end)


def _weight(text: str, weights: Mapping[str, float]) -> float:
    Deadline.current().check()
    return sum(weights[term] for term in sorted(weights.keys() & terms(text))) if weights else 0


def _fitted(block: _LineBlock, weights: Mapping[str, float], room: int, size: Callable[[str], int]) -> str:
    if size(block.text) <= room:
        return block.text
    chars = 0 if _CODE_OR_TABLE.search(block.text) else room
    while chars >= LEAST_PROSE:
        if (excess := size(text := excerpt(weights, block.text, chars)) - room) <= 0:
            return text
        chars -= min(excess, chars // 2)
    return ""


def _note(extract: Extract, block: _LineBlock, room: int, size: Callable[[str], int]) -> str:
    line, end_line = _cited(extract, block.first, block.end)
    note = f"[Lines {line}-{end_line} do not fit: {len(block.text):,} characters.]"
    return note if size(note) <= room else ""


def _best_line(extract: Extract, lines: list[str], focus: range, weights: Mapping[str, float]) -> str:
    near = (index for index, number in enumerate(extract.numbers) if number in focus)
    best = max(near, key=lambda index: _weight(lines[index], weights))
    return f"{_cited(extract, best, best + 1)[0]}: {excerpt(weights, lines[best], LOST_CHARS)}"
