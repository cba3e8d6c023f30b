"""Models with their fields, and enums with their values."""

from itertools import pairwise

from indexer.analysis.code.findings import Findings
from indexer.analysis.code.schemas.tokens import Token, define, lexer, tokens_of

_LEXEMES = lexer(rb"//[^\n]*+|/\*.*?(?:\*/|\Z)", rb'"(?:[^"\\\n]|\\.)*+"?')
_KINDS = {
    b"model": "class",
    b"view": "view",
    b"type": "struct",
    b"enum": "enum",
    b"datasource": "namespace",
    b"generator": "namespace",
}


def read(text: bytes, found: Findings) -> bytes:
    tokens = tokens_of(_LEXEMES, text, found)
    for keyword, name, body in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if body.text == b"{" and (kind := _KINDS.get(keyword.text)):
            define(found, kind, name, [keyword, body], body)
            for line in _lines(body.inside, text):
                define(found, "constant" if kind == "enum" else "variable", line[0], line)
    return b""


def _lines(tokens: list[Token], text: bytes) -> list[list[Token]]:
    """A field ends with its line, unless that is inside brackets."""
    lines = [tokens[:1]] if tokens else []
    for before, token in pairwise(tokens):
        if text.find(b"\n", before.end, token.start) >= 0:
            lines.append([])
        lines[-1].append(token)
    return lines
