"""From a name alone to the file whose definition of it is most likely meant."""

from collections.abc import Iterator
from itertools import islice

from indexer.analysis.code.chunks import tag_of
from indexer.api import KartotekaError
from indexer.api.sizes import clipped
from indexer.engine.flaws import flaws_holding
from indexer.engine.inquiry import Inquiry
from indexer.engine.locating import symbol_of
from indexer.engine.package_imports import importing
from indexer.engine.paths import Target
from indexer.search.exact.search import Search
from indexer.search.ranking.code.ranking import ASIDE
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.target import fields_named, target_named
from indexer.search.suggestions import similar_names
from indexer.search.symbols.definitions import Defined, definitions_of
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.words import word_search
from indexer.sources.worktree.sandbox import shown
from indexer.store.snapshot import Snapshot
from indexer.text.globs import Globs

_MOST_COMPARED = 200
_MOST_NAMED = 5
_NAMED_CHARS = 120


def place_defining(inquiry: Inquiry, snapshot: Snapshot, text: str, folder: str) -> Target:
    """The other definitions are noted."""
    symbol = symbol_of(text)
    search = word_search(
        snapshot, symbol.name, Globs((), shown(folder)) if folder else None, inquiry.deadline
    )
    outlined = list(islice(definitions_of(search, symbol), _MOST_COMPARED))
    if package := inquiry.package:
        from indexer.engine.package_lookup import likeliest_first

        if found := likeliest_first(package.exposure, search, symbol, outlined):
            text, outlined = text if found[0] in outlined else found[0].definition.name, found
        elif package.installed.ecosystem == "cargo" and symbol.name.endswith("!") and symbol.name.strip("!"):
            return place_defining(inquiry, snapshot, str(symbol).rstrip("!"), folder)
        elif symbol.owners and not symbol.owners[0][:1].isupper():
            # The importer's own name for the package, as in np.array or z.object.
            return place_defining(inquiry, snapshot, str(Symbol(symbol.owners[1:], symbol.name)), folder)
        elif wider := package.wider(snapshot, symbol.name):
            return place_defining(inquiry, wider, text, folder)
        elif any(search.hits()):  # else its owner's whole family would be parsed in vain
            found = sorted(islice(_members(search, symbol), _MOST_COMPARED), key=_likelihood)
    else:
        found = sorted(outlined or islice(_members(search, symbol), _MOST_COMPARED), key=_likelihood)
    if not found:
        raise _undefined(inquiry, search, symbol)
    best = found[0].outline.file
    if others := [each for each in found[1:] if each.outline.file != best or not outlined]:
        inquiry.note("also_defined_in", _listed(others))
    return Target(best, symbol=text) if outlined else Target(best, found[0].definition.line)


def _members(search: Search, symbol: Symbol) -> Iterator[Defined]:
    """What a type inherits, and the fields that no outline lists."""
    resolver = Subtypes(search.snapshot)
    found = (
        target_named(resolver, symbol).definitions if symbol.owners else fields_named(resolver, symbol.name)
    )
    return (each for each in found if not search.globs or search.globs.matches(each.outline.file.path))


def _likelihood(defined: Defined) -> tuple[int, ...]:
    """Source before tests and examples, a top-level name before a member, a type before a function."""
    file, definition = defined.outline.file, defined.definition
    aside = definition.kind == "key" or bool(ASIDE.search(file.path))
    depth, length = definition.name.count("."), definition.end_line - definition.line
    return file.tier, aside, depth, tag_of(definition.kind), -length


def _listed(found: list[Defined]) -> list[str]:
    places = [
        f"{outline.file.path}:{definition.line} {definition.name}"[-_NAMED_CHARS:]
        for outline, definition in found[:_MOST_NAMED]
    ]
    return places + ["and more (find_symbol_usages lists all)"] * (len(found) > _MOST_NAMED)


def _undefined(inquiry: Inquiry, search: Search, symbol: Symbol) -> KartotekaError:
    if inquiry.incomplete:
        return KartotekaError(
            "not_indexed",
            f"The index is still being built and has no {str(symbol)!r} yet. Try again shortly.",
        )
    everywhere = search.varied(search.matcher, None)
    package, where = inquiry.package, " there" * bool(search.globs)
    if package and not where:
        from indexer.engine.package_names import nearest_definitions, passed_on

        passed, nearest = passed_on(inquiry, symbol), nearest_definitions(inquiry, symbol)
        told = [" {} may be among what it re-exports: ask with package={}.".format(*passed)] if passed else []
        if told := told + [f" Nearest: {nearest}."] * bool(nearest):
            return KartotekaError("not_found", f"{package.installed.label} has no {symbol}.{''.join(told)}")
    if not package and (imported := importing(inquiry, search.snapshot, symbol)):
        remedy = 'It is imported from {}: add package="{}".'.format(*imported)
    elif others := list(islice(definitions_of(everywhere, Symbol((), symbol.name)), _MOST_NAMED + 1)):
        remedy = f"That name is defined at {', '.join(_listed(others))}."
    elif flaws := flaws_holding(search):
        remedy = f"The word is in files that could not be parsed whole: {', '.join(flaws)}."
    elif hit := next(everywhere.hits(), None):
        remedy = f"The word is at {hit.file.path}:{hit.line}; find_symbol_usages lists its usages."
    elif near := similar_names(search.snapshot, symbol.name):
        remedy = f"Nearest: {clipped(', '.join(near))}."
        if not package and (imported := importing(inquiry, search.snapshot, Symbol((), near[0]))):
            remedy += ' {} is imported from {}: add package="{}".'.format(clipped(near[0]), *imported)
    else:
        remedy = "search_code finds code by a description."
    where = where or (f" in {package.installed.label}" if package else "")
    return KartotekaError("not_found", f"No definition of {str(symbol)!r} was found{where}. {remedy}")
