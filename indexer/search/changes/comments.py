"""A file's lines without their comments and docstrings, to tell a change that cannot affect a caller."""

import re
from collections.abc import Iterator

from indexer.analysis.code import packing
from indexer.search.symbols.outlines import FileOutline
from indexer.store.snapshot import File

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_TO_DOCSTRING = re.compile(rb"\s*:?\s*")
_TO_FIRST_STATEMENT = re.compile(rb"(?:\s|#.*)*+")
_DIRECTIVES = (b"//go:", b"//export ")


def code_lines(outline: FileOutline, packed: bytes) -> list[bytes]:
    text = outline.file.text()
    code, docstrings = bytearray(text), set(_docstring_starts(outline, text))
    for start, end, kind in _spans(packed):
        is_comment = kind == "comment" and not text.startswith(_DIRECTIVES, start)
        if is_comment or (start in docstrings and kind == "string"):
            code[start:end] = text[start:end].translate(_BLANKS)
    return [line.rstrip() for line in bytes(code).split(b"\n")]


def import_lines(outline: FileOutline, packed: bytes) -> Iterator[int]:
    for start, end, kind in _spans(packed):
        if kind == "import":
            yield from range(outline.file.line_at(start), outline.file.line_at(end - 1) + 1)


def is_python(file: File) -> bool:
    return file.path.endswith((".py", ".pyi"))


def _spans(packed: bytes) -> Iterator[tuple[int, int, str]]:
    for number in range(packing.page_count(packed)):
        for start, length, kind in packing.unpack_page(packing.page_of(packed, number))[3].T.tolist():
            yield start, start + length, packing.SPAN_KINDS[kind]


def _docstring_starts(outline: FileOutline, text: bytes) -> Iterator[int]:
    if not is_python(outline.file):
        return
    if gap := _TO_FIRST_STATEMENT.match(text):
        yield gap.end()
    for each in outline.definitions():
        if each.kind in ("class", "function", "method") and (
            gap := _TO_DOCSTRING.match(text, each.signature_end)
        ):
            yield gap.end()
