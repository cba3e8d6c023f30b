"""The symbol that is asked about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from indexer.analysis.code.facts import table
from indexer.analysis.model import Definition
from indexer.search.exact.search import Search
from indexer.search.references.languages import RULES, family_of
from indexer.search.references.sources import Declaration
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.values import Named
from indexer.search.symbols.definitions import Defined, definitions_of
from indexer.search.symbols.outlines import outline_of
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.words import word_search
from indexer.sources.worktree.tiers import FileKey

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_SHORTEST_WORD = 3
_MOST_OWNERS = 10


@dataclass(eq=False)
class Target:
    name: str
    is_bare: bool  # every definition of the name is meant
    definitions: Sequence[Defined]
    declarations: frozenset[Declaration]
    members: list[Declaration]  # those that belong to a type
    owners: list[Declaration]  # their types
    constructed: frozenset[Declaration]  # the classes whose constructor it is
    unplaced: list[Defined]  # the definitions that the facts do not have
    families: frozenset[str | None]  # None is for settings and schemas, which any language may mean
    folders: frozenset[str]
    qualifiers: frozenset[str]  # the last of each definition's; empty if it has none
    words: frozenset[str]  # in those

    @cached_property
    def is_method(self) -> bool:
        """A name that many types have is no one method."""
        is_one = not self.is_bare or len(self.owners) <= _MOST_OWNERS
        return (
            is_one
            and bool(self.members)
            and any(each.definition.kind == "method" for each in self.definitions)
        )


def words_of(name: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _WORDS.findall(name) if len(word) >= _SHORTEST_WORD}


def target_named(resolver: Subtypes, symbol: Symbol) -> Target:
    """In the whole project, whichever of its files are to be listed."""

    def find() -> Target:
        search = word_search(resolver.sources.snapshot, symbol.name, None, resolver.deadline)
        found = list(definitions_of(search, symbol))
        found = found or _inherited(resolver, symbol) or _nested(resolver, symbol)
        name = found[0].definition.name.rpartition(".")[2] if found else symbol.name
        return target_of(resolver, name, found, not symbol.owners and name == symbol.name)

    return resolver.sources.kept((Target, symbol), find)


def listed_definitions(
    resolver: Subtypes, search: Search, symbol: Symbol, start: FileKey | None
) -> Iterator[Defined]:
    """Those of a plain name come lazily, since there may be thousands."""
    if not symbol.owners and "$" not in symbol.name:
        return definitions_of(search, symbol, start)
    found = target_named(resolver, symbol).definitions
    return (each for each in found if not search.globs or search.globs.matches(each.outline.file.path))


def _nested(resolver: Subtypes, symbol: Symbol) -> list[Defined]:
    """`A$B` is a name in JavaScript, and a nested class in a trace of the JVM."""
    outer, _, inner = symbol.name.rpartition("$")
    if not (outer and inner):
        return []
    return list(target_named(resolver, Symbol((*symbol.owners, *outer.split("$")), inner)).definitions)


def target_of(resolver: Subtypes, name: str, definitions: Sequence[Defined], is_bare: bool) -> Target:
    placed = [(each, declaration_of(resolver, each)) for each in definitions]
    # Overloads, and the branches of an `if`, declare one symbol.
    declarations = {own: None for _, each in placed if each for own in _fellows(each)}
    members = [each for each in declarations if "." in each.path]
    owners = list(dict.fromkeys(owner for each in members for owner in resolver.owners(each)))
    constructed = (
        owner
        for each in members
        for owner in resolver.owners(each)
        if each.kind == table.FUNCTION and name in (owner.name, *RULES[each.source.language].constructors)
    )
    qualifiers = {each.definition.name.rpartition(".")[0].rpartition(".")[2] for each in definitions}
    return Target(
        name,
        is_bare,
        definitions,
        frozenset(declarations),
        members,
        owners,
        frozenset(constructed),
        [each for each, declaration in placed if declaration is None],
        frozenset(family_of(each.outline.file) for each in definitions),
        frozenset(each.outline.file.path.rpartition("/")[0] for each in definitions),
        frozenset(qualifiers),
        frozenset(word for each in qualifiers for word in words_of(each)),
    )


def _fellows(declaration: Declaration) -> list[Declaration]:
    is_strict = RULES[declaration.source.language].has_overloads
    found = declaration.source.declared(declaration.path)
    return [each for each in found if not is_strict or each.kind == declaration.kind]


def declaration_of(resolver: Subtypes, defined: Defined) -> Declaration | None:
    source = resolver.sources.of(defined.outline.file)
    return source.at(defined.definition.name_offset, defined.definition.name) if source else None


def defined_by(resolver: Subtypes, declaration: Declaration) -> Defined:
    """A field is in no outline if only an assignment makes it, so it may be given a definition here."""
    file, offset = declaration.source.file, declaration.offset
    outline, line = outline_of(resolver.sources.snapshot, file), file.line_at(offset)
    if (found := outline.around(offset, line)) and found.name_offset == offset:
        return Defined(outline, found)
    name = ".".join(
        filter(None, [*(each.name for each in resolver.owners(declaration)[:1]), declaration.name])
    )
    kind = "variable" if declaration.kind != table.FUNCTION else "method" if "." in name else "function"
    return Defined(outline, Definition(name, kind, line, line, line, offset, offset, offset + len(name)))


def fields_named(resolver: Subtypes, name: str) -> Iterator[Defined]:
    """Of types that have a name. Outlines list neither a struct's, nor those that assignments make."""
    for source in filter(
        None, map(resolver.sources.of, resolver.sources.files([table.member_key(name)], name))
    ):
        resolver.deadline.check()
        for each in {own.path: own for own in reversed(source.members_named(name))}.values():
            if each.kind == table.VARIABLE and any(owner.name for owner in resolver.owners(each)):
                yield defined_by(resolver, each)


def _inherited(resolver: Subtypes, symbol: Symbol) -> list[Defined]:
    """What `Child.name` means where the class does not define the name itself."""
    if not symbol.owners:
        return []
    owner = Symbol(symbol.owners[:-1], symbol.owners[-1])
    owners = definitions_of(
        word_search(resolver.sources.snapshot, owner.name, None, resolver.deadline), owner
    )
    found = dict.fromkeys(each for defined in owners for each in _members(resolver, defined, symbol.name))
    first = {(each.source, each.path): each for each in reversed(found) if each.kind == table.VARIABLE}
    kept = [each for each in found if first.get((each.source, each.path), each) is each]
    kept.sort(key=lambda each: (each.source.file.key, each.offset))
    return [defined_by(resolver, each) for each in kept]


def _members(resolver: Subtypes, owner: Defined, name: str) -> Iterator[Declaration]:
    if declaration := declaration_of(resolver, owner):
        rules = RULES[declaration.source.language]
        for spelled in (name, f"{name}/*") if rules.has_overloads else (name,):
            values = resolver.evaluate(
                declaration.source, f"#{declaration.path} .{spelled.replace(' ', '_')}"
            )
            yield from (each.declaration for each in values if isinstance(each, Named))
