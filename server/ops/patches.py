"""Withholding the lines of secret files from the patches that git prints.

Git is left to choose commits and files as it always does. Every hunk follows a `---` and a `+++` line
that name its file, and every line of a hunk starts with a mark; the first line without one ends it.
"""

import re
from collections.abc import Callable, Iterator
from io import BufferedReader

WITHHELD = b"[the lines are withheld: a secret, Kartoteka's own file, or one outside the root]\n"

_LONGEST_PIECE = 2**16
# With --graph, each line of one patch starts with a drawing of the same width.
_HEADER = re.compile(rb'([|/\\_ ]*)(?:---|\+\+\+) ("?)[ab]/(.*?)\2\t?\n')
_START = re.compile(rb"[|/\\_ ]*diff --(git|cc|combined) ")
_ESCAPE = re.compile(rb"\\(?:([0-3][0-7]{2})|(.))")
_LETTERS = {b"t": b"\t", b"n": b"\n", b"r": b"\r"}
_MARKS = (b" ", b"+", b"-", b"@", b"\\")


def without_secrets(stream: BufferedReader, hides: Callable[[str], bool], root: str) -> Iterator[bytes]:
    """`root` is the root's path in the repository, with a final slash unless it is empty."""
    base = ""  # what the names in this patch start with
    margin = None  # the drawing's width, from a hidden file's header to the end of its hunks
    withholding = False
    for line, rest in _lines(stream):
        if margin is not None and (not line.startswith(_MARKS, margin) or b"*" in line[:margin]):
            margin, withholding = None, False
        if margin is None:
            if start := _START.match(line):
                # The patch of a merge ignores --relative.
                base = "" if start[1] == b"git" else root
            elif header := _HEADER.fullmatch(line):
                path = _path(header)
                margin = len(header[1]) if not path.startswith(base) or hides(path[len(base) :]) else None
        elif not withholding and line.startswith(b"@", margin):
            withholding = True
            yield line[:margin] + WITHHELD
        if not withholding:
            yield line
            yield from rest


def _path(header: re.Match[bytes]) -> str:
    name = _ESCAPE.sub(_unescaped, header[3]) if header[2] else header[3]
    return name.decode(errors="surrogateescape")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)]) if escape[1] else _LETTERS.get(escape[2], escape[2])


def _lines(stream: BufferedReader) -> Iterator[tuple[bytes, Iterator[bytes]]]:
    """Each line's start and its further pieces, so that no line is ever held whole."""
    while line := stream.readline(_LONGEST_PIECE):
        rest = _rest_of_line(stream, line)
        yield line, rest
        for _ in rest:
            pass


def _rest_of_line(stream: BufferedReader, piece: bytes) -> Iterator[bytes]:
    while not piece.endswith(b"\n") and (piece := stream.readline(_LONGEST_PIECE)):
        yield piece
