"""Choosing among the declarations of a name, in a type and its ancestors."""

from collections.abc import Iterable, Iterator

from indexer.analysis.code.facts import table, terms
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Resolving, Rules
from indexer.search.references.sources import Declaration
from indexer.search.references.values import (
    UNKNOWN,
    Guess,
    Instance,
    Mode,
    Named,
    Value,
    Values,
)

_TYPES = (table.CLASS, table.INTERFACE, table.TYPE, table.PARAMETER)


class Overloading(Rules):
    has_overloads = True

    def forms(self, name: str) -> list[str]:
        """The name, and what it may mean if nothing has that form."""
        plain, _, form = name.partition("/")
        return [name, plain] if form == "*" or form.isdecimal() else [name]

    def agrees(self, member: Declaration, base: Declaration) -> bool:
        is_meant = has(member, table.OVERRIDE) or has(base, table.REQUIRED)
        return is_meant and member.kind == base.kind and member.most == base.most

    def members(self, resolver: Resolving, instance: Instance, name: str, is_static: bool) -> Values:
        found: list[Value] = []
        overridden = 0
        for type_ in types_of(resolver, instance):
            declared = resolver.declared_in(type_, path_of(name))
            own = [each for each in declared if each.name != type_.name or each.kind != table.FUNCTION]
            values = self.chosen(
                resolver, [each for each in own if name[-1] == "?" or not is_extension(each)], name, instance
            )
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


@remembered(UNKNOWN)
def _imported(resolver: Resolving, declaration: Declaration, form: str) -> Values:
    term = declaration.term
    is_name = form and "/" not in term.rpartition(" ")[2] and term.rpartition(" ")[2].startswith(terms.MEMBER)
    return resolver.evaluate(declaration.source, f"{term}/{form}" if is_name else term)


def names_type(value: Value) -> bool:
    return isinstance(value, Named) and value.declaration.kind in (*_TYPES, table.EXTENSION)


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
