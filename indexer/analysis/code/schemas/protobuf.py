"""Messages with their fields, enums with their values, and services with their methods."""

from collections.abc import Iterator

from indexer.analysis.code.findings import Findings
from indexer.analysis.code.schemas.tokens import Token, define, lexer, tokens_of

_LEXEMES = lexer(rb"//[^\n]*+|/\*.*?(?:\*/|\Z)", rb""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""")
_BLOCKS = {b"message": "struct", b"enum": "enum", b"service": "interface"}
_NOT_FIELDS = frozenset({b"syntax", b"edition", b"option"})


def read(text: bytes, found: Findings) -> bytes:
    _read_block(tokens_of(_LEXEMES, text, found), "variable", found)
    return b""


def _read_block(tokens: list[Token], field_kind: str, found: Findings) -> None:
    for statement in _statements(tokens):
        words = [token.text for token in statement]
        body = statement[-1] if words[-1] == b"{" else None
        if words[0] == b"import":
            found.imports.append((statement[0].start, statement[-1].end))
        elif words[0] == b"rpc" and b"=" not in words and len(words) > 1:
            define(found, "method", statement[1], statement, body)
        elif body and words[0] != b"option":
            if words[0] in _BLOCKS:
                define(found, _BLOCKS[words[0]], statement[1], statement, body)
            _read_block(body.inside, "constant" if words[0] == b"enum" else "variable", found)
        elif b"=" in words[1:] and words[0] not in _NOT_FIELDS:
            define(found, field_kind, statement[words.index(b"=", 1) - 1], statement)


def _statements(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if token.text in (b";", b"{"):
            yield tokens[start:end]
            start = end
