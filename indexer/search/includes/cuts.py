"""The lines of a file that an include's options choose. None of them, if a marker or a name is not there."""

import re
import textwrap
from collections.abc import Callable, Mapping

from indexer.analysis.documents.blocks import blocks
from indexer.analysis.documents.chunks import unpack_document
from indexer.search.symbols.outlines import outline_of
from indexer.store.snapshot import File, Snapshot
from indexer.text.front_matter import end_of
from indexer.text.terms import folded, words

Lines = list[tuple[int, str]]  # each with its number

_RANGE = re.compile(r"(-?\d{1,9})?\.\.(-?\d{1,9})?|(\d{1,9})?(-)?(\d{1,9})?")
_SNIPPET_MARK = re.compile(r"(?<![;-])-+8<-+\s+\[\s*(start|end)\s*:\s*([\w-]+)\s*\]")
_NUMBER = re.compile(r"-?\d{1,9}")
_MOST_RANGES = 50


def chosen_lines(snapshot: Snapshot, file: File, options: Mapping[str, str]) -> Lines:
    """The options apply in the order in which Sphinx applies them."""
    lines = list(enumerate(file.lines(1, file.line_count), 1))
    if file.format in ("markdown", "mdx") and not any(options.values()):
        lines = lines[end_of([text for _, text in lines]) :]
    if name := options.get("pyobject"):
        lines = _definition(snapshot, file, name, lines)
    if heading := options.get("heading"):
        lines = _section(snapshot, file, heading, lines)
    lines = lines[_integer(options.get("start-line")) : _integer(options.get("end-line"))]
    for option, cut in _CUTS.items():
        if value := options.get(option):
            lines = cut(lines, value)
    lines = [line for line in lines if not ("8<" in line[1] and _SNIPPET_MARK.search(line[1]))]
    return _dedented(lines, _integer(options["dedent"])) if "dedent" in options else lines


def _integer(text: str | None) -> int | None:
    return int(text) if text and _NUMBER.fullmatch(text) else None


def _first(lines: Lines, test: Callable[[str], object]) -> int | None:
    return next((index for index, (_, text) in enumerate(lines) if test(text)), None)


def _from(offset: int) -> Callable[[Lines, str], Lines]:
    def cut(lines: Lines, marker: str) -> Lines:
        index = _first(lines, lambda text: marker in text)
        return [] if index is None else lines[index + offset :]

    return cut


def _until(offset: int) -> Callable[[Lines, str], Lines]:
    def cut(lines: Lines, marker: str) -> Lines:
        skipped = 1 - offset  # Sphinx looks for `end-before` from the second line on
        index = _first(lines[skipped:], lambda text: marker in text)
        return [] if index is None else lines[: skipped + index + offset]

    return cut


def _after_text(lines: Lines, marker: str) -> Lines:
    rest = _from(0)(lines, marker)
    return [(number, text.partition(marker)[2]) for number, text in rest[:1]] + rest[1:]


def _before_text(lines: Lines, marker: str) -> Lines:
    rest = _until(1)(lines, marker)
    return rest[:-1] + [(number, text.partition(marker)[0]) for number, text in rest[-1:]]


def _ranges(lines: Lines, written: str) -> Lines:
    """`1,3,5-10,20-`, counted from 1. With `..` a number may be negative, and counts from the end."""
    chosen: Lines = []
    for each in written.replace(" ", "").split(",")[:_MOST_RANGES]:
        if each and (match := _RANGE.fullmatch(each)):
            first, last = (
                match.group(1, 2) if ".." in each else (match[3], match[5] if match[4] else match[3])
            )
            start = int(first or 1)
            chosen += lines[start - (start > 0) : _integer(last)]
    return chosen


def _snippet(lines: Lines, name: str) -> Lines:
    def mark(side: str) -> int | None:
        return _first(lines, lambda text: (side, name) in _SNIPPET_MARK.findall(text))

    return [] if (start := mark("start")) is None else lines[start + 1 : mark("end")]


def _block(lines: Lines, id: str) -> Lines:
    """The paragraph or item that ends with `^id`. On a line of its own, the id is that of the block above."""
    index = _first(lines, lambda text: text.rstrip().endswith(f"^{id}"))
    if index is None:
        return []
    own = [*lines[:index], (lines[index][0], lines[index][1].rstrip().removesuffix(f"^{id}").rstrip())]
    found = blocks("", "\n".join(text for _, text in own))
    first, last = found.pop() if found else (1, 0)
    is_alone = not own[-1][1].strip()
    while is_alone and found and _is_item(own[first - 1][1]) and _is_item(own[found[-1][0] - 1][1]):
        first = found.pop()[0]
    return own[first - 1 : last]


def _is_item(text: str) -> bool:
    return text.lstrip("0123456789")[:2] in ("- ", "* ", "+ ", ". ")


_CUTS: dict[str, Callable[[Lines, str], Lines]] = {
    "start-at": _from(0),
    "start-after": _from(1),
    "after-text": _after_text,
    "end-at": _until(1),
    "end-before": _until(0),
    "before-text": _before_text,
    "lines": _ranges,
    "snippet": _snippet,
    "block": _block,
}


def _definition(snapshot: Snapshot, file: File, name: str, lines: Lines) -> Lines:
    named = outline_of(snapshot, file).named(name.rpartition(".")[2])
    return next((lines[each.start_line - 1 : each.end_line] for each in named if each.name == name), [])


def _section(snapshot: Snapshot, file: File, anchor: str, lines: Lines) -> Lines:
    """With its subsections. `Outer#Inner` names a heading below another."""
    *outer, own = (words(folded(step)) for step in anchor.split("#"))
    sections = unpack_document(snapshot.structures("docs", [file])[0]).sections
    for number, section in enumerate(sections):
        *above, heading = [words(folded(each)) for each in section.headings] or [[]]
        if section.level and heading == own and all(step in above for step in outer):
            after = (each.line - 1 for each in sections[number + 1 :] if each.level <= section.level)
            return lines[section.line - 1 : next(after, None)]
    return []


def _dedented(lines: Lines, columns: int | None) -> Lines:
    if columns is not None:
        return [(number, text[max(0, columns) :]) for number, text in lines]
    texts = textwrap.dedent("\n".join(text for _, text in lines)).split("\n")
    return [(number, text) for (number, _), text in zip(lines, texts, strict=False)]
