"""What CREATE defines, with the columns of tables, and the columns that ALTER TABLE adds or renames."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from indexer.analysis.code.findings import Findings
from indexer.analysis.code.schemas.tokens import STRING, Token, define, lexer, split, tokens_of

_COMMENT = rb"--[^\n]*+|/\*.*?(?:\*/|\Z)|(?<![^\n])\#[ \n][^\n]*+"
# The rows that follow COPY are text.
_COPIED_ROWS = rb"(?<=(?i:stdin);)\n.*?(?:\n\\\.|\Z)"
# Before a dot it is a placeholder for a schema.
_FENCE = re.compile(rb"\$(?:[A-Za-z_]\w*+)?\$(?!\.)")
_DOLLAR_QUOTED = rb"(?P<fence>%b).*?(?:(?P=fence)|\Z)" % _FENCE.pattern
_QUOTED_WORD = rb'"[^"\n]++"|`[^`\n]++`|\[[A-Za-z_$\x80-\xff][^\]\[\n]*+\]'
_STANDARD = lexer(
    _COMMENT,
    rb"[Ee]'(?:[^'\\]++|\\.|'')*+'?|'(?:[^']++|'')*+'?|%b|%b" % (_COPIED_ROWS, _DOLLAR_QUOTED),
    rb"[\w\x80-\xff][\w$\x80-\xff]*+|\$\w++\$|" + _QUOTED_WORD,
)
# MySQL escapes a quote with a backslash, starts a comment with any `#`, and may end a routine with `END$$`.
_MYSQL = lexer(
    _COMMENT + rb"|\#(?!>)[^\n]*+",
    rb"'(?:[^'\\]++|\\.|'')*+'?",
    rb"[\w\x80-\xff]++(?:\$\w++)*+|" + _QUOTED_WORD,
)
_ONLY_MYSQL = re.compile(
    rb"(?im)(?:(?:create|alter) table|insert into|exists) `|^delimiter \S++$|\bauto_increment\b|\) engine="
)
# SQL Server's and Oracle's clients end a batch with such a line.
_BATCH_END = re.compile(rb"(?im)^[ \t]*+(go|/)[ \t]*+$")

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
    b"package": "module",
}
_ROUTINES = frozenset({"function", "trigger", "module"})
_MOST_MODIFIERS = 16  # OR REPLACE ALGORITHM = MERGE DEFINER = a @ b SQL SECURITY INVOKER
# What follows one of these is mentioned, not defined: CREATE PUBLICATION p FOR TABLE t.
_NOT_MODIFIERS = frozenset(b"; , as extension for on to with".split())
_BEFORE_PRIVILEGE = frozenset(b", deny grant or revoke show".split())
_BEFORE_CODE = frozenset(b"as do plpgsql".split())
_BEFORE_NAME = frozenset(b"if not exists only concurrently column".split())
_CONSTRAINTS = frozenset(
    b"constraint primary foreign unique check exclude like fulltext spatial default".split()
)
_ALTERATIONS = frozenset(
    b"alter character cluster convert disable drop enable force inherit modify no order owner replica set "
    b"validate".split()
)
_KEYWORDS = frozenset(
    b"all and any as by check else exists from in join key not on or over returns select set table then "
    b"union unique using values when where with".split()
)
# A name after these is a table's, and the brackets hold its columns.
_BEFORE_TABLE = frozenset(b"into references on table exists copy key index".split())


class _Head(NamedTuple):
    """The first words of a statement that may define something, by their places among the tokens."""

    start: int
    name: int
    kind: str


def read(text: bytes, found: Findings) -> bytes:
    lexemes = _MYSQL if _ONLY_MYSQL.search(text) else _STANDARD
    tokens = tokens_of(lexemes, text, found)
    _read_script(tokens, {line.start(1) for line in _BATCH_END.finditer(text)}, found)
    for before, token in pairwise(tokens):
        is_body = token.text == STRING and before.text.lower() in _BEFORE_CODE
        if is_body and (fence := _FENCE.match(text, token.start)):
            is_closed = text.endswith(fence[0], fence.end(), token.end)
            body = fence.end(), token.end - len(fence[0]) * is_closed
            found.interpolations.append(body)
            _read_script(tokens_of(lexemes, text, found, body), set(), found)
    return b""


def _read_script(tokens: list[Token], batch_ends: set[int], found: Findings) -> None:
    words = [b"\n" if token.start in batch_ends else token.text.lower() for token in tokens]
    following = following_routine = len(tokens)
    for head in reversed(list(_heads(words))):
        if head.kind in _ROUTINES:  # it may create tables of its own
            end = head.start + _routine_length(words[head.start : following_routine])
            following_routine = head.start
        else:
            end = next((n for n in range(head.start, following) if words[n] in (b";", b"\n")), following)
        _read_statement(tokens[head.start : end], head, found)
        following = head.start
    _read_calls(tokens, found)


def _heads(words: list[bytes]) -> Iterator[_Head]:
    for start, word in enumerate(words):
        if word not in (b"create", b"alter") or (start and words[start - 1] in _BEFORE_PRIVILEGE):
            continue
        # ALTER also starts a clause of ALTER TABLE.
        modifiers = words[start + 1 : start + (_MOST_MODIFIERS if word == b"create" else 2)]
        for place, modifier in enumerate(modifiers, start + 1):
            if modifier in _KINDS:
                is_body = modifier == b"package" and words[place + 1 : place + 2] == [b"body"]
                yield _Head(start, place + 1 + is_body, _KINDS[modifier])
            if modifier in _KINDS or modifier in _NOT_MODIFIERS:
                break


def _routine_length(words: list[bytes]) -> int:
    """It has statements of its own: up to the end of its batch, or else between BEGIN and END."""
    if b"\n" in words:
        return words.index(b"\n")
    opened: list[bytes] = []
    for place, (word, after) in enumerate(zip(words, [*words[1:], b""], strict=True)):
        if word == b";" and not opened:
            return place
        if word in (b"begin", b"case") and words[place - 1] != b"end":
            opened += [word] * (after not in (b"tran", b"transaction"))
        elif word == b"end" and opened and after not in (b"if", b"loop", b"repeat", b"while"):
            closed = opened.pop()
            if closed == b"begin" and not opened:
                return place + 1
    return len(words)


def _read_statement(tokens: list[Token], head: _Head, found: Findings) -> None:
    name, rest = _name(tokens[head.name - head.start :])
    if name is None or (head.kind == "index" and name.text.lower() == b"on"):
        return
    body = next((token for token in rest if token.text.lower() in (b"as", b"begin")), None)
    if tokens[0].text.lower() == b"alter":
        if head.kind == "table":
            _read_alteration(name, rest, found)
        elif body and head.kind in ("function", "trigger", "view"):  # SQL Server's way to replace one
            define(found, head.kind, name, tokens, body)
        return
    columns = rest[0] if head.kind == "table" and rest and rest[0].text == b"(" else None
    define(found, head.kind, name, tokens, columns or (None if head.kind == "type" else body))
    for column in split(columns.inside, b",") if columns else ():
        if (own := _column(column)) is not None:
            define(found, "column", own, column)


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
    def define_column(name: Token | None, clause: list[Token]) -> None:
        if name:
            owner = table.text + b"."
            define(found, "column", Token(owner + name.text, name.start - len(owner), name.end, True), clause)

    is_adding = False
    for clause in split(tokens, b","):
        verb, second, *_ = words = [*(token.text.lower() for token in clause), b""]
        if verb == b"add" and second == b"(":
            for column in split(clause[1].inside, b","):
                define_column(_column(column), column)
        elif verb == b"add" and second != b"partition":
            define_column(_column(clause[1:]), clause)
        elif verb == b"change":
            define_column(_name(_name(clause[1:])[1])[0], clause)
        elif verb == b"rename" and b"to" in words[1:4] and second not in (b"constraint", b"index", b"key"):
            name = _name(clause[words.index(b"to") + 1 :])[0]
            if name and second == b"to":
                define(found, "table", name, clause)
            else:
                define_column(name, clause)
        elif (
            is_adding and verb not in {b"add", b"rename", *_ALTERATIONS} and clause[1:] and clause[1].is_word
        ):
            define_column(_column(clause), clause)  # SQL Server has one ADD for many columns
        else:
            is_adding = False
        is_adding |= verb == b"add"


def _read_calls(tokens: list[Token], found: Findings) -> None:
    for place, token in enumerate(tokens):
        if token.text == b"(" and place and (name := tokens[place - 1]).is_word and name.end == token.start:
            first = place - 3 if place > 2 and tokens[place - 2].text == b"." else place - 1
            is_table = first and tokens[first - 1].text.lower() in _BEFORE_TABLE
            if not (is_table or name.text.lower() in _KEYWORDS or name.text[:1] in b'"`['):
                found.calls.append(name.start)
        if token.inside:
            _read_calls(token.inside, found)
