"""A source file as chunks for ranking, with its outline packed for the index."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

import numpy as np

from indexer.analysis.code.cutting import Stretch, cut
from indexer.analysis.code.languages import is_template, language_of
from indexer.analysis.code.macros import Macros, names_of
from indexer.analysis.code.packing import pack_outline
from indexer.analysis.code.symbols import attribute_keys, keys_of, symbols_of
from indexer.analysis.code.vocabulary import body_terms
from indexer.analysis.limits import OversizedError, within_limits
from indexer.analysis.model import Analysis, Chunk, Definition
from indexer.analysis.prose import Prose
from indexer.text.terms import terms, word_terms

BETWEEN, TYPE, FUNCTION, VALUE = range(4)
"""A chunk's tag."""

_TAGS = dict.fromkeys(
    ("class", "enum", "interface", "module", "struct", "trait", "type", "table", "view", "resource"), TYPE
) | {
    "function": FUNCTION,
    "method": FUNCTION,
}
Starts = list[int] | dict[int, int]  # by line

_BODY_BYTES = 24 * 1024  # a longer chunk is a table or minified, and its beginning stands for it
_SCANNED_BYTES = 2**20
_PATH_DEPTH = 3  # a file's name and its nearest folders


def tag_of(kind: str) -> int:
    return _TAGS.get(kind, VALUE)


def analyse_code(path: str, text: bytes, *, parse: bool) -> Analysis:
    definitions, symbols, structure, oversized = list[Definition](), set[str](), b"", False
    if parse and (language := language_of(path, text)):
        from indexer.analysis.code.facts.packing import facts_of
        from indexer.analysis.code.outline import outline

        try:
            trees, macros = list[Any](), list[Macros]()
            found = outline(path, text, trees, macros)
            facts, keys = facts_of(language.name, path, text, trees.pop(), found) if trees else (b"", None)
            definitions, symbols = found.definitions, symbols_of(found, text, keys)
            symbols.update(*map(names_of, macros))
            if language.name == "terraform":
                symbols |= attribute_keys(text)
            structure = pack_outline(found, text, macros) + facts
        except OversizedError:
            oversized = True
    chunks, left_out = within_limits(_chunks(definitions, text))
    if chunks:
        chunks[0] = _with_path(chunks[0], path)
    return Analysis(chunks, symbols, structure, oversized=oversized or left_out)


def analyse_settings(path: str, text: bytes, *, parse: bool) -> Analysis:
    from indexer.analysis.code.outline import outline

    if not parse:
        return Analysis([], set(), b"")
    found = outline(path, text)
    return Analysis([], keys_of(found), pack_outline(found, text))


def _with_path(chunk: Chunk, path: str) -> Chunk:
    """The path counts for the file as a whole, so one chunk carries it. A template is named by its file."""
    name, owner, _, body = chunk.fields
    if is_template(path):
        name = [*name, *terms(path.rpartition("/")[2].partition(".")[0])]
    return chunk._replace(fields=(name, owner, _path_terms(path), body))


def _path_terms(path: str) -> list[str]:
    *folders, name = path.split("/")[-_PATH_DEPTH:]
    return terms(" ".join([*folders, name.rpartition(".")[0] or name]))


def _chunks(definitions: list[Definition], text: bytes) -> Iterator[Chunk]:
    stretches = cut(definitions, text.count(b"\n") + (not text.endswith(b"\n")))
    if len(text) <= _SCANNED_BYTES:
        ends = (np.frombuffer(text, np.uint8) == ord("\n")).nonzero()[0]
        starts: Starts = [0, 0, *(ends + 1).tolist(), len(text)]
    else:
        starts = _line_starts(text, {n for each in stretches for a, b in each.lines for n in (a, b + 1)})
    for stretch in stretches:
        own = b"".join(
            [text[starts[a] : min(starts[b + 1], starts[a] + _BODY_BYTES)] for a, b in stretch.lines]
        )
        body = body_terms(own[:_BODY_BYTES])
        if stretch.definition or body:
            yield _chunk(stretch, starts, body)


def _line_starts(text: bytes, lines: set[int]) -> dict[int, int]:
    """Of these lines alone: a table of all could be eight times the text. Past the last is the text's end."""
    wanted, starts, line = sorted(lines - {1}), dict.fromkeys(lines, len(text)) | {1: 0}, 2
    for offset in range(0, len(text), _SCANNED_BYTES):
        ends = (np.frombuffer(text, np.uint8)[offset : offset + _SCANNED_BYTES] == ord("\n")).nonzero()[0]
        own = wanted[bisect_left(wanted, line) : bisect_left(wanted, line + len(ends))]
        starts.update(zip(own, (ends[np.array(own, np.intp) - line] + offset + 1).tolist(), strict=True))
        line += len(ends)
    return starts


def _chunk(stretch: Stretch, starts: Starts, body: Prose) -> Chunk:
    first, last = stretch.lines[0][0], stretch.lines[-1][1]
    start, end = starts[first], starts[last + 1]
    if (definition := stretch.definition) is None:
        return Chunk(first, last, start, end, "", BETWEEN, ([], [], [], body))
    owners, _, name = definition.name.rpartition(".")
    own = list(word_terms(name)) if name.isascii() and name.isidentifier() else terms(name)
    fields = own, body_terms(owners.rpartition(".")[2].encode()) if owners else [], list[str](), body
    return Chunk(
        definition.line, definition.end_line, start, end, definition.name, tag_of(definition.kind), fields
    )
