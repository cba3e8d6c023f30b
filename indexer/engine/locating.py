"""In one file: from a name to its lines, and from a line to the name of what holds it."""

import re
from itertools import islice
from typing import NamedTuple

from indexer.analysis.code.chunks import FUNCTION, VALUE, tag_of
from indexer.analysis.documents.chunks import unpack_document
from indexer.analysis.model import Section
from indexer.engine.citations import SEPARATOR
from indexer.errors import KartotekaError
from indexer.search.ranking.docs.reading import find_part
from indexer.search.ranking.spelling import nearest
from indexer.search.symbols.outlines import FileOutline, outline_of
from indexer.search.symbols.symbol import Symbol
from indexer.store.snapshot import File, Snapshot
from indexer.text.formats import CONVERTED

_MOST_NAMED = 4
_NAME_CHARS = 60
_MOST_COMPARED = 2000
# A call copied from code: save(force=True). Backticks stay, as they are part of a Kotlin name.
_COPIED = re.compile(r"([\w.:#]+)(?<!operator)\(.+\)")


class Enclosure(NamedTuple):
    """A definition, or a section without its subsections."""

    name: str
    line: int
    start_line: int
    end_line: int
    is_function: bool = False


def symbol_of(text: str) -> Symbol:
    copied = _COPIED.fullmatch(text.strip())
    return Symbol.parse(copied[1] if copied else text)


def headings_of(snapshot: Snapshot, file: File) -> list[Section]:
    """A document's sections, each extended over its subsections."""
    sections = _sections(snapshot, file)
    open_: list[int] = []
    for number, section in enumerate(sections):
        open_ = [*(outer for outer in open_ if sections[outer].level < section.level), number]
        for outer in open_:
            sections[outer] = sections[outer]._replace(end_line=section.end_line)
    return sections


def _sections(snapshot: Snapshot, file: File) -> list[Section]:
    packed = snapshot.structures("docs", [file])[0]
    return [section for section in unpack_document(packed).sections if section.level] if packed else []


class Enclosures:
    """Those of one file."""

    def __init__(self, snapshot: Snapshot, file: File, *, converted: bool = False) -> None:
        """Exact search waits for no conversion, so a converted document has them only on request."""
        self.file = file
        self._outline = None if file.format and not also_code(file) else outline_of(snapshot, file)
        has_sections = self._outline is None and (converted or file.format not in CONVERTED)
        self._sections = _sections(snapshot, file) if has_sections else []

    def around(self, line: int) -> Enclosure | None:
        """The innermost that holds a line."""
        file = self.file
        if not self._outline or line > file.line_count:
            around = (each for each in self._sections if each.line <= line <= each.end_line)
            return next((Enclosure(s.headings[-1], s.line, s.line, s.end_line) for s in around), None)
        line_end = file.view.files.line_offset(file.number, line + 1) - file.offset - 1
        if not (found := self._outline.around(line_end, line)):
            return None
        is_function = tag_of(found.kind) == FUNCTION
        return Enclosure(found.name, found.line, found.start_line, found.end_line, is_function)


def lines_of_symbol(snapshot: Snapshot, file: File, text: str) -> tuple[int, int, list[str]]:
    """The definition's lines, with its decorators and doc comment, and the name's other definitions."""
    if file.format and (lines := lines_of_section(snapshot, file, text)):
        return *lines, []
    if file.format and not also_code(file):
        headings = (each.headings[-1] for each in _sections(snapshot, file)[:_MOST_COMPARED])
        raise _unknown(file, text, nearest(text, headings))
    if not (outline := outline_of(snapshot, file)):
        raise KartotekaError(
            "not_found",
            f"{file.path} has no symbols: its language has no grammar here, or it could not be parsed. "
            "Find the line with search_project_files and pass start_line.",
        )
    symbol = symbol_of(text)
    named = list(islice(outline.named(symbol.name), _MOST_COMPARED))
    found = [each for each in named if symbol.names(each.name)] or [
        each for each in named if symbol.names_in(file.path, each.name)
    ]
    if not found:
        raise _unknown(file, text, [each.name for each in named] or _near(outline, symbol.name), outline.flaw)
    chosen = min(found, key=lambda each: (each.name != str(symbol), tag_of(each.kind) == VALUE))
    last = chosen
    # Overloads, a property with its setter and a table with its subtables are read as one.
    for following in outline.definitions(chosen.end_line + 1):
        if following.line <= last.end_line and following.name != chosen.name:
            continue
        is_subtable = chosen.kind == "key" and following.name.startswith(f"{chosen.name}.")
        if following.name != chosen.name and not is_subtable:
            break
        last = following
    others = [
        f"{_short(each.name)} (line {each.line})"
        for each in found
        if not chosen.line <= each.line <= last.line
    ]
    return chosen.start_line, last.end_line, _first_few(others)


def also_code(file: File) -> bool:
    """Beside their headings, a notebook has definitions and an API's description has keys."""
    return file.format in ("notebook", "openapi")


def lines_of_section(snapshot: Snapshot, file: File, text: str) -> tuple[int, int] | None:
    sections = headings_of(snapshot, file)
    asked = text.lstrip("#").strip().casefold()
    for section in sections:
        # get_doc_context names a section by the trail of its headings.
        trails = (SEPARATOR.join(section.headings[first:]) for first in range(len(section.headings)))
        if asked in map(str.casefold, trails):
            return section.line, section.end_line
    readable = snapshot.readable(file)
    part = find_part(readable, text)
    return part and readable.cited(*part)


def _near(outline: FileOutline, name: str) -> list[str]:
    definitions = islice(outline.definitions(), _MOST_COMPARED)
    return nearest(name, (definition.name.rpartition(".")[2] for definition in definitions))


def _unknown(file: File, text: str, near: list[str], flaw: int = 0) -> KartotekaError:
    guess = f" Nearest: {', '.join(_first_few(list(map(_short, near))))}." if near else ""
    guess += f" Line {flaw} could not be parsed, so it may have been missed." * bool(flaw)
    return KartotekaError(
        "not_found",
        f"{file.path} does not define {text!r}.{guess} get_file_outline lists what it defines; "
        "find_symbol_usages looks in every file.",
    )


def _short(name: str) -> str:
    return name if len(name) <= _NAME_CHARS else "…" + name[-_NAME_CHARS:]


def _first_few(items: list[str]) -> list[str]:
    return items[:_MOST_NAMED] + ["and more"] * (len(items) > _MOST_NAMED)
