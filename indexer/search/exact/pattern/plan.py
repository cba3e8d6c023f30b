"""What every match of a pattern must contain, as a tree of AND and OR over literal texts.

A plan may admit too much, never too little: an alternative without literals voids its whole OR,
and literals are never joined across a gap.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal, NamedTuple

from indexer.search.exact.pattern import ast

GRAM_BYTES = 3
_MOST_SPELLINGS = 16  # each is one look-up in each segment
_MOST_COPIES = 3  # of a repeated item: more add no new trigram

# In these scripts Python's case folding is known to be as wide as the `regex` module's, whose
# Unicode tables may be newer and give other letters, ß among them, new partners.
_FOLDED_ALIKE = re.compile("[\0-\xde\xe0-\u017f\u0370-\u052f\u3000-\u9fff\uac00-\ud7af]+")
_PLAIN_SET = re.compile(r"\[([0-9A-Za-z]{1,4})\]\)+$")


class Clause(NamedTuple):
    operator: Literal["AND", "OR"]
    parts: tuple["Plan", ...]

    def __repr__(self) -> str:
        return "(" + f" {self.operator} ".join(map(repr, self.parts)) + ")" if self.parts else "ANYTHING"


Plan = str | Clause
ANYTHING = Clause("AND", ())


def plan_of(node: ast.Node) -> Plan:
    """Its literals are to be compared with case folded."""
    if isinstance(node, ast.Text) and (not node.ignore_case or _FOLDED_ALIKE.fullmatch(node.text)):
        return _literal(node.text)
    if isinstance(node, ast.Choice):
        return _clause("OR", map(plan_of, node.options))
    required: list[Plan] = []
    run = [""]
    for item in flattened(node):
        spellings = _spellings(item)
        if spellings is not None and len(run) * len(spellings) <= _MOST_SPELLINGS:
            run = [start + end for start in run for end in spellings]
            continue
        required.append(_clause("OR", map(_literal, run)))
        run = spellings or [""]
        if spellings is None and isinstance(item, ast.Choice):
            required.append(plan_of(item))
    return _clause("AND", [*required, _clause("OR", map(_literal, run))])


def flattened(node: ast.Node) -> Iterator[ast.Node | None]:
    """The items that follow one another in every match. None is a gap of unknown text."""
    match node:
        case ast.Sequence(items):
            for item in items:
                yield from flattened(item)
        case ast.Loose(item) | ast.Capture(item):
            yield from flattened(item)
        case ast.Text(text, True) if not _FOLDED_ALIKE.fullmatch(text):
            yield from (ast.Text(char, True) if _FOLDED_ALIKE.match(char) else None for char in text)
        case ast.Anchor() | ast.Repeat(_, _, 0):
            pass
        case ast.Repeat(item, 0, 1):
            yield ast.Choice((item, ast.Sequence(())))
        case ast.Repeat(item, least, most):
            once = list(flattened(item)) if least else []
            # Copying anything but plain characters would double the work with each level of nesting.
            plain = all(isinstance(each, ast.Text | ast.CharSet) for each in once)
            if least == most and least <= (_MOST_COPIES if plain else 1):
                yield from once * least
            elif plain:
                copies = once * min(least, _MOST_COPIES)
                yield from [*copies, None, *copies]
            else:
                yield from [*once, None]
        case _:
            yield node


def _spellings(node: ast.Node | None) -> list[str] | None:
    """Every text that the node can match, up to case, if they are few."""
    match node:
        case ast.Text(text, _):
            return [text]
        case ast.CharSet(source):
            plain = _PLAIN_SET.search(source)
            return sorted(set(plain[1].lower())) if plain else None
        case ast.Choice(options):
            found: list[str] = []
            for option in options:
                run = [""]
                for item in flattened(option):
                    if (ends := _spellings(item)) is None or len(run) * len(ends) > _MOST_SPELLINGS:
                        return None
                    run = [start + end for start in run for end in ends]
                found += run
            return list(dict.fromkeys(found)) if len(found) <= _MOST_SPELLINGS else None
    return None


def _literal(text: str) -> Plan:
    """Trigrams never hold a line end."""
    lines = [line for line in text.split("\n") if len(line.casefold().encode()) >= GRAM_BYTES]
    return lines[0] if len(lines) == 1 else _clause("AND", lines)


def _clause(operator: Literal["AND", "OR"], plans: Iterable[Plan]) -> Plan:
    nested = (
        plan.parts if isinstance(plan, Clause) and plan.operator == operator else [plan] for plan in plans
    )
    parts = tuple(dict.fromkeys(chain.from_iterable(nested)))
    return ANYTHING if ANYTHING in parts else parts[0] if len(parts) == 1 else Clause(operator, parts)
