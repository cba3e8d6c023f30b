"""Unwraps the macros that hold items, as `cfg_if!` and `thread_local!` do. No offset moves.

To the grammar a macro's arguments are tokens. Without the macro around them they are items of the module.
"""

import re
from collections.abc import Iterator

from indexer.analysis.code import parsing
from indexer.analysis.code.c.tokens import blank
from indexer.analysis.code.findings import Candidate, Findings
from indexer.analysis.code.languages import RUST

_OPAQUE = rb"""//[^\n]*+ | /\*.*?(?:\*/|\Z) | r(?P<fence>\#*+)".*?(?:"(?P=fence)|\Z)
    | "(?:[^"\\]++|\\.)*+"? | '(?:\\.[^'\n]{0,8}+|[^'\\\n\x80-\xff]|[\x80-\xff]{2,4}+)'"""
_LEXEME = re.compile(_OPAQUE + rb"| (?P<open>[({]) | (?P<close>[)}])", re.VERBOSE | re.DOTALL)
_INVOCATION = re.compile(rb"(?m)^[ \t]*+(?P<path>(?:\w*+::)*+)(?P<name>\w++)!\s*+[({]")
_ITEM = re.compile(
    _OPAQUE + rb"| (?<![\w'*$])(?:pub\ )?(?P<word>fn|struct|enum|trait|static|const|type|mod|impl|use)"
    rb"\s++(?:(?:mut|ref)\s++)?(?!(?:fn|unsafe|async|extern)\b)(?P<name>[A-Za-z_]\w*+)",
    re.VERBOSE | re.DOTALL,
)
_HEADER = re.compile(rb"(?:[^;{\[]|\[[^\]]{0,200}+\]){0,1000}+")
_KINDS = {
    b"fn": "function",
    b"struct": "struct",
    b"enum": "enum",
    b"trait": "trait",
    b"static": "variable",
    b"const": "constant",
}
# These hold values, or items of another program: the one that a procedural macro writes.
_PLAIN = re.compile(rb"quote|stringify|assert|print|write|format|panic")
_BRANCH = re.compile(rb"(?:\belse\s++)?\bif\s++\#\[[^\]]{0,1000}+\]\s*+\{|(?<=\})\s*+else\s*+\{")
_STATIC_REF = re.compile(rb"\bstatic\s++(ref)\b")
# Each level is parsed once more for every level around it.
_MOST_READS = 4


def unwrap(text: bytes, found: Findings) -> bytes:
    if not (invocations := [each for each in _INVOCATION.finditer(text) if not _PLAIN.search(each["name"])]):
        return text
    code, ends, budget = bytearray(text), dict(_brackets(text)), _MOST_READS * len(text)
    # The innermost come first, so that an outer one is judged by what they hold.
    for match in reversed(invocations):
        start, end = match.end(), ends.get(match.end() - 1)
        if end is None or (budget := budget - (end - start)) < 0:
            continue
        if not (headers := [header for header in _ITEM.finditer(text, start, end) if header["word"]]):
            continue
        if parsing.is_valid(RUST, items := _items(code, match["name"], start, end, ends)):
            blank(code, match.start("path"), end + 1 + text.startswith(b";", end + 1))
            code[start : end + 1] = items
            found.calls.append(match.start("name"))
        else:
            for header in headers:
                _define(header, ends, found)
    return bytes(code)


def _define(header: re.Match[bytes], ends: dict[int, int], found: Findings) -> None:
    """In a macro with a syntax of its own, as `bitflags!` has, an item is known by its first two words."""
    rest = _HEADER.match(header.string, header.end(), header.endpos)
    if rest and (kind := _KINDS.get(header["word"])):
        offset, body = header.start("name"), rest.end() if rest.end() in ends else None
        end = ends.get(rest.end(), rest.end()) + 1
        found.candidates[offset] = Candidate(header.start(), end, kind, header["name"].decode(), offset, body)


def _items(code: bytearray, name: bytes, start: int, end: int, ends: dict[int, int]) -> bytes:
    """The arguments without what the macro adds to the language, and one byte longer."""
    items = code[start:end]
    if name == b"cfg_if":
        closed = -1
        for branch in _BRANCH.finditer(bytes(items)):
            is_own = b"#" in branch[0] or branch.start() - 1 == closed
            if is_own and (close := ends.get(start + branch.end() - 1)):
                closed = close - start
                blank(items, *branch.span())
                blank(items, closed, closed + 1)
    for word in _STATIC_REF.finditer(bytes(items)):
        blank(items, *word.span(1))
    # The last item may lack its semicolon.
    return bytes(items) + b";"


def _brackets(text: bytes) -> Iterator[tuple[int, int]]:
    """Where each pair outside comments and literals opens and closes."""
    opened = []
    for match in _LEXEME.finditer(text):
        if match.lastgroup == "open":
            opened.append(match.start())
        elif match.lastgroup == "close" and opened:
            yield opened.pop(), match.start()
