"""The definitions that a query names, and those that they call."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

import numpy as np

from indexer.analysis.code.chunks import FUNCTION, VALUE, tag_of
from indexer.search.ranking.code.clues import Clue
from indexer.search.ranking.code.paths import names_of
from indexer.search.references.relations import Chain
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.target import target_named, target_of
from indexer.search.symbols.definitions import Defined
from indexer.search.symbols.outlines import outline_of
from indexer.search.symbols.symbol import Symbol
from indexer.sources.worktree.tiers import SOURCE
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.terms import word_terms

_DOTTED = re.compile(r"(?<![\w/\\])[^\W\d]\w{0,100}+(?:(?:\.|::|#|->)[^\W\d]\w{0,100}+){0,12}+")
_SEPARATOR = re.compile(r"\.|::|#|->")
_MOST_FILES = 6  # a name that more files define points to none of them
_MOST_IN_FILE = 8
_MOST_NAMES = 60
_MOST_CALLERS = 6
_KEY = attrgetter("key")
_SENTENCE_ENDS = ("", ".", "!", "?", ":", "#", "-", "*")


def names_in(text: str) -> Iterator[tuple[str, ...]]:
    """Those written as code is: dotted, compound, called, in backticks, or capitalised within a sentence."""
    for match in _DOTTED.finditer(text):
        name, start, end = match[0], *match.span()
        before = text[max(0, start - 3) : start].rpartition("\n")[2].rstrip()[-1:]
        is_marked = text[end : end + 1] in ("(", "`") or (name[0].isupper() and before not in _SENTENCE_ENDS)
        if is_marked or not name.isalpha() or len(word_terms(name)) > 1:
            yield tuple(_SEPARATOR.split(name))


def named(snapshot: Snapshot, text: str, *, tests: bool, callees: bool) -> Iterator[Clue]:
    """`Cart.total` names `Cart` too. A name that is repeated counts for more."""
    counts = Counter(name for parts in names_in(text) for name in (parts, parts[:-1]) if name)
    callers: list[tuple[Defined, float]] = []
    for parts, count in counts.most_common(_MOST_NAMES):
        found = _definitions_named(snapshot, parts, tests)
        strength = 2 * count / (count + 1) / max(1, len({each.outline.file for each in found}))
        yield from (Clue("name", each.outline.file, each.definition.line, strength) for each in found)
        callers += [(each, strength) for each in found if tag_of(each.definition.kind) == FUNCTION]
    for caller, strength in sorted(callers, key=lambda each: -each[1])[: _MOST_CALLERS * callees]:
        yield from _called_by(snapshot, caller, strength)


def modules(snapshot: Snapshot, text: str) -> Iterator[Clue]:
    """The files that dotted names start with: shop.cart.total means shop/cart.py."""
    for parts in islice(dict.fromkeys(each for each in names_in(text) if len(each) > 1), _MOST_NAMES):
        for end in range(len(parts), 1, -1):
            key = parts[end - 2].lower(), parts[end - 1].lower()
            files = [File(view, n) for view in snapshot.views for n in view.derived(_modules).get(key, ())]
            if files:
                fits = [Symbol(parts[:end], "").fit(file.path, "") for file in files]
                files = sorted((f for f, fit in zip(files, fits, strict=True) if fit == max(fits)), key=_KEY)
                yield from (Clue("path", file, 0, 1 / len(files)) for file in files[:_MOST_FILES])
                break


def _modules(view: SegmentView) -> dict[tuple[str, str], list[int]]:
    """The visible source files by their last two names."""
    found: dict[tuple[str, str], list[int]] = {}
    for number in np.flatnonzero(view.visible & (view.files.arrays["tiers"] == SOURCE)).tolist():
        folder, name, _ = names_of(File(view, number))
        found.setdefault((folder.lower(), name.lower()), []).append(number)
    return found


def _called_by(snapshot: Snapshot, caller: Defined, strength: float) -> Iterator[Clue]:
    """A reporter names the function that they called, and the fault is often one step further in."""
    resolver = Subtypes(snapshot)
    target = target_of(resolver, caller.definition.name.rpartition(".")[2], [caller], False)
    called = next(Chain(resolver, target, 1).callees())
    return (Clue("callee", each.file, each.line, strength / len(called) ** 0.5) for each in called)


def _definitions_named(snapshot: Snapshot, parts: tuple[str, ...], tests: bool) -> list[Defined]:
    """What the last of these parts means, given those before it. Empty if it may mean too much."""
    symbol = Symbol(parts[:-1], parts[-1])
    if symbol.owners and (files := _files_defining(snapshot, symbol.key, tests)):
        return _defined(snapshot, files, Symbol(symbol.owners[-1:], symbol.name))
    if not (files := _files_defining(snapshot, symbol.name, tests)):
        return []
    if symbol.owners and len(files) > 1:
        member = Symbol(symbol.owners[-1:], symbol.name)
        owners = _files_defining(snapshot, symbol.owners[-1], tests) if member.owners[0][0].isupper() else []
        if 0 < len(owners) <= _MOST_FILES and (found := target_named(Subtypes(snapshot), member).definitions):
            return list(found)  # it is inherited
        fits = [symbol.fit(file.path, symbol.name) for file in files]
        files = [file for file, fit in zip(files, fits, strict=True) if fit == max(fits)]
    return _defined(snapshot, files, Symbol((), symbol.name))


def _files_defining(snapshot: Snapshot, key: str, tests: bool) -> list[File]:
    files = []
    for view in snapshot.views:
        if (chunks := view.segment.chunks.get("code")) and len(numbers := chunks.files_defining(key)):
            kept = view.visible[numbers] & (tests | (view.files.arrays["tiers"][numbers] == SOURCE))
            files += [File(view, number) for number in np.unique(numbers[kept]).tolist()]
    return files


def _defined(snapshot: Snapshot, files: list[File], symbol: Symbol) -> list[Defined]:
    found = []
    for file in sorted(files, key=_KEY) if len(files) <= _MOST_FILES else ():
        outline = outline_of(snapshot, file)
        named = (each for each in outline.named(symbol.name) if symbol.names(each.name))
        found += [Defined(outline, each) for each in islice(named, _MOST_IN_FILE)]
    return [each for each in found if tag_of(each.definition.kind) != VALUE] or found
