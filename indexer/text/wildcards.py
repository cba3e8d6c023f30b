"""Wildcard patterns as regexes that never backtrack far. Git's rules and ripgrep's globs both end up here."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Token(NamedTuple):
    """A star, or the test for one character. `text` is that character if only one passes."""

    regex: str
    text: str = ""


# The tokens between two slashes.
Segment = tuple[Token, ...]

STAR = Token("[^/]*")
ANY = Token("[^/]")
NOTHING = Token("(?!)")
SLASH = Token("/", "/")
# `**` as a whole segment: any number of folders.
DEEP: Segment = (STAR, STAR)


def literal(char: str) -> Token:
    return Token(re.escape(char), char)


def one_of(ranges: Iterable[tuple[str, str]], negated: bool) -> Token:
    """A bracket expression. It never matches a slash."""
    body = "".join(f"{re.escape(low)}-{re.escape(high)}" for low, high in ranges if low <= high)
    if negated:
        return Token(f"[^/{body}]")
    return Token(f"(?!/)[{body}]") if body else NOTHING


def segments_of(tokens: Sequence[Token]) -> list[Segment]:
    """Splits at slashes. The last segment is never `DEEP`, so it is always the test for the name."""
    segments = [
        DEEP if len(part) > 1 and all(token == STAR for token in part) else part
        for part in _split(tokens, SLASH)
    ]
    return [*segments, (STAR,)] if segments[-1] == DEEP else segments


def text_of(tokens: Sequence[Token]) -> str | None:
    """The only text that the tokens match, or None if there is a wildcard among them."""
    text = "".join([token.text for token in tokens])
    return text if len(text) == len(tokens) else None


def leading_text(tokens: Sequence[Token]) -> str:
    """What every match starts with."""
    return "".join(takewhile(bool, (token.text for token in tokens)))


def name_regex(segment: Segment) -> str:
    """The regex for one name.

    Between two stars the earliest match is always as good as any, so it is final (an atomic group).
    That keeps `*a*a*a*a*b` from taking exponential time.
    """
    first, *rest = ("".join(token.regex for token in run) for run in _split(segment, STAR))
    if not rest:
        return first
    return first + "".join(f"(?>[^/]*?{run})" for run in rest[:-1] if run) + f"[^/]*{rest[-1]}"


def mark_regex(segment: Segment) -> str:
    """A regex without repetition that is found in `/name/` for every name that matches. "" for `*`."""
    runs = [run for run in _split([SLASH, *segment, SLASH], STAR) if run != (SLASH,)]
    return "".join(token.regex for token in max(runs, key=len, default=()))


def path_regex(segments: Sequence[Segment]) -> str:
    """The regex for a whole path. Between two `**` the earliest match is final, as between two stars."""
    first, *rest = ("".join(name_regex(part) + "/" for part in run) for run in _split(segments, DEEP))
    if rest:
        first += "".join(f"(?>(?:[^/]*/)*?{run})" for run in rest[:-1] if run) + f"(?s:.*/)?{rest[-1]}"
    return first.removesuffix("/")


def _split(items: Sequence[T], separator: T) -> list[tuple[T, ...]]:
    cuts = [-1, *(at for at, item in enumerate(items) if item == separator), len(items)]
    return [tuple(items[cuts[n] + 1 : cuts[n + 1]]) for n in range(len(cuts) - 1)]
