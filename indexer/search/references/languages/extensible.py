"""Looking names up where extensions add members to any type, and receivers may be implicit: Kotlin and C#.

A name's form, after its `/`, says what it may be: a number for a call, `*` for a reference to a function,
`<` for a type (`<2` with two parameters), `?` for anything, and none for a value.
"""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from indexer.analysis.code.facts import table, terms
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Resolving, Rules
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.values import (
    FOREIGN_RESULT,
    UNKNOWN,
    Foreign,
    Guess,
    Instance,
    Mode,
    Module,
    Named,
    Parameter,
    Vague,
    Value,
    Values,
    distinct,
)

_TYPES = (table.CLASS, table.INTERFACE, table.TYPE, table.PARAMETER)
_ROOTS = ("Any", "Object")


class Extensible(Rules):
    has_overloads = True
    collections: ClassVar[frozenset[str]]  # the standard library's types that are all one of `iterables`
    iterables: ClassVar[frozenset[str]]

    def outermost(self, resolver: Resolving, source: Source, scopes: Values, name: str) -> Values:
        """What no receiver has."""
        raise NotImplementedError

    def is_in_scope(self, resolver: Resolving, source: Source, extension: Declaration) -> bool:
        raise NotImplementedError

    def implicitly(self, resolver: Resolving, source: Source, receiver: Value, name: str) -> Values:
        raise NotImplementedError

    def is_type_name(self, name: str) -> bool:
        """Of one that the project does not declare."""
        raise NotImplementedError

    def forms(self, name: str) -> list[str]:
        """The name, and what it may mean if nothing has that form."""
        plain, _, form = name.partition("/")
        return [name, plain] if form == "*" or form.isdecimal() else [name]

    def agrees(self, member: Declaration, base: Declaration) -> bool:
        is_meant = has(member, table.OVERRIDE) or has(base, table.REQUIRED)
        return is_meant and member.kind == base.kind and member.most == base.most

    def step(self, resolver: Resolving, source: Source, values: Values, step: str) -> Values | None:
        if step[0] == terms.MEMBER:
            selected = (self._select(resolver, source, each, step[1:]) for each in resolver.settled(values))
            return distinct(each for found in selected for each in found)
        if step[0] == terms.FREE:
            return _looked_up(resolver, self, source, values, step[1:])
        if step == "~own":  # a type in its own header
            return values[:1] if len(values) == 1 else tuple(each for each in values if _is_type(each))
        if step.startswith("~part"):
            return distinct(each for one in resolver.settled(values) for each in _part(one, int(step[5:])))
        return None

    # After a dot

    def _select(self, resolver: Resolving, source: Source, value: Value, name: str) -> Values:
        if isinstance(value, Module):
            return resolver.member((value,), name, self)
        if isinstance(value, Parameter):
            bounds = resolver.evaluate(value.declaration.source, value.declaration.term)
            known = tuple(UNKNOWN[0] if isinstance(each, Parameter) else each for each in bounds)
            return self.step(resolver, source, known, f".{name}") or UNKNOWN
        is_static = _is_type(value)
        if isinstance(value, Named) and is_static:
            value = next(iter(instances(resolver, value.declaration)), Vague.UNKNOWN)
        for spelled in self.forms(name):
            if found := self.of_receiver(resolver, source, value, spelled, is_static):
                is_sure = any(not isinstance(each, Guess) for each in found)
                return found if is_sure else found + self._missing(resolver, value, name)
        return self._missing(resolver, value, name)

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
            return self.from_library(value, plain, form)
        if value.name in _ROOTS or value.name == terms.TUPLE:
            return FOREIGN_RESULT
        return (Foreign(plain) if form.startswith("<") else Vague.FOREIGN_MEMBER,)

    def from_library(self, value: Foreign, name: str, form: str) -> Values:
        result = self.library[name](value)
        return (Foreign(terms.FUNCTION_TYPE, True, (result,)),) if form else result

    def of_receiver(
        self, resolver: Resolving, source: Source, value: Value, name: str, is_static: bool = False
    ) -> Values:
        """Its members, or else the extensions of it. Arguments' types may choose any that fits."""
        members = self.members(resolver, value, name, is_static) if isinstance(value, Instance) else ()
        extensions = () if "/<" in name else self._extensions(resolver, source, value, name)
        return members + guessed(extensions) if members else extensions

    def members(self, resolver: Resolving, instance: Instance, name: str, is_static: bool) -> Values:
        found: list[Value] = []
        overridden = 0
        for type_ in types_of(resolver, instance):
            declared = resolver.declared_in(type_, path_of(name))
            own = [each for each in declared if each.name != type_.name or each.kind != table.FUNCTION]
            values = self.chosen(resolver, [each for each in own if not is_extension(each)], name, instance)
            if not found:
                found += values
            elif len(values) > overridden and name[-1].isdecimal() and "/<" not in name:
                found += guessed(values)  # further overloads
            overridden = max(overridden, len(values) if type_.kind == table.INTERFACE else 0)
            overridden += sum(
                isinstance(each, Named) and has(each.declaration, table.OVERRIDE) for each in values
            )
        return tuple(found)

    def chosen(
        self,
        resolver: Resolving,
        declared: Iterable[Declaration],
        name: str,
        receiver: Instance | None = None,
    ) -> Values:
        """Those that have the name's form. An import gives way to what it imports."""
        form, found = name.partition("/")[2], list[Value]()
        for each in declared:
            if each.kind == table.IMPORT and receiver:  # what a companion lends to its class
                lent = (own for own in _imported(resolver, each, form) if isinstance(own, Named))
                found += [own for own in lent if self.fits(own.declaration, form)]
            elif each.kind == table.IMPORT:
                found += _imported(resolver, each, form)
            elif self.fits(each, form):
                found.append(Named(each, receiver))
        return tuple(found)

    def fits(self, declaration: Declaration, form: str) -> bool:
        if form.startswith("<"):
            return declaration.kind in _TYPES
        if declaration.kind != table.FUNCTION:
            return form in ("", "?")
        return declaration.takes(int(form)) if form.isdecimal() else bool(form)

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

    def extensions_named(self, resolver: Resolving, source: Source, name: str) -> tuple[Declaration, ...]:
        return tuple(filter(is_extension, resolver.members_named(name, source.language)))

    def may_be_in_scope(self, resolver: Resolving, source: Source, extension: Declaration) -> bool:
        return True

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

    def rivals(self, found: Values, further: Values) -> Values:
        """Those of outer scopes that a call means if its arguments do not suit the nearest."""
        return ()

    def is_callable(self, resolver: Resolving, values: Values) -> bool:
        return True


