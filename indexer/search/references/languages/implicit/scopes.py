"""A bare name: in each receiver around it, and then in its file."""

from collections.abc import Iterable
from typing import ClassVar

from indexer.analysis.code.facts import table, terms
from indexer.search.references.languages.implicit.extensions import Extending
from indexer.search.references.languages.implicit.overloads import guessed, names_type, path_of
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Resolving
from indexer.search.references.sources import Source
from indexer.search.references.values import (
    UNKNOWN,
    Foreign,
    Guess,
    Instance,
    Module,
    Named,
    Vague,
    Value,
    Values,
    distinct,
)


class Implicit(Extending):
    common: ClassVar[frozenset[str]] = frozenset()  # members of many types of the standard library

    def outermost(self, resolver: Resolving, source: Source, scopes: Values, name: str) -> Values:
        """What no receiver has."""
        raise NotImplementedError

    def implicitly(self, resolver: Resolving, source: Source, receiver: Value, name: str) -> Values:
        raise NotImplementedError

    def is_type_name(self, name: str) -> bool:
        """Of one that the project does not declare."""
        raise NotImplementedError

    def rivals(self, found: Values, further: Iterable[Value]) -> Values:
        """Those of outer scopes that a call means if its arguments do not suit the nearest."""
        return ()

    def is_callable(self, resolver: Resolving, values: Values) -> bool:
        """Of a variable that is named as a function would be."""
        return True

    def step(self, resolver: Resolving, source: Source, values: Values, step: str) -> Values | None:
        if step[0] == terms.MEMBER:
            selected = (self.select(resolver, source, each, step[1:]) for each in resolver.settled(values))
            return distinct(each for found in selected for each in found)
        if step[0] == terms.FREE:
            return _looked_up(resolver, self, source, values, step[1:])
        if step == "~own":  # a type in its own header
            return values[:1] if len(values) == 1 else tuple(each for each in values if names_type(each))
        if step.startswith("~part"):
            return distinct(each for one in resolver.settled(values) for each in _part(one, int(step[5:])))
        return None


@remembered(UNKNOWN)
def _looked_up(resolver: Resolving, rules: Implicit, source: Source, scopes: Values, name: str) -> Values:
    plain, _, form = name.partition("/")
    guesses: Values = ()
    is_open = False  # a receiver that is not known may have the name
    is_hidden = False  # and so may one of a library
    for spelled in rules.forms(name):
        outwards = (
            (each, _in_scope(resolver, rules, source, each, spelled, scopes)) for each in (*scopes, None)
        )
        for scope, found in outwards:
            is_open |= isinstance(scope, Vague) and not form.startswith("<")
            is_hidden |= isinstance(scope, Foreign) and plain in rules.common and not found
            if all(isinstance(each, Guess) for each in found):
                guesses += found
            elif spelled == name or form == "*" or rules.is_callable(resolver, found):
                further = (each for _, values in outwards for each in values)
                if form.isdecimal() and (rivals := rules.rivals(found, further)):
                    return distinct(guessed(found + rivals) + guesses)
                if is_hidden:
                    return distinct((Vague.FOREIGN_MEMBER, *guessed(found), *guesses))
                is_sure = not is_open or _is_alone(resolver, source, plain, found)
                return distinct(found + guesses if is_sure else UNKNOWN + guessed(found) + guesses)
    if is_open and resolver.members_named(plain, source.language):
        return distinct(UNKNOWN + guesses)
    return distinct((_undeclared(resolver, rules, scopes, name), *guesses))


def _undeclared(resolver: Resolving, rules: Implicit, scopes: Values, name: str) -> Value:
    instances = (each for each in scopes if isinstance(each, Instance) and "/<" not in name)
    bases = [base for each in instances for base in resolver.foreign_bases(each)]
    if any(isinstance(each, Vague) for each in bases):
        return Vague.UNKNOWN
    # What is inherited from a library's generic class may be of a type in the project.
    is_inherited = any(isinstance(each, Foreign) and each.arguments for each in bases)
    is_type = rules.is_type_name(name) and not is_inherited
    return Foreign(name.partition("/")[0]) if is_type else Vague.FOREIGN_MEMBER


def _in_scope(
    resolver: Resolving, rules: Implicit, source: Source, scope: Value | None, name: str, scopes: Values
) -> Values:
    if scope is None:
        return rules.outermost(resolver, source, scopes, name)
    if isinstance(scope, Named) and names_type(scope):
        declaration = scope.declaration
        nested = declaration.source.declared(f"{declaration.path}.{path_of(name)}")
        return rules.chosen(resolver, (each for each in nested if each.kind != table.IMPORT), name)
    return () if isinstance(scope, Module) else rules.implicitly(resolver, source, scope, name)


def _is_alone(resolver: Resolving, source: Source, name: str, found: Values) -> bool:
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
