"""Types with their fields, enums with their values, operations and fragments."""

from collections.abc import Iterator
from itertools import pairwise

from indexer.analysis.code.findings import Findings
from indexer.analysis.code.schemas.tokens import STRING, Token, define, lexer, tokens_of

_LEXEMES = lexer(
    rb"#[^\n]*+", rb'""".*?(?:(?<!\\)"""|\Z)|"(?:[^"\\\n]|\\.)*+"?', rb"-?\d[\w.+-]*+|[\w\x80-\xff]++"
)
_KINDS = {
    b"type": "class",
    b"input": "struct",
    b"interface": "interface",
    b"enum": "enum",
    b"union": "type",
    b"scalar": "type",
    b"directive": "macro",
    b"query": "function",
    b"mutation": "function",
    b"subscription": "function",
    b"fragment": "function",
}
_KEYWORDS = frozenset({*_KINDS, b"extend", b"schema"})
# After these a word goes on with the same definition.
_JOINING = frozenset({b"@", b":", b"=", b"|", b"&", b"implements", b"on"})


def read(text: bytes, found: Findings) -> bytes:
    tokens = tokens_of(_LEXEMES, text, found)
    # A description is a string before what it describes. One after `=` is a default value.
    found.decorators += [(a, b) for a, b in found.strings if not text.endswith((b"=", b"= "), 0, a)]
    found.calls += _spreads(tokens)
    for whole in _runs(tokens, _KEYWORDS):
        is_extension = whole[0].text == b"extend"
        keyword, *rest = whole[is_extension:] or whole
        name = next((token for token in rest if token.text != b"@"), None)
        if name is None or (kind := _KINDS.get(keyword.text)) is None:
            continue
        body = next((token for token in rest if token.text == b"{"), None)
        define(found, "scope" if is_extension else kind, name, whole, body)
        if body and kind != "function":
            for member in _runs(body.inside, None):
                has_arguments = member[1:] and member[1].text == b"("
                own = "constant" if kind == "enum" else "method" if has_arguments else "variable"
                define(found, own, member[0], member)
    return b""


def _runs(tokens: list[Token], keywords: frozenset[bytes] | None) -> list[list[Token]]:
    """Nothing ends a definition but the start of the next: a keyword, or in a body any free word."""
    runs: list[list[Token]] = []
    for token in tokens:
        before = runs[-1][-1] if runs else None
        if token.text == b"," or (token.text == STRING and not (before and before.text == b"=")):
            continue
        if before is None or (keywords and before.text == b"{"):
            starts = True
        elif keywords:
            starts = token.text in keywords and before.text not in keywords and before.text not in _JOINING
        else:
            starts = token.is_word and (before.is_word or before.text not in _JOINING)
        if starts:
            runs.append([token])
        else:
            runs[-1].append(token)
    return runs


def _spreads(tokens: list[Token]) -> Iterator[int]:
    """Spreading a fragment calls it."""
    for before, token in pairwise(tokens):
        if before.text == b"." and token.is_word and token.text != b"on":
            yield token.start
    for token in tokens:
        if token.inside:
            yield from _spreads(token.inside)