@remembered(UNKNOWN)
def _imported(resolver: Resolving, declaration: Declaration, form: str) -> Values:
    term = declaration.term
    is_name = form and "/" not in term.rpartition(" ")[2] and term.rpartition(" ")[2].startswith(terms.MEMBER)
    return resolver.evaluate(declaration.source, f"{term}/{form}" if is_name else term)


@remembered(UNKNOWN)
def _looked_up(resolver: Resolving, rules: Extensible, source: Source, scopes: Values, name: str) -> Values:
    plain, _, form = name.partition("/")
    guesses: Values = ()
    is_open = False  # a receiver that is not known may have the name
    for spelled in rules.forms(name):
        for place, scope in enumerate((*scopes, None)):
            found = _in_scope(resolver, rules, source, scope, spelled, scopes)
            is_open |= isinstance(scope, Vague) and not form.startswith("<")
            if any(not isinstance(each, Guess) for each in found):
                outer = (*scopes[place + 1 :], None) if scope and form.isdecimal() else ()
                further = [
                    each for one in outer for each in _in_scope(resolver, rules, source, one, spelled, scopes)
                ]
                if rivals := rules.rivals(found, tuple(further)):
                    return distinct(guessed(found + rivals) + guesses)
                if form.isdecimal() and spelled == plain and not rules.is_callable(resolver, found):
                    continue
                is_sure = not is_open or _has_no_rival(resolver, source, plain, found)
                return distinct(found + guesses if is_sure else UNKNOWN + guessed(found) + guesses)
            guesses += found
    if is_open and resolver.members_named(plain, source.language):
        return distinct(UNKNOWN + guesses)
    for scope in (each for each in scopes if isinstance(each, Instance) and not form.startswith("<")):
        bases = resolver.foreign_bases(scope)
        if any(isinstance(each, Vague) for each in bases):
            return distinct(UNKNOWN + guesses)
        if any(isinstance(each, Foreign) and each.arguments for each in bases) and not rules.is_type_name(
            name
        ):
            return distinct((Vague.FOREIGN_MEMBER, *guesses))
    return distinct((Foreign(plain) if rules.is_type_name(name) else Vague.FOREIGN_MEMBER, *guesses))


def _in_scope(
    resolver: Resolving, rules: Extensible, source: Source, scope: Value | None, name: str, scopes: Values
) -> Values:
    if scope is None:
        return rules.outermost(resolver, source, scopes, name)
    if isinstance(scope, Named) and _is_type(scope):
        declaration = scope.declaration
        nested = declaration.source.declared(f"{declaration.path}.{path_of(name)}")
        return rules.chosen(resolver, (each for each in nested if each.kind != table.IMPORT), name)
    return () if isinstance(scope, Module) else rules.implicitly(resolver, source, scope, name)


def _has_no_rival(resolver: Resolving, source: Source, name: str, found: Values) -> bool:
    known = {(each.declaration.source, each.declaration.path) for each in found if isinstance(each, Named)}
    return all(
        (each.source, each.path) in known or each.kind == table.IMPORT
        for each in resolver.members_named(name, source.language)
    )


def _part(value: Value, position: int) -> Values:
    """Of what is taken apart. A project's class has its own order."""
    if isinstance(value, Foreign) and value.arguments and value.name in (terms.TUPLE, "Pair", "Triple"):
        return value.arguments[position] if position < len(value.arguments) else UNKNOWN
    return UNKNOWN


def _is_type(value: Value) -> bool:
    return isinstance(value, Named) and value.declaration.kind in (*_TYPES, table.EXTENSION)


def instances(resolver: Resolving, type_: Declaration) -> Values:
    values = resolver.evaluate(type_.source, f"#{type_.path} +")
    return tuple(each for each in values if isinstance(each, Instance | Foreign))


def types_of(resolver: Resolving, instance: Instance) -> Iterator[Declaration]:
    """Those whose members it has, the nearest first."""
    if instance.mode is not Mode.SUPER:
        yield instance.type
    yield from (each.type for each in resolver.ancestors(instance.type) if isinstance(each, Instance))


def path_of(name: str) -> str:
    plain, _, form = name.partition("/")
    return plain + form if form.startswith("<") and form != "<" else plain


def guessed(values: Values) -> Values:
    return tuple(Guess(each) if isinstance(each, Named) else each for each in values)


def has(declaration: Declaration, modifier: str) -> bool:
    return modifier in declaration.signature.split(" ")


def is_extension(declaration: Declaration) -> bool:
    return table.EXTENDS in declaration.signature
