"""A notebook as Python of the same length, so that each name lies where it does in the JSON on disk."""

import re
from collections.abc import Iterator

from indexer.analysis.code import mending
from indexer.analysis.code.findings import Findings
from indexer.analysis.code.slices import ONLY_LINE_ENDS
from indexer.analysis.documents.conversion.cells import Cell, read_notebook
from indexer.analysis.documents.refusals import RefusedError
from indexer.analysis.limits import PARSED_BYTES

# The line ends of the code are not those on disk, which are the ones that count. The parser alone gets them.
_LINE_END, _JOINT = b"\x1e", b"\x1f"
_JOINED = re.compile(_JOINT + rb"\s*")
_MARGIN = b"\f"  # it sets the indentation back to none
_ESCAPE = re.compile(rb'(?:\\")+|\\\\\\["n]|\\u[0-9a-fA-F]{4}|\\.')
_CHARACTERS = {
    rb"\n": b" " + _LINE_END,
    rb"\t": b"\t ",
    rb"\r": b"  ",
    rb"\\": rb"\\",
    rb"\\\n": _JOINT + b"   ",
}
_MAGIC = re.compile(rb"(\s*)(?:[%!?]\S.*|[\w.]+\?+\s*|[\w, ]+=\s*[%!].*)")
_CELLS_OF_PYTHON = ("%%time", "%%capture", "%%prun")


def code_of(text: bytes) -> tuple[bytes, bool]:
    """All else is blank. And whether it is Python."""
    code = bytearray(text.translate(ONLY_LINE_ENDS))
    try:
        notebook = read_notebook(written := text.decode()) if len(text) <= PARSED_BYTES else None
    except (RefusedError, RecursionError):
        notebook = None
    for cell in _in_bytes(written, list(filter(_is_code, notebook.cells))) if notebook else ():
        for start, end in cell:
            code[start:end] = _unescaped(text[start:end])
        if cell:
            code[cell[-1][1] - 1] = _LINE_END[0]
    return bytes(code), notebook is not None and notebook.language.startswith("python")


def read(text: bytes, found: Findings) -> bytes:
    code = _JOINED.sub(lambda joint: b" " * len(joint[0]), text).replace(_LINE_END, b"\n")
    return mending.python(code, found)


def _is_code(cell: Cell) -> bool:
    """Not a cell such as `%%sql`."""
    first = cell.lines[0][0] if cell.lines else ""
    return cell.kind == "code" and (not first.startswith("%%") or first.startswith(_CELLS_OF_PYTHON))


def _in_bytes(text: str, cells: list[Cell]) -> Iterator[list[tuple[int, int]]]:
    done = offset = 0
    for cell in cells:
        spans = []
        for start, end in cell.strings:
            first = offset + len(text[done:start].encode())
            done, offset = end, first + len(text[start:end].encode())
            spans.append((first, offset))
        yield spans


def _unescaped(string: bytes) -> bytes:
    """Of a JSON string with its quotes."""
    lines = _ESCAPE.sub(_character, string[1:-1]).split(_LINE_END)
    return _MARGIN + _LINE_END.join(map(_without_magic, lines)) + b" "


def _without_magic(line: bytes) -> bytes:
    """It may be all that a block has, so a statement takes its place."""
    magic = _MAGIC.fullmatch(line)
    return (magic[1] + b"0").ljust(len(line)) if magic and not line.lstrip().startswith(b"!=") else line


def _character(escape: re.Match[bytes]) -> bytes:
    written = escape[0]
    if written.startswith(rb"\""):
        return (b'"' * (len(written) // 2)).ljust(len(written))
    return _CHARACTERS.get(written, b"_" * len(written))
