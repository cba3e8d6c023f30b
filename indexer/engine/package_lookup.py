"""Which of a package's definitions its importer means by a name."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import islice

from indexer.analysis.code.chunks import tag_of
from indexer.analysis.code.visibility import is_crates_own
from indexer.api import Deadline
from indexer.search.exact.search import Search
from indexer.search.exposure import Exposure
from indexer.search.symbols.definitions import Defined, definitions_of
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.words import SourceSearch, word_search
from indexer.sources.packages.copies import module_of
from indexer.store.snapshot import Snapshot

_MOST_COMPARED = 200


def likeliest_first(
    exposure: Exposure, search: Search, symbol: Symbol, found: list[Defined]
) -> list[Defined]:
    """These, and those that it exports under the name."""
    every = [*found, *islice(_aliased(search, symbol), _MOST_COMPARED)]
    if found and symbol.owners and all(map(_is_crates_own, found)):
        # A private `mod sync { struct Mutex }` must not hide the Mutex of the folder `sync`.
        named = islice(definitions_of(search, Symbol((), symbol.name)), _MOST_COMPARED)
        public = (each for each in named if not _is_crates_own(each))
        every += (each for each in public if symbol.names_in(each.outline.file.path, each.definition.name))
    return sorted(every, key=partial(_likelihood, exposure))


def _is_crates_own(defined: Defined) -> bool:
    file = defined.outline.file
    return file.path.endswith(".rs") and is_crates_own(file.text(), defined.definition)


def _aliased(search: Search, symbol: Symbol) -> Iterator[Defined]:
    """What a package exports under this name, as in `export { _enum as enum }`."""
    for name in () if symbol.owners else search.snapshot.derived(_originals)(symbol.name):
        own = word_search(search.snapshot, name, search.globs, search.matcher.deadline)
        yield from definitions_of(own, Symbol((), name))


def _originals(snapshot: Snapshot) -> Callable[[str], list[str]]:
    @lru_cache
    def of(name: str) -> list[str]:
        alias = re.compile(
            rf"(?:^|[{{,]|\bimport|::)\s*(?:type )?([\w$]+) as {re.escape(name)}\s*(?:[,;}}]|$)"
        )
        search = SourceSearch(word_search(snapshot, f"as {name}", None, Deadline.current()))
        found = {each for hit in islice(search.hits(), _MOST_COMPARED) for each in alias.findall(hit.text)}
        return sorted(found - {"default", name})

    return of


def _likelihood(exposure: Exposure, defined: Defined) -> tuple[int, ...]:
    """What importing it gives comes first. Of a module and its stubs, the one that says more."""
    file, definition = defined.outline.file, defined.definition
    depth, length = definition.name.count("."), definition.end_line - definition.start_line
    is_untyped, is_key = (
        file.path.endswith("js") and definition.start_line == definition.line,
        definition.kind == "key",
    )
    place = (
        exposure.of(file.path, definition.name),
        _is_crates_own(defined),
        depth,
        definition.kind == "namespace",
        is_untyped,
        module_of(file.path).count("/"),
    )
    return file.tier, is_key, *place, tag_of(definition.kind), -length
