"""Types that no grammar has parsed: Python's quoted annotations, and those of JSDoc."""

import re
from collections.abc import Callable

from indexer.analysis.code.facts.terms import UNKNOWN
from indexer.analysis.code.facts.walker import Walker

_TOKEN = re.compile(
    r"""import\(["'][^"'\s]*+["']\)[\w.]*+|[A-Za-z_$][\w$]*+(?:\.[\w$]+)*+|\[\]|=>|[][<>(){,|&]""", re.ASCII
)
_LONGEST = 300

Applied = Callable[[str, list[str]], str]
"""From a dotted name and the terms of its type arguments to the term of an instance."""


def spelled_type(walker: Walker, text: str, applied: Applied) -> str:
    """A union of names with arguments. Anything else, such as a function's type, is unknown."""
    tokens = _TOKEN.findall(text[:_LONGEST])[::-1]
    term = _union(walker, tokens, applied)
    return UNKNOWN if tokens else term


def _union(walker: Walker, tokens: list[str], applied: Applied) -> str:
    terms = [_one(walker, tokens, applied)]
    while tokens[-1:] in (["|"], ["&"]):
        tokens.pop()
        terms.append(_one(walker, tokens, applied))
    return walker.either(terms)


def _one(walker: Walker, tokens: list[str], applied: Applied) -> str:
    if not tokens or not (tokens[-1] == "(" or tokens[-1][0].isalpha() or tokens[-1][0] in "_$"):
        return UNKNOWN
    if (first := tokens.pop()) == "(":
        term = _union(walker, tokens, applied)
        del tokens[-1:]
    else:
        arguments = []
        if tokens[-1:] in (["["], ["<"]):
            while tokens and tokens.pop() in ("[", "<", ","):
                arguments.append(_union(walker, tokens, applied))
        term = applied(first, arguments)
    while tokens[-1:] == ["[]"]:
        tokens.pop()
        term = walker.container(term)
    return term
