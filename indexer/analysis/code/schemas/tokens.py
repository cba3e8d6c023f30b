"""A schema as words and bracketed groups."""

import re
from dataclasses import dataclass, field

from indexer.analysis.code.findings import Candidate, Findings, Range

STRING = b"''"
"""The text of every string's token."""

_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
_MAX_DEPTH = 100
_MAX_NAME_BYTES = 1000


@dataclass(slots=True)
class Token:
    text: bytes  # of a group, its opening bracket
    start: int
    end: int
    is_word: bool = False
    inside: list["Token"] = field(default_factory=list)


def lexer(comment: bytes, string: bytes, word: bytes = rb"[\w\x80-\xff]++") -> re.Pattern[bytes]:
    return re.compile(rb"(?s)(?P<comment>%b)|(?P<string>%b)|(?P<word>%b)|\S" % (comment, string, word))


def tokens_of(
    lexemes: re.Pattern[bytes], text: bytes, found: Findings, part: Range | None = None
) -> list[Token]:
    """Comments and strings go to `found`, and so do brackets that do not pair."""
    groups, (start, end) = [Token(b"", 0, 0)], part or (0, len(text))
    for match in lexemes.finditer(text, start, end):
        kind, own = match.lastgroup, match[0]
        if kind == "comment":
            found.comments.append(match.span())
        elif kind == "string":
            found.strings.append(match.span())
            groups[-1].inside.append(Token(STRING, *match.span()))
        elif own == _CLOSERS.get(groups[-1].text):
            groups.pop().end = match.end()
        else:
            if own == b";" and groups[-1].text == b"(":
                found.flaws.append(groups[-1].start)
                groups.pop().end = match.start()
            groups[-1].inside.append(token := Token(own, *match.span(), kind == "word"))
            if own in _CLOSERS and len(groups) < _MAX_DEPTH:
                groups.append(token)
    for unclosed in groups[1:]:
        unclosed.end = end
        found.flaws.append(unclosed.start)
    return groups[0].inside


def split(tokens: list[Token], separator: bytes) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return list(filter(None, parts))


def define(found: Findings, kind: str, name: Token, whole: list[Token], body: Token | None = None) -> None:
    if name.is_word and len(name.text) <= _MAX_NAME_BYTES:
        text = name.text.decode(errors="replace")
        offset = name.start + name.text.rfind(b".") + 1
        found.candidates[offset] = Candidate(
            whole[0].start, whole[-1].end, kind, text, offset, body.start if body else None
        )
