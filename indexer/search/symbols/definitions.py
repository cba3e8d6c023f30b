"""Where a symbol is defined, lazily, in the fixed order of files."""

from collections.abc import Iterator
from heapq import merge
from itertools import chain, islice, takewhile
from typing import NamedTuple

from indexer.analysis.code.symbols import setting_key
from indexer.analysis.model import Definition
from indexer.search.exact.search import Search
from indexer.search.symbols.outlines import FileOutline, outlines_of
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.words import SourceSearch
from indexer.sources.worktree.tiers import FileKey
from indexer.store.snapshot import File, SegmentView

# A word that is a key in more places than this, as `name` is, tells none of them.
_MOST_BARE_KEYS = 20


class Defined(NamedTuple):
    outline: FileOutline
    definition: Definition


def definitions_of(search: Search, symbol: Symbol, start: FileKey | None = None) -> Iterator[Defined]:
    """Those in code. Only if it has none, the keys of that name in settings."""
    in_code = code_definitions_of(search, symbol)
    if first := next(in_code, None):
        yield from code_definitions_of(search, symbol, start) if start else chain([first], in_code)
    elif symbol.owners:
        yield from _keys(search, symbol, start)
    elif len(keys := list(islice(_keys(search, symbol, None), _MOST_BARE_KEYS + 1))) <= _MOST_BARE_KEYS:
        yield from (each for each in keys if start is None or each.outline.file.key >= start)


def key_lines(search: Search, symbol: Symbol) -> set[tuple[File, int]]:
    """The lines of settings that are given as definitions, and so are no usages."""
    keys = takewhile(lambda each: each.definition.kind == "key", definitions_of(search, symbol))
    return {(each.outline.file, each.definition.line) for each in keys}


def code_definitions_of(search: Search, symbol: Symbol, start: FileKey | None = None) -> Iterator[Defined]:
    """`search` is for the symbol's last name. A qualifier that no definition has may be a module's."""
    if not symbol.owners:
        return _exact(search, symbol, start)
    exact = _exact(search, symbol, None)
    if (first := next(exact, None)) is None:
        return _by_module(search, symbol, start)
    return _exact(search, symbol, start) if start else chain([first], exact)


def _exact(search: Search, symbol: Symbol, start: FileKey | None) -> Iterator[Defined]:
    owner = "".join(symbol.owners[-1:]).encode()
    # Before a view has its symbols, only a file that also has the owner's name is worth parsing.
    files = _files(search, symbol.key, start)
    files = (file for file in files if "code" in file.view.segment.chunks or owner in file.text())
    return (each for each in _named(search, symbol.name, files) if symbol.names(each.definition.name))


def _keys(search: Search, symbol: Symbol, start: FileKey | None) -> Iterator[Defined]:
    found = _named(search, symbol.name, _files(search, setting_key(symbol.key), start, is_source=False))
    return (each for each in found if each.definition.kind == "key" and symbol.names(each.definition.name))


def _by_module(search: Search, symbol: Symbol, start: FileKey | None) -> Iterator[Defined]:
    """Those whose module fits the qualifier best."""
    files = (file for file in _files(search, symbol.name, None) if symbol.owners[0] in file.path)
    fits = [
        (symbol.fit(each.outline.file.path, each.definition.name), each)
        for each in _named(search, symbol.name, files)
    ]
    best = max((fit for fit, _ in fits), default=0) or None
    return (each for fit, each in fits if fit == best and (not start or each.outline.file.key >= start))


def _named(search: Search, name: str, files: Iterator[File]) -> Iterator[Defined]:
    for outline in outlines_of(search.snapshot, files):
        search.matcher.deadline.check()
        yield from (Defined(outline, definition) for definition in outline.named(name))


def _files(search: Search, key: str, start: FileKey | None, *, is_source: bool = True) -> Iterator[File]:
    views = search.snapshot.views
    return merge(
        *(_view_files(search, view, key, start, is_source) for view in views), key=lambda file: file.key
    )


def _view_files(
    search: Search, view: SegmentView, key: str, start: FileKey | None, is_source: bool
) -> Iterator[File]:
    """Before a view has its symbols, any file that holds the word may define it."""
    if (chunks := view.segment.chunks.get("code")) is None:
        hits = SourceSearch(search, grammar=is_source).view_hits(
            view, start and (start, 0), one_per_file=True
        )
        yield from (hit.file for hit in hits)
    elif len(numbers := chunks.files_defining(key)):
        numbers = numbers[view.visible[numbers]]
        if start:
            numbers = numbers[numbers >= view.first_from(start)]
        if search.globs:
            numbers = numbers[view.chosen(search.globs, numbers)]
        yield from (File(view, number) for number in sorted(set(numbers.tolist())))
