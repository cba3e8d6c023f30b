"""Takes C's directives out of a file before it is parsed.

The grammars accept a directive only between whole statements, and lose their way at a comment inside a
macro. So macros and includes are read here, and every directive is overwritten with spaces: offsets stay
as they are, and the branches of an #if follow one another as plain code.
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
# Comments and literals are matched only so that a # inside them is passed over.
_LEXEME = re.compile(
    b"|".join([_DIRECTIVE, _BLOCK_COMMENT, _LINE_COMMENT, _RAW_STRING, _STRING, _CHARACTER]), re.DOTALL
)
_MACRO_LEXEME = re.compile(
    rb"(?P<comment>%b|%b)|(?P<string>%b|%b)|(?<![\w#])(?P<call>[A-Za-z_]\w*+)(?=\()"
    % (_BLOCK_COMMENT, _LINE_COMMENT, _STRING, _CHARACTER),
    re.DOTALL,
)
_HAS_LEXEME = re.compile(rb"""[/"'(]""")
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

    def __init__(self, code: bytearray) -> None:
        self._code = code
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
            if conditional.is_unbalanced:
                blank(self._code, conditional.start, end)
                self._depth = conditional.depth
            conditional.is_unbalanced = True
        conditional.start, conditional.depth = end, self._depth


def blank(code: bytearray, start: int, end: int) -> None:
    code[start:end] = b" " * (end - start)


def take_directives(text: bytes, found: Findings) -> bytearray:
    """Adds what the directives hold to `found`, and returns the text without them."""
    code = bytearray(text)
    branches = _Branches(code)
    for match in _LEXEME.finditer(text):
        macro, word = match.group("macro", "word")
        if macro is None and word is None:
            continue
        start, end = match.span()
        blank(code, start, end)
        if macro:
            offset = match.start("macro")
            found.candidates[offset] = Candidate(start, end, "macro", macro.decode(), offset, None)
        elif word in (b"include", b"include_next", b"import"):
            found.imports.append((start, end))
        elif word.startswith((b"if", b"el", b"endif")):
            branches.meet(word, start)
        if _HAS_LEXEME.search(text, start, end):
            _read_tokens(text, match.end("macro" if macro else "word"), end, found)
    return code


def _read_tokens(text: bytes, start: int, end: int, found: Findings) -> None:
    for match in _MACRO_LEXEME.finditer(text, start, end):
        if match.lastgroup == "comment":
            found.comments.append(match.span())
        elif match.lastgroup == "string":
            found.strings.append(match.span())
        elif match[0] not in _NOT_CALLS:
            found.calls.append(match.start())
