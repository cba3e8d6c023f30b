"""The tokens of C that can be told without parsing."""

import re

from indexer.analysis.code.findings import Findings

COMMENT = rb"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|//(?:[^\n\\]++|\\.)*+"
LITERAL = rb""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\.\w{0,8})'"""
NOT_CALLS = frozenset(
    b"if else for do while switch case goto return sizeof defined typeof __typeof __typeof__ __extension__ "
    b"__attribute__ asm __asm__ "
    b"volatile __volatile__ _Generic _Alignof __alignof__ void char short int long unsigned const".split()
)
_TOKEN = re.compile(
    rb"(?P<comment>%b)|(?P<string>%b)|(?<![\w#])(?P<call>[A-Za-z_]\w*+)(?=\()" % (COMMENT, LITERAL), re.DOTALL
)


def blank(code: bytearray, start: int, end: int) -> None:
    code[start:end] = b" " * (end - start)


def read_tokens(text: bytes | bytearray, start: int, end: int, found: Findings) -> None:
    """Finds calls, comments and strings in code that is not going to be parsed."""
    for match in _TOKEN.finditer(text, start, end):
        if match.lastgroup == "comment":
            found.comments.append(match.span())
        elif match.lastgroup == "string":
            found.strings.append(match.span())
        elif bytes(match[0]) not in NOT_CALLS:
            found.calls.append(match.start())
