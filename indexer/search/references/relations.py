"""Beyond a target's own uses: what implements it, and chains of callers and callees."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from indexer.analysis.code.facts import table, terms
from indexer.search.references.languages import RULES, family_of
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.target import Target, target_of
from indexer.search.references.uses import ELSEWHERE, RESOLVED, Reference, Uses, receiver_at
from indexer.search.references.values import Guess, Named, Vague
from indexer.search.symbols.definitions import Defined, definitions_of
from indexer.search.symbols.outlines import outline_of
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.words import word_search

MOST_FOLLOWED = 300  # functions on one level of a chain
MOST_GUESSES = 3  # definitions that a call with an unknown receiver is said to possibly mean

_FUNCTIONS = frozenset({"function", "method", "macro"})
_NAME = re.compile(r"[\w$]+")
_NAME_BYTES = 200


def _at(declaration: Declaration, kind: str, rank: int = RESOLVED) -> Reference:
    file = declaration.source.file
    return Reference(file, file.line_at(declaration.offset), declaration.offset, kind, rank)


def _ordered(references: Iterable[Reference]) -> list[Reference]:
    """The surest one of each line."""
    found = sorted(references, key=lambda each: (each.rank, each.place, each.offset, each.via))
    first = {each.place: each for each in reversed(found)}
    return [each for each in found if first[each.place] is each]


def overrides(resolver: Subtypes, target: Target) -> list[Reference]:
    def find() -> list[Reference]:
        languages = sorted({each.source.language for each in target.members})
        named = (each for language in languages for each in resolver.members_named(target.name, language))
        found = (each for each in named if each.kind != table.IMPORT and _is_first(each))
        return _ordered(
            _at(each, "implementation")
            for each in found
            if any(
                resolver.overrides(each, own) or each in resolver.implementing(own) for own in target.members
            )
        )

    return resolver.sources.kept((overrides, target), find)


def lookalikes(resolver: Subtypes, target: Target) -> list[Reference]:
    """The methods that may implement an interface's without saying so, as TypeScript and Python allow."""
    found: list[Declaration] = []
    for interface in (each for each in target.owners if each.kind == table.INTERFACE):
        rules = RULES[language := interface.source.language]
        if rules.is_structural and rules.has_overriding:
            found += [
                each
                for each in resolver.members_named(target.name, language)
                if each.kind == table.FUNCTION and each not in target.declarations
                if any(_may_be_taken_for(resolver, owner, interface) for owner in resolver.owners(each))
            ]
    known = {each.place for each in overrides(resolver, target)} if found else ()
    alike = _ordered(_at(each, "implementation", ELSEWHERE) for each in found)
    return [each for each in alike if each.place not in known]


def _may_be_taken_for(resolver: Subtypes, type_: Declaration, interface: Declaration) -> bool:
    """An object of no known type need not have all the methods, since some may be optional."""
    is_loose = not type_.name and len(resolver.lineage(type_)) == 1
    return type_.kind == table.CLASS and (is_loose or resolver.satisfies(type_, interface))


def _is_first(declaration: Declaration) -> bool:
    """Assigning a field again overrides nothing more."""
    return (
        declaration.kind != table.VARIABLE or declaration.source.declared(declaration.path)[0] is declaration
    )


def implementations(resolver: Subtypes, target: Target) -> list[Reference]:
    types = [each for each in target.declarations if each.is_type]
    found = [_at(each, "implementation") for each in resolver.derived(types)]
    if not target.definitions:
        found += [_at(each, "implementation") for each in resolver.derived_from_foreign(target.name)]
    for interface in types:
        is_sure = not RULES[interface.source.language].has_overriding
        alike = (each for each in resolver.implementers(interface) if each.name)
        found += [_at(each, "implementation", RESOLVED if is_sure else ELSEWHERE) for each in alike]
    return _ordered([*found, *overrides(resolver, target), *lookalikes(resolver, target)])


