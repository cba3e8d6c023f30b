"""Downwards in the hierarchy: subtypes, implementers and overrides, found through the index."""

from collections.abc import Iterable
from itertools import islice

from indexer.analysis.code.facts import table
from indexer.search.references.languages import RULES
from indexer.search.references.resolver import Resolver
from indexer.search.references.sources import Declaration
from indexer.search.references.values import Foreign, Instance

_MOST_ALIASES = 50
_MOST_HEIRS = 60  # direct ones


class Subtypes(Resolver):
    def spellings(self, name: str) -> list[str]:
        """The name, and each that a re-export gives to something of that name."""
        names = [name]
        for known in names:
            key = table.relation_key(table.ALIAS, known)
            aliases = (alias for source in self.sources.filed(key, known) for alias in source.listed(key))
            names += [alias for alias in dict.fromkeys(aliases) if alias not in names][
                : _MOST_ALIASES - len(names)
            ]
        return names

    def _based_on(self, name: str) -> Iterable[Declaration]:
        """The types that have a base of this name, which may be another type's."""
        for spelling in self.spellings(name):
            key = table.relation_key(table.SUBTYPE, spelling)
            for source in filter(None, map(self.sources.of, self.sources.files([key], spelling))):
                self.deadline.check()
                for each in filter(None, map(source.type_at, source.listed(key))):
                    yield from (each.kind == table.EXTENSION and self.extended(each)) or (each,)

    def derived(self, types: Iterable[Declaration]) -> list[Declaration]:
        """Through any number of bases."""
        roots = set(types)
        names, found = list(dict.fromkeys(each.name for each in roots)), dict[Declaration, None]()
        seen = set(names)
        for name in names:
            for each in self._based_on(name):
                if roots & (self.lineage(each) - {each}):
                    found[each] = None
                    names += [each.name] * bool(each.name and each.name not in seen)
                    seen.add(each.name)
        return list(found)

    def derived_from_foreign(self, name: str) -> list[Declaration]:
        direct = [
            each
            for each in self._based_on(name)
            if any(isinstance(base, Foreign) and base.name == name for base in self.ancestors(each))
        ]
        return direct + self.derived(direct)

    def required(self, interface: Declaration) -> list[Declaration]:
        """Its methods, with those of its bases."""
        types = [interface, *(each.type for each in self.ancestors(interface) if isinstance(each, Instance))]
        members = (member for each in types for member in each.source.members_of(each.path))
        return [member for member in members if member.kind == table.FUNCTION]

    def satisfies(self, type_: Declaration, interface: Declaration) -> bool:
        """Whether it has all the interface's methods, in a language where that is enough."""
        if interface.kind != table.INTERFACE or not RULES[interface.source.language].is_structural:
            return False
        return self.sources.kept(
            (Subtypes.satisfies, type_, interface), lambda: self._has_all(type_, interface)
        )

    def _has_all(self, type_: Declaration, interface: Declaration) -> bool:
        required, is_generic = (
            self.required(interface),
            self._is_generic(interface) or self._is_generic(type_),
        )
        return bool(required) and all(
            any(_same_types(own, wanted, is_generic) for own in self.find(type_, wanted.name, False))
            for wanted in required
        )

    def _is_generic(self, type_: Declaration) -> bool:
        return any(each.kind == table.PARAMETER for each in type_.source.members_of(type_.path))

    def implementers(self, interface: Declaration) -> list[Declaration]:
        """Those that satisfy it. One may have the methods only through what it embeds."""
        if not (required := self.required(interface)) or not self.satisfies(interface, interface):
            return []
        named = self.members_named(max((each.name for each in required), key=len), interface.source.language)
        owners = [owner for member in named for owner in self.owners(member)]
        candidates = dict.fromkeys([*owners, *self.derived(owners)])
        return [each for each in candidates if each is not interface and self.satisfies(each, interface)]

    def heirs(self, type_: Declaration) -> list[Declaration]:
        """The types in which its members may meet those of an unrelated type: all for an interface.

        A class with many subclasses is a framework's base and no mixin, and finding them all takes long.
        """

        def find() -> list[Declaration]:
            if type_.kind == table.INTERFACE:
                is_declared = RULES[type_.source.language].has_overriding
                return self.derived([type_]) if is_declared else self.implementers(type_)
            is_few = len(list(islice(self._based_on(type_.name), _MOST_HEIRS + 1))) <= _MOST_HEIRS
            return self.derived([type_]) if is_few else []

        return self.sources.kept((Subtypes.heirs, type_), find) if type_.name else []

    def run_by(self, type_: Declaration, member: Declaration) -> list[Declaration]:
        """The methods that run when a member of one of its bases is called on a type."""
        for above in (type_, *(each.type for each in self.ancestors(type_) if isinstance(each, Instance))):
            own = self.declared_in(above, member.name)
            if above.kind != table.INTERFACE and (found := [e for e in own if may_override(e, member)]):
                return found
        return []

    def is_subtype(self, type_: Declaration, base: Declaration) -> bool:
        """As far as calls are dispatched: whether a variable of the base can hold an instance of the type."""
        if RULES[base.source.language].has_overriding:
            return base in self.lineage(type_)
        return type_ is base or self.satisfies(type_, base)

    def overrides(self, member: Declaration, base: Declaration) -> bool:
        return (
            member is not base
            and may_override(member, base)
            and any(
                own is not other and self.is_subtype(own, other)
                for own in self.owners(member)
                for other in self.owners(base)
            )
        )

    def implementing(self, base: Declaration) -> dict[Declaration, list[Declaration]]:
        """The methods that an interface's implementers have for one of its own, each with those types.

        They may be inherited from a type that does not implement the interface.
        """

        def find() -> dict[Declaration, list[Declaration]]:
            found: dict[Declaration, list[Declaration]] = {}
            interfaces = (each for each in self.owners(base) if each.kind == table.INTERFACE)
            for heir in (heir for each in interfaces for heir in self.heirs(each)):
                for own in self.run_by(heir, base):
                    found.setdefault(own, []).append(heir)
            return found

        return self.sources.kept((Subtypes.implementing, base), find)


def may_override(member: Declaration, base: Declaration) -> bool:
    rules = RULES[base.source.language]
    if base.name in rules.constructors or any(
        each.signature.endswith(table.FINAL) for each in (member, base)
    ):
        return False
    if not rules.has_overloads:
        return base.kind != table.PARAMETER
    return RULES[member.source.language].agrees(member, base)


def _same_types(own: Declaration, wanted: Declaration, is_generic: bool) -> bool:
    if is_generic:
        return own.signature.count(",") == wanted.signature.count(",")
    return own.signature == wanted.signature
