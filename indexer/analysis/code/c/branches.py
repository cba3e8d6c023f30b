"""The branches of an #if follow one another as plain code, as far as their brackets allow."""

import re
from dataclasses import dataclass

from indexer.analysis.code.c.tokens import blank, read_tokens
from indexer.analysis.code.findings import Findings

# Dropping a branch reads the branches inside it again, which must not happen at every level.
_MAX_NESTING = 8
_INDENTED_LINE = re.compile(rb"\n[ \t][^\n]*+")


@dataclass
class _Conditional:
    """An #if whose #endif is yet to come."""

    start: int  # of the current branch
    depth: int  # of brackets, where that branch starts
    is_unbalanced: bool = False  # an earlier branch left a bracket open, or closed one


class Branches:
    """Where each branch of an #if opens the same bracket, only the first can stay."""

    def __init__(self, code: bytearray, found: Findings) -> None:
        self._code = code
        self._found = found
        self._open: list[_Conditional] = []
        self._counted = 0
        self._depth = 0

    def meet(self, word: bytes, offset: int) -> None:
        self._count_brackets(offset)
        if word.startswith(b"if"):
            self._open.append(_Conditional(offset, self._depth))
        elif self._open:
            self._end_branch(self._open[-1], offset)
            if word == b"endif":
                self._open.pop()

    def _count_brackets(self, offset: int) -> None:
        if self._open:
            piece = self._code[self._counted : offset]
            self._depth += piece.count(b"{") + piece.count(b"(") - piece.count(b"}") - piece.count(b")")
        self._counted = offset

    def _end_branch(self, conditional: _Conditional, end: int) -> None:
        if self._depth != conditional.depth:
            if conditional.is_unbalanced and len(self._open) <= _MAX_NESTING:
                self._drop(conditional.start, end)
                self._depth = conditional.depth
            conditional.is_unbalanced = True
        conditional.start, conditional.depth = end, self._depth

    def _drop(self, start: int, end: int) -> None:
        # A name before a bracket is a call on an indented line; at the margin it is a function's header.
        for line in _INDENTED_LINE.finditer(self._code, start, end):
            read_tokens(self._code, *line.span(), self._found)
        blank(self._code, start, end)
