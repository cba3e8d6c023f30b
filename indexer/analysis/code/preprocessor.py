"""Takes C's directives out of a file before it is parsed.

The grammars accept a directive only between whole statements, and lose their way at a comment inside a
macro. So macros and includes are read here, and every directive is overwritten with spaces: offsets stay
as they are, and the branches of an #if follow one another as plain code. Comments and
literals are read and emptied too, since a # or a bracket inside them means nothing.
"""

import re
from dataclasses import dataclass

from indexer.analysis.code.findings import Candidate, Findings

_BLOCK_COMMENT = rb"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_LINE_COMMENT = rb"//(?:[^\n\\]++|\\.)*+"
_STRING = rb'"(?:[^"\\\n]++|\\.)*+"?'
_CHARACTER = rb"'(?:[^'\\\n]|\\.\w{0,8})'"
_RAW_STRING = rb'"(?<=R")(?P<fence>\w{0,16})\(.*?(?:\)(?P=fence)"|\Z)'
_REST_OF_LINE = rb"""(?:[^\n\\/"']++|\\.|%b|%b|%b|%b|[/'])*+""" % (
    _BLOCK_COMMENT,
    _LINE_COMMENT,
    _STRING,
    _CHARACTER,
)
_DIRECTIVE = rb"#[ \t]*+(?:define[ \t]++(?P<macro>[\w$]++)|(?P<word>\w*+))" + _REST_OF_LINE
_LEXEME = re.compile(
    b"|".join([_DIRECTIVE, _BLOCK_COMMENT, _LINE_COMMENT, _RAW_STRING, _STRING, _CHARACTER]), re.DOTALL
)
_MACRO_LEXEME = re.compile(
    rb"(?P<comment>%b|%b)|(?P<string>%b|%b)|(?<![\w#])(?P<call>[A-Za-z_]\w*+)(?=\()"
    % (_BLOCK_COMMENT, _LINE_COMMENT, _STRING, _CHARACTER),
    re.DOTALL,
)
_HAS_LEXEME = re.compile(rb"""[/"'(]""")
# Dropping a branch reads the branches inside it again, which must not happen at every level.
_MAX_NESTING = 8
_INDENTED_LINE = re.compile(rb"\n[ \t][^\n]*+")
_NOT_CALLS = frozenset(
    b"if for while switch return sizeof defined typeof __typeof__ __attribute__ asm __asm__ volatile "
    b"__volatile__ void int".split()
)


@dataclass
class _Conditional:
    """An #if whose #endif is yet to come."""

    start: int  # of the current branch
    depth: int  # of brackets, where that branch starts
    is_unbalanced: bool = False  # an earlier branch left a bracket open, or closed one


class _Branches:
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


def blank(code: bytearray, start: int, end: int) -> None:
    code[start:end] = b" " * (end - start)


def simplify(text: bytes, found: Findings) -> bytearray:
    """Adds the directives, comments and literals to `found`, and returns the text emptied of them."""
    code = bytearray(text)
    branches = _Branches(code, found)
    for match in _LEXEME.finditer(text):
        start, end = span = match.span()
        blank(code, start, end)
        first = text[start : start + 1]
        if first == b"/":
            found.comments.append(span)
        elif first == b"#":
            _read_directive(match, branches, found)
        else:
            found.strings.append(span)
            _leave_literal(code, match, first)
    return code


def _leave_literal(code: bytearray, match: re.Match[bytes], quote: bytes) -> None:
    start, end = match.span()
    # The quote of a raw string moves onto its R, which makes it an ordinary one.
    code[start if match["fence"] is None else start - 1] = code[end - 1] = quote[0]


def _read_directive(match: re.Match[bytes], branches: _Branches, found: Findings) -> None:
    start, end = match.span()
    macro, word = match.group("macro", "word")
    if macro:
        offset = match.start("macro")
        found.candidates[offset] = Candidate(start, end, "macro", macro.decode(), offset, None)
    elif word in (b"include", b"include_next", b"import"):
        found.imports.append((start, end))
    elif word.startswith((b"if", b"el", b"endif")):
        branches.meet(word, start)
    if _HAS_LEXEME.search(match.string, start, end):
        read_tokens(match.string, match.end("macro" if macro else "word"), end, found)


def read_tokens(text: bytes | bytearray, start: int, end: int, found: Findings) -> None:
    """Finds calls, comments and strings in code that is not going to be parsed."""
    for match in _MACRO_LEXEME.finditer(text, start, end):
        if match.lastgroup == "comment":
            found.comments.append(match.span())
        elif match.lastgroup == "string":
            found.strings.append(match.span())
        elif bytes(match[0]) not in _NOT_CALLS:
            found.calls.append(match.start())
