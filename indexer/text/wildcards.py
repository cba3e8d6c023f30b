"""Wildcard patterns as regexes that never backtrack far. Git's rules and ripgrep's globs both end up here.

A pattern is a sequence of atoms. An atom of one character stands for itself, and a longer one is a regex.
"""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

# The atoms between two slashes, and a whole path's worth of those.
Component = tuple[str, ...]
Shape = list[Component]

STAR = "[^/]*"
NOTHING = "(?!)"
WILDCARDS = {"*": STAR, "?": "[^/]"}
# `**` as a whole component: any number of folders.
DEEP: Component = (STAR, STAR)


def one_of(ranges: Iterable[tuple[str, str]], negated: bool) -> str:
    """The atom for a bracket expression. It never matches a slash."""
    body = "".join(f"{re.escape(low)}-{re.escape(high)}" for low, high in ranges if low <= high)
    if negated:
        return f"[^/{body}]"
    return f"(?!/)[{body}]" if body else NOTHING


def shape_of(atoms: Sequence[str]) -> Shape:
    """Splits at slashes. The last component is never `DEEP`, so it is always the test for the name."""
    shape = [DEEP if len(part) > 1 and set(part) == {STAR} else part for part in _split(atoms, "/")]
    return [*shape, (STAR,)] if shape[-1] == DEEP else shape


def text_of(*shape: Sequence[str]) -> str | None:
    """The only path that the components match, or None if there is a wildcard among them."""
    return None if any(len(atom) > 1 for part in shape for atom in part) else "/".join(map("".join, shape))


def literal_runs(atoms: Iterable[str]) -> list[str]:
    """The texts between the wildcards. Every match starts with the first."""
    return "".join(atom if len(atom) == 1 else "\0" for atom in atoms).split("\0")


def mark_regex(name: Component) -> str:
    """A regex without repetition that is found in `/name/` for every name that matches. "" for `*`."""
    runs = [run for run in _split(["/", *name, "/"], STAR) if run != ("/",)]
    longest: Component = max(runs, key=len, default=())
    return _regex(longest)


def path_regex(shape: Shape) -> str:
    """The regex for a whole path. Between two `**` the earliest match is final, as between two stars."""
    first, *rest = ("".join(_name_regex(part) + "/" for part in run) for run in _split(shape, DEEP))
    if rest:
        first += "".join(f"(?>(?:[^/]*/)*?{run})" for run in rest[:-1] if run) + f"(?s:.*/)?{rest[-1]}"
    return first.removesuffix("/")


def _name_regex(name: Component) -> str:
    # Between two stars the earliest match is always as good as any, so it is final (an atomic group).
    # That keeps `*a*a*a*a*b` from taking exponential time.
    first, *rest = map(_regex, _split(name, STAR))
    if rest:
        first += "".join(f"(?>[^/]*?{run})" for run in rest[:-1] if run) + STAR + rest[-1]
    return first


def _regex(atoms: Iterable[str]) -> str:
    return "".join(re.escape(atom) if len(atom) == 1 else atom for atom in atoms)


def _split(items: Sequence[T], separator: T) -> list[tuple[T, ...]]:
    cuts = [-1, *(at for at, item in enumerate(items) if item == separator), len(items)]
    return [tuple(items[cuts[n] + 1 : cuts[n + 1]]) for n in range(len(cuts) - 1)]
