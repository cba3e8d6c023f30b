"""Reading ignore files as git does.

Git matches bytes, so patterns and paths are held here as Latin-1 text, one character for each byte.
"""

import codecs
import re
from typing import NamedTuple

from indexer.text.wildcards import ANY, NOTHING, STAR, Segment, Token, literal, one_of, segments_of

# Each class as the first and last characters of its ranges.
_POSIX_CLASSES = {
    "alnum": "09AZaz",
    "alpha": "AZaz",
    "blank": "  \t\t",
    "cntrl": "\x00\x1f\x7f\x7f",
    "digit": "09",
    "graph": "!~",
    "lower": "az",
    "print": " ~",
    "punct": "!/:@[`{~",
    "space": "  \t\n\r\r",
    "upper": "AZ",
    "xdigit": "09AFaf",
}
_POSIX_CLASS = re.compile(r"\[:([^\]]*):\]")
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_PLAIN = {chr(code): literal(chr(code)) for code in range(256)} | {"*": STAR, "?": ANY}
# No path is this long, and a regex for such a line would take seconds to compile.
_MAX_LINE = 8192


class Rule(NamedTuple):
    """One line of an ignore file. An anchored rule tests the path from that file's folder, others a name."""

    line: int
    text: str
    negated: bool
    folders_only: bool
    anchored: bool
    segments: list[Segment]


def as_git_sees(path: str, ignore_case: bool) -> str:
    """`path` in the form that rules are matched against."""
    if path.isascii():
        return path.lower() if ignore_case else path
    raw = b"".join(map(_bytes_of, path)).decode("latin-1")
    return raw.translate(_ASCII_LOWER) if ignore_case else raw


def _bytes_of(char: str) -> bytes:
    # Windows allows names with any lone surrogate, not only those that stand for bytes.
    return char.encode("utf-8", "surrogateescape" if "\udc80" <= char <= "\udcff" else "surrogatepass")


def parse_rules(content: bytes, ignore_case: bool) -> list[Rule]:
    """The rules of one file. A malformed line matches nothing, as in git."""
    rules = []
    for number, line in enumerate(content.removeprefix(codecs.BOM_UTF8).decode("latin-1").split("\n"), 1):
        text = _without_trailing_spaces(line.removesuffix("\r").partition("\0")[0])
        if text and not text.startswith("#") and len(text) <= _MAX_LINE:
            rules.append(_rule(number, text, ignore_case))
    return rules


def _without_trailing_spaces(line: str) -> str:
    bare = line.rstrip(" ")
    escapes_a_space = (len(bare) - len(bare.rstrip("\\"))) % 2
    return line[: len(bare) + escapes_a_space]


def _rule(number: int, text: str, ignore_case: bool) -> Rule:
    body = text.removeprefix("!").removesuffix("/")
    anchored = "/" in body
    segments = segments_of(_tokens(body.removeprefix("/"), ignore_case))
    shown = text.encode("latin-1").decode("utf-8", "replace")
    return Rule(number, shown, text[0] == "!", text[-1] == "/", anchored, segments)


def _tokens(body: str, ignore_case: bool) -> list[Token]:
    tokens, at = [], 0
    while at < len(body):
        char = body[at]
        at += 1
        if char == "[":
            token, at = _bracket(body, at, ignore_case)
        elif char == "\\":
            token = literal(body[at]) if at < len(body) else NOTHING
            at += 1
        else:
            token = _PLAIN[char.translate(_ASCII_LOWER) if ignore_case else char]
        tokens.append(token)
    return tokens


def _bracket(body: str, at: int, ignore_case: bool) -> tuple[Token, int]:
    """The bracket expression whose content starts at `at`, and where it ends."""
    negated = body.startswith(("!", "^"), at)
    at = first = at + negated
    singles: list[str] = []
    ranges: list[tuple[str, str]] = []
    previous = ""
    while at < len(body):
        if body[at] == "]" and at > first:
            ranges += _lowered(ranges) if ignore_case else []
            return one_of([*ranges, *zip(singles, singles, strict=True)], negated), at + 1
        if named := _POSIX_CLASS.match(body, at):
            if not (ends := _POSIX_CLASSES.get(named[1])):
                break
            ranges += zip(ends[::2], ends[1::2], strict=True)
            previous, at = "", named.end()
        elif body[at] == "-" and previous and body[at + 1 : at + 2] not in ("", "]"):
            high, at = _character(body, at + 1)
            ranges.append((previous, high))
            previous = ""
        else:
            previous, at = _character(body, at)
            singles.append(previous)
    return NOTHING, len(body)


def _character(body: str, at: int) -> tuple[str, int]:
    at += body[at] == "\\"
    return body[at : at + 1], at + 1


def _lowered(ranges: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The capitals within `ranges`, in lower case. Git folds a bracket's ranges, not its single letters."""
    capitals = ((max(low, "A"), min(high, "Z")) for low, high in ranges)
    return [(low.lower(), high.lower()) for low, high in capitals if low <= high]
