"""What CREATE defines, with the columns of tables, and the columns that ALTER TABLE adds or renames."""

import re
from itertools import pairwise

from indexer.analysis.code.findings import Findings
from indexer.analysis.code.schemas.tokens import Token, define, lexer, split, tokens_of

_COMMENT = rb"--[^\n]*+|/\*.*?(?:\*/|\Z)|(?<![^\n])\#[ \n][^\n]*+"
# The rows that follow COPY are text.
_COPIED_ROWS = rb"(?<=(?i:stdin);)\n.*?(?:\n\\\.|\Z)"
_WORD = rb'[\w\x80-\xff][\w$\x80-\xff]*+|"[^"\n]++"|`[^`\n]++`|\[[A-Za-z_\x80-\xff][^\]\[\n]*+\]'
_STANDARD = lexer(_COMMENT, rb"[Ee]'(?:[^'\\]++|\\.|'')*+'?|'(?:[^']++|'')*+'?|" + _COPIED_ROWS, _WORD)
# Only MySQL has backticks, and escapes a quote with a backslash.
_MYSQL = lexer(_COMMENT, rb"'(?:[^'\\]++|\\.|'')*+'?", _WORD)
_BACKTICKED = re.compile(rb"(?i)(?:table|into|exists) `")
_DOLLAR_QUOTE = re.compile(rb"\$\w*+\$")

_KINDS = {
    b"table": "table",
    b"view": "view",
    b"index": "index",
    b"trigger": "trigger",
    b"function": "function",
    b"procedure": "function",
    b"proc": "function",
    b"aggregate": "function",
    b"type": "type",
    b"domain": "type",
    b"sequence": "variable",
    b"schema": "namespace",
}
_MOST_MODIFIERS = 16  # OR REPLACE ALGORITHM = MERGE DEFINER = a @ b SQL SECURITY INVOKER
_BEFORE_NAME = frozenset(b"if not exists only concurrently column".split())
_CONSTRAINTS = frozenset(
    b"constraint primary foreign unique check exclude like fulltext spatial partition".split()
)
_KEYWORDS = frozenset(
    b"all and any as by check else exists from in join key not on or over returns select set table then "
    b"union unique using values when where with".split()
)
# A name after these is a table's, and the brackets hold its columns.
_BEFORE_TABLE = frozenset(b"into references on table exists copy key index".split())


def read(text: bytes, found: Findings) -> bytes:
    tokens = tokens_of(_MYSQL if _BACKTICKED.search(text) else _STANDARD, text, found)
    words = [token.text.lower() for token in tokens]
    starts = [
        place
        for place, word in enumerate(words)
        if word in (b"create", b"alter") and words[place - 1] != b"or" and _begins(words, place)
    ]
    for start, limit in pairwise([*starts, len(tokens)]):
        _read_statement(tokens[start:limit], words[start:limit], text, found)
    _read_calls(tokens, found)
    return b""


def _begins(words: list[bytes], place: int) -> bool:
    """ALTER also starts a clause of ALTER TABLE."""
    return words[place] == b"create" or words[place + 1 : place + 2] == [b"table"]


def _read_statement(tokens: list[Token], words: list[bytes], text: bytes, found: Findings) -> None:
    place = next((n for n, word in enumerate(words[:_MOST_MODIFIERS]) if word in _KINDS or word == b";"), 0)
    if (kind := _KINDS.get(words[place])) is None:
        return
    whole = tokens[: _length(tokens, words, text, is_routine=kind in ("function", "trigger"))]
    name, rest = _name(whole[place + 1 :])
    if name is None or words[place + 1] == b"on":
        return
    if words[0] == b"alter":
        _read_alteration(name, rest, found)
        return
    columns = rest[0] if kind == "table" and rest and rest[0].text == b"(" else None
    body = next((token for token in rest if token.text.lower() in (b"as", b"begin", b"$")), None)
    define(found, kind, name, whole, columns or (None if kind == "type" else body))
    for column in split(columns.inside, b",") if columns else ():
        if (own := _column(column)) is not None:
            define(found, "column", own, column)


def _length(tokens: list[Token], words: list[bytes], text: bytes, *, is_routine: bool) -> int:
    """A routine has statements of its own, between dollar quotes or between BEGIN and END."""
    depth = quoted_to = 0
    for place, (token, word) in enumerate(zip(tokens, words, strict=True)):
        if token.start < quoted_to:
            continue
        if word == b"go" or (word == b";" and depth <= 0):
            return place
        if is_routine and word == b"$" and (quote := _DOLLAR_QUOTE.match(text, token.start)):
            if (closing := text.find(quote[0], quote.end(), tokens[-1].end)) >= 0:
                quoted_to = closing + len(quote[0])
        elif is_routine and word in (b"begin", b"case") and words[place - 1] != b"end":
            depth += 1
        elif word == b"end" and words[place + 1 : place + 2] not in ([b"if"], [b"loop"], [b"while"]):
            depth -= 1
    return len(tokens)


def _name(tokens: list[Token]) -> tuple[Token | None, list[Token]]:
    """The name that the tokens start with, without its schema and quotes, and the tokens after it."""
    place = next((n for n, token in enumerate(tokens) if token.text.lower() not in _BEFORE_NAME), len(tokens))
    while place + 2 < len(tokens) and tokens[place + 1].text == b".":
        place += 2
    if place == len(tokens) or not (name := tokens[place]).is_word:
        return None, []
    if name.text[:1] in b'"`[':
        name = Token(name.text[1:-1], name.start + 1, name.end - 1, True)
    return name, tokens[place + 1 :]


def _column(tokens: list[Token]) -> Token | None:
    """Its name, unless the tokens are a constraint. KEY and INDEX may begin either: `key varchar(9)`."""
    first = tokens[0].text.lower() if tokens else b""
    listed = next((token.inside for token in tokens[1:3] if token.text == b"("), [])
    is_index = first in (b"key", b"index") and listed and not listed[0].text.isdigit()
    return None if first in _CONSTRAINTS or is_index else _name(tokens)[0]


def _read_alteration(table: Token, tokens: list[Token], found: Findings) -> None:
    for clause in split(tokens, b","):
        words = [token.text.lower() for token in clause]
        name, kind, owner = None, "column", table.text + b"."
        if words[0] == b"add":
            name = _column(clause[1:])
        elif words[0] == b"rename" and b"to" in words[1:4] and b"constraint" not in words[:2]:
            name = _name(clause[words.index(b"to") + 1 :])[0]
            if words[1] == b"to":
                kind, owner = "table", b""
        if name:
            define(found, kind, Token(owner + name.text, name.start - len(owner), name.end, True), clause)


def _read_calls(tokens: list[Token], found: Findings) -> None:
    for place, token in enumerate(tokens):
        if token.text == b"(" and place and (name := tokens[place - 1]).is_word and name.end == token.start:
            first = place - 3 if place > 2 and tokens[place - 2].text == b"." else place - 1
            is_table = first and tokens[first - 1].text.lower() in _BEFORE_TABLE
            if not (is_table or name.text.lower() in _KEYWORDS or name.text[:1] in b'"`['):
                found.calls.append(name.start)
        if token.inside:
            _read_calls(token.inside, found)
