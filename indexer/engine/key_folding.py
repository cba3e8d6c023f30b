"""The keys of settings on one page.

They are nested by their places, not by their names: a name may hold dots, and the items of a list or the
documents of a file repeat theirs.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from indexer.analysis.model import Definition
from indexer.api.results import Fold
from indexer.api.sizes import clipped
from indexer.engine.folding import fold_chars
from indexer.search.symbols.outlines import FileOutline

_DEPTHS = (6, 4, 3, 2, 1)
_MOST_QUOTED = 30  # outermost keys, whose values tell what a document is: `kind: Service`
_QUOTED_CHARS = 80


class _Key(NamedTuple):
    definition: Definition
    name: str  # without its owner's
    members: list["_Key"]


def folded_keys(outline: FileOutline, keys: Iterable[Definition], chars: int) -> tuple[list[Fold], bool]:
    """Without as many of the deepest levels as it takes, and whether any key is left out.

    There are no folds if the outermost keys do not fit, or if one name is all that would be left.
    """
    roots, deepest = _nested(keys)
    for depth in (deepest, *(each for each in _DEPTHS if each < deepest)):
        folds = list(_outermost(outline, roots, depth))
        if sum(map(fold_chars, folds)) <= chars and (len(folds) > 1 or depth > 1 or deepest == 1):
            return folds, depth < deepest
    return [], False


def _nested(keys: Iterable[Definition]) -> tuple[list[_Key], int]:
    """The outermost keys and the number of levels. The keys of a value that takes one line are left out."""
    roots, around, deepest = list[_Key](), list[_Key](), 1
    for each in keys:
        while around and not _holds(around[-1].definition, each):
            around.pop()
        owner = around[-1].definition if around else None
        if owner is None or owner.line < owner.end_line:
            key = _Key(each, clipped(each.name[len(owner.name) + 1 :] if owner else each.name), [])
            (around[-1].members if around else roots).append(key)
            around.append(key)
            deepest = max(deepest, len(around))
    return roots, deepest


def _holds(owner: Definition, key: Definition) -> bool:
    return key.line <= owner.end_line and key.name.startswith(f"{owner.name}.")


def _outermost(outline: FileOutline, roots: list[_Key], depth: int) -> Iterator[Fold]:
    is_quoted = len({key.name for key in roots if not key.members}) <= _MOST_QUOTED
    for has_members, run in groupby(roots, key=lambda key: bool(key.members)):
        keys = list(run)
        if has_members:
            yield from (fold for key in keys for fold in _folds(key, 0, depth - 1))
        elif is_quoted:
            yield from (
                _fold(key, 0, clipped(outline.signature(key.definition), _QUOTED_CHARS)) for key in keys
            )
        else:
            first, last = keys[0].definition, keys[-1].definition
            yield Fold(line=first.line, end_line=last.end_line, depth=0, text="", members=_named(keys))


def _folds(key: _Key, depth: int, levels_below: int) -> Iterator[Fold]:
    members = key.members if levels_below else []
    yield _fold(key, depth, key.name, [each for each in members if not each.members or levels_below == 1])
    for owner in (each for each in members if each.members and levels_below > 1):
        yield from _folds(owner, depth + 1, levels_below - 1)


def _fold(key: _Key, depth: int, text: str, members: Sequence[_Key] = ()) -> Fold:
    own = key.definition
    return Fold(line=own.line, end_line=own.end_line, depth=depth, text=text, members=_named(members))


def _named(keys: Sequence[_Key]) -> str:
    return ", ".join(f"{key.name} {key.definition.line}" for key in keys)