class Chain:
    """Level by level. Only resolved calls are followed, and each function once."""

    def __init__(self, resolver: Subtypes, target: Target, depth: int) -> None:
        self._resolver, self._target, self._depth = resolver, target, depth
        self.is_cut = False
        self.untraced: dict[str, None] = {}  # the names of calls that may mean too many things

    def callers(self) -> Iterator[list[Reference]]:
        return self._levels(self._calls_of)

    def callees(self) -> Iterator[list[Reference]]:
        return self._levels(
            lambda target: [each for one in target.definitions for each in self._calls_in(one)]
        )

    def _levels(self, step: Callable[[Target], list[Reference]]) -> Iterator[list[Reference]]:
        targets, shown = [self._target], set[object]()
        followed = {_key(each) for each in self._target.definitions}
        for depth in range(1, self._depth + 1):
            found = (
                each._replace(depth=depth, via=target.definitions[0].definition.name if depth > 1 else "")
                for target in targets
                for each in step(target)
            )
            level = _ordered(each for each in found if each.place not in shown)
            shown.update(each.place for each in level if each.rank == RESOLVED)
            yield level
            if depth < self._depth:
                functions = {
                    _key(each): each for each in self._functions(level) if _key(each) not in followed
                }
                followed.update(functions)
                self.is_cut |= len(functions) > MOST_FOLLOWED
                targets = list(map(self._target_of, islice(functions.values(), MOST_FOLLOWED)))

    def _functions(self, level: list[Reference]) -> Iterator[Defined]:
        for each in (each for each in level if each.rank == RESOLVED):
            self._resolver.deadline.check()
            outline = outline_of(self._resolver.sources.snapshot, each.file)
            around = outline.around(each.offset, each.line)
            if around and each.kind == "callee" and around.kind == "class":
                made = (
                    own for name in ("__init__", "constructor", around.name) for own in outline.named(name)
                )
                around = next((own for own in made if own.name.rpartition(".")[0] == around.name), None)
            if around and around.kind in _FUNCTIONS:
                yield Defined(outline, around)

    def _target_of(self, defined: Defined) -> Target:
        def make() -> Target:
            name = defined.definition.name.rpartition(".")[2]
            is_alone = (
                not self._resolver.sources.of(defined.outline.file) and len(self._named(name, defined)) == 1
            )
            return target_of(self._resolver, name, [defined], is_alone)

        return self._resolver.sources.kept((Chain, *_key(defined)), make)

    def _calls_of(self, target: Target) -> list[Reference]:
        uses = Uses(self._resolver, target)
        files = list(uses.files(None))
        return [*uses.resolved(files, "call"), *uses.possible(files, "call")]

    def _calls_in(self, defined: Defined) -> Iterator[Reference]:
        (outline, definition), file = defined, defined.outline.file
        end = file.view.files.line_offset(file.number, definition.end_line + 1) - file.offset
        offsets, source = outline.calls_between(definition.name_offset, end), self._resolver.sources.of(file)
        if source is None:
            for offset in offsets:
                yield from self._by_name(defined, offset)
            return
        called = self._resolver.sources.kept((_called, source), lambda: _called(source))
        for term in dict.fromkeys(called[offset] for offset in offsets if offset in called):
            self._resolver.deadline.check()
            yield from self._by_term(source, term)

    def _by_term(self, source: Source, term: str) -> Iterator[Reference]:
        values, name = self._resolver.evaluate(source, term), terms.last_name(term)
        if named := [each.declaration for each in values if isinstance(each, Named)]:
            yield from (_at(each, "callee") for each in named if _is_first(each))
        elif guessed := [each.named.declaration for each in values if isinstance(each, Guess)]:
            yield from (_at(each, "callee", ELSEWHERE) for each in guessed[:MOST_GUESSES])
        elif not values or Vague.UNKNOWN in values:
            members = self._resolver.members_named(name, source.language)
            guesses = [each for each in members if each.kind == table.FUNCTION]
            if len(guesses) > MOST_GUESSES:
                self.untraced[name] = None
            else:
                yield from (_at(each, "callee", ELSEWHERE) for each in guesses)

    def _by_name(self, caller: Defined, offset: int) -> Iterator[Reference]:
        file = caller.outline.file
        if name := _NAME.match(file.between(offset, offset + _NAME_BYTES)):
            is_free = receiver_at(file, offset) in ("", "self", "this", "$this")
            own = [Defined(caller.outline, each) for each in caller.outline.named(name[0])] if is_free else []
            found = own or self._named(name[0], caller)
            if len(found) > MOST_GUESSES:
                self.untraced[name[0]] = None
                return
            rank = RESOLVED if is_free and len(found) == 1 else ELSEWHERE
            for outline, definition in found:
                yield Reference(outline.file, definition.line, definition.name_offset, "callee", rank)

    def _named(self, name: str, kin: Defined) -> list[Defined]:
        """The first few definitions of a name in a family of languages."""
        search = word_search(self._resolver.sources.snapshot, name, None, self._resolver.deadline)
        found, family = definitions_of(search, Symbol((), name)), family_of(kin.outline.file)
        return list(
            islice((each for each in found if family_of(each.outline.file) == family), MOST_GUESSES + 1)
        )


def _key(defined: Defined) -> tuple[object, int]:
    return defined.outline.file, defined.definition.name_offset


def _called(source: Source) -> dict[int, str]:
    """The term at each offset."""
    uses = source.table.uses()
    return {int(place, 16) >> table.KIND_BITS: term for term, places in uses for place in places.split(",")}
