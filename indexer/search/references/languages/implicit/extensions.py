"""What follows a dot: a member, or an extension that is in scope."""

from typing import ClassVar

from indexer.analysis.code.facts import table, terms
from indexer.search.references.languages.implicit.overloads import (
    Overloading,
    guessed,
    has,
    is_extension,
    names_type,
    types_of,
)
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Resolving
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.values import (
    FOREIGN_RESULT,
    UNKNOWN,
    Foreign,
    Guess,
    Instance,
    Module,
    Named,
    Parameter,
    Vague,
    Value,
    Values,
    distinct,
    returning,
)

_ROOTS = ("Any", "Object")


class Extending(Overloading):
    collections: ClassVar[frozenset[str]]  # the standard library's types that are all one of `iterables`
    iterables: ClassVar[frozenset[str]]

    def is_in_scope(self, resolver: Resolving, source: Source, extension: Declaration) -> bool:
        raise NotImplementedError

    def may_be_in_scope(self, resolver: Resolving, source: Source, extension: Declaration) -> bool:
        is_partial = extension.path.startswith("+")
        return extension.source is source or is_partial or not has(extension, table.PRIVATE)

    def extensions_named(self, resolver: Resolving, source: Source, name: str) -> tuple[Declaration, ...]:
        return _in_classes(resolver, source.language, name)

    def select(self, resolver: Resolving, source: Source, value: Value, name: str) -> Values:
        if isinstance(value, Module):
            return resolver.member((value,), name, self)
        if isinstance(value, Parameter):
            bounds = resolver.evaluate(value.declaration.source, value.declaration.term)
            known = tuple(UNKNOWN[0] if isinstance(each, Parameter) else each for each in bounds)
            return resolver.stepped(source, known, f".{name}") or UNKNOWN
        is_static = names_type(value)
        if isinstance(value, Named) and is_static:
            value = next(iter(instances(resolver, value.declaration)), Vague.UNKNOWN)
        for spelled in self.forms(name):
            if found := self.of_receiver(resolver, source, value, spelled, is_static):
                is_sure = any(not isinstance(each, Guess) for each in found)
                return found if is_sure else found + self._missing(resolver, value, name)
        return self._missing(resolver, value, name)

    def of_receiver(
        self, resolver: Resolving, source: Source, value: Value, name: str, is_static: bool = False
    ) -> Values:
        """Its members or its extensions. Between the two only the arguments' types can decide."""
        members = self.members(resolver, value, name, is_static) if isinstance(value, Instance) else ()
        extensions = () if "/<" in name else self._extensions(resolver, source, value, name)
        is_open = members and name[-1].isdecimal() and any(isinstance(each, Named) for each in extensions)
        return (
            guessed(members + extensions)
            if is_open
            else members + guessed(extensions)
            if members
            else extensions
        )

    def _missing(self, resolver: Resolving, value: Value, name: str) -> Values:
        """The member of a library's type, or one that a smart cast or generated code gives."""
        plain, _, form = name.partition("/")
        if isinstance(value, Instance):
            bases = resolver.foreign_bases(value)
            found = distinct(each for base in bases for each in self._missing(resolver, base, name))
            fitting = (
                each for type_ in types_of(resolver, value) for each in resolver.declared_in(type_, plain)
            )
            return (found or UNKNOWN) + tuple(Guess(Named(each, value)) for each in fitting)
        if not isinstance(value, Foreign):
            return resolver.member((value,), name, self) if isinstance(value, Vague) else UNKNOWN
        if value.arguments and plain in self.library:
            result = self.library[plain](value)
            return returning(result) if form else result
        if value.name in _ROOTS or value.name == terms.TUPLE:
            return FOREIGN_RESULT
        return (Foreign(plain) if form.startswith("<") else Vague.FOREIGN_MEMBER,)

    def _extensions(self, resolver: Resolving, source: Source, value: Value, name: str) -> Values:
        plain, _, form = name.partition("/")
        sure: dict[int, list[Value]] = {}
        unsure: list[Value] = []
        for each in self.extensions_named(resolver, source, plain):
            if not self.fits(each, form):
                continue
            distance, named = self._distance(resolver, value, each), Named(each)
            if distance is not None and distance >= 0 and self.is_in_scope(resolver, source, each):
                sure.setdefault(distance, []).append(named)
            elif distance is not None and self.may_be_in_scope(resolver, source, each):
                unsure.append(Guess(named))
        nearest, *others = [tuple(sure[distance]) for distance in sorted(sure)] or [()]
        return nearest + tuple(guess for each in others for guess in guessed(each)) + tuple(unsure)

    def _distance(self, resolver: Resolving, value: Value, extension: Declaration) -> int | None:
        """From a receiver up to the type that is extended. Negative if that is unsure, None if it is none."""
        number = extension.signature.partition(table.EXTENDS)[2].partition(" ")[0]
        wanted = next(iter(resolver.evaluate(extension.source, f"|{number}")), Vague.UNKNOWN)
        if not isinstance(value, Instance | Foreign):
            return -1
        lineage = [value, *resolver.ancestors(value.type)] if isinstance(value, Instance) else [value]
        if not isinstance(wanted, Instance | Foreign) or (
            isinstance(wanted, Foreign) and wanted.name in _ROOTS
        ):
            return len(lineage)
        for distance, each in enumerate(lineage):
            if (
                isinstance(each, Instance)
                and isinstance(wanted, Instance)
                and each.type.path == wanted.type.path
            ):
                return distance
            if isinstance(each, Foreign) and isinstance(wanted, Foreign) and self._is_one(each, wanted):
                return distance
        if isinstance(wanted, Instance):  # a smart cast may make it one
            is_below = isinstance(value, Foreign) or value.type in resolver.lineage(wanted.type)
            return -1 if is_below or any(isinstance(each, Vague) for each in lineage) else None
        return None if all(isinstance(each, Instance) for each in lineage) else -1

    def _is_one(self, value: Foreign, wanted: Foreign) -> bool:
        return value.name == wanted.name or (value.name in self.collections and wanted.name in self.iterables)


@remembered(())
def _in_classes(resolver: Resolving, language: str, name: str) -> tuple[Declaration, ...]:
    return tuple(filter(is_extension, resolver.members_named(name, language)))


def instances(resolver: Resolving, type_: Declaration) -> Values:
    values = resolver.evaluate(type_.source, f"#{type_.path} +")
    return tuple(each for each in values if isinstance(each, Instance | Foreign))
