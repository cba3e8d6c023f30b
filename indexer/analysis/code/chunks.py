"""A source file as chunks for ranking, with its outline packed for the index."""

from collections.abc import Iterator

import numpy as np

from indexer.analysis.code.cutting import Piece, cut
from indexer.analysis.code.languages import is_plain_source, language_of
from indexer.analysis.code.packing import pack_outline
from indexer.analysis.code.symbols import symbols_of
from indexer.analysis.code.vocabulary import body_terms
from indexer.analysis.model import Analysis, Chunk, Definition, Outline
from indexer.text.terms import terms

BETWEEN, TYPE, FUNCTION, VALUE = range(4)
"""A chunk's tag."""

_TAGS = dict.fromkeys(("class", "enum", "interface", "module", "struct", "trait", "type"), TYPE) | {
    "function": FUNCTION,
    "method": FUNCTION,
}
_BODY_BYTES = 24 * 1024  # a longer chunk is a table or minified, and its beginning stands for it
_PATH_DEPTH = 3  # a file's name and its nearest folders


def is_code(path: str) -> bool:
    return language_of(path) is not None or is_plain_source(path)


def tag_of(kind: str) -> int:
    return _TAGS.get(kind, VALUE)


def analyse_code(path: str, text: bytes, *, parse: bool) -> Analysis:
    found = _outline(path, text) if parse and language_of(path) else None
    definitions = found.definitions if found else []
    chunks = list(_chunks(definitions, text))
    if chunks:
        # The path counts for the file as a whole, so one chunk carries it.
        chunks[0].fields[2].extend(path_terms(path))
    if found is None:
        return Analysis(chunks, set(), b"")
    return Analysis(chunks, symbols_of(found, text), pack_outline(found, text))


def path_terms(path: str) -> list[str]:
    *folders, name = path.split("/")[-_PATH_DEPTH:]
    return terms(" ".join([*folders, name.rpartition(".")[0] or name]))


def _chunks(definitions: list[Definition], text: bytes) -> Iterator[Chunk]:
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1
    starts = [0, 0, *ends.tolist(), *([] if text.endswith(b"\n") else [len(text)])]  # by line number
    for piece in cut(definitions, len(starts) - 2):
        own = b"".join([text[starts[first] : starts[last + 1]] for first, last in piece.lines])
        body = body_terms(own[:_BODY_BYTES])
        if body or piece.definition:
            yield _chunk(piece, starts, body)


def _chunk(piece: Piece, starts: list[int], body: list[str]) -> Chunk:
    first, last = piece.lines[0][0], piece.lines[-1][1]
    start, end = starts[first], starts[last + 1]
    if (definition := piece.definition) is None:
        return Chunk(first, last, start, end, "", BETWEEN, ([], [], [], body))
    *owners, name = definition.name.split(".")
    fields = terms(name), body_terms("".join(owners[-1:]).encode()), list[str](), body
    return Chunk(
        definition.line, definition.end_line, start, end, definition.name, tag_of(definition.kind), fields
    )


def _outline(path: str, text: bytes) -> Outline | None:
    from indexer.analysis.code.outline import Unparsable, outline

    try:
        return outline(path, text)
    except Unparsable:
        return None
