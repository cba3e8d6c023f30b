"""Types: their parts, their ancestors, and where a member is found among those."""

from indexer.analysis.code.facts import table
from indexer.search.references.languages import FAMILY, RULES
from indexer.search.references.memory import Remembering, remembered
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.values import (
    UNKNOWN,
    Foreign,
    Instance,
    Mode,
    Parameter,
    Value,
    Values,
    for_each,
)

_MOST_NESTED = 4  # type arguments inside type arguments


class Hierarchy(Remembering):
    def evaluate(self, source: Source, term: str) -> Values:
        raise NotImplementedError

    def stepped(self, source: Source, values: Values, steps: str) -> Values:
        raise NotImplementedError

    @remembered([])
    def members_named(self, name: str, language: str) -> list[Declaration]:
        sources = self.sources.filed(table.member_key(name), name)
        kin = (source for source in sources if FAMILY[source.language] == FAMILY[language])
        return [each for source in kin for each in source.members_named(name)]

    def parts(self, type_: Declaration) -> tuple[Declaration, ...]:
        """Its own declarations, then the extensions of it."""
        own = tuple(each for each in type_.source.declared(type_.path) if each.kind == type_.kind)
        if not RULES[type_.source.language].has_extensions or type_.path.startswith("@"):
            return own
        return own + self._extensions_of(type_)

    @remembered(())
    def _extensions_of(self, type_: Declaration) -> tuple[Declaration, ...]:
        return tuple(each for each in self.extensions(type_.name) if type_ in self.extended(each))

    @remembered(())
    def extensions(self, name: str) -> tuple[Declaration, ...]:
        sources = self.sources.filed(table.extension_key(name), name)
        return tuple(each for source in sources for each in source.extensions_of(name))

    @remembered(())
    def extended(self, extension: Declaration) -> tuple[Declaration, ...]:
        values = self.evaluate(extension.source, f"{extension.term} *")
        return tuple(each.type for each in values if isinstance(each, Instance))

    def owners(self, member: Declaration) -> tuple[Declaration, ...]:
        """The type that it is a member of. Several only where files declare it for different platforms."""
        owner = member.source.type_at(member.owner_path) if "." in member.path else None
        # An extension of a library's type stands for that type.
        return () if owner is None else (owner.kind == table.EXTENSION and self.extended(owner)) or (owner,)

    @remembered(UNKNOWN)
    def ancestors(self, type_: Declaration) -> Values:
        """In the order in which members are looked up. Their arguments are in terms of its parameters."""
        bases = [
            base
            for part in self.parts(type_)
            for term in part.bases
            for base in self._base(part.source, term)
        ]
        found: list[Value] = []
        cuts = self.cuts
        for base in bases:
            found.append(base)
            if isinstance(base, Instance):
                inherited = self.ancestors(base.type)
                found += self._inherited(inherited, base) if base.arguments else inherited
        if len(bases) < 2 and cuts == self.cuts:
            return tuple(found)
        # A type that is reached twice comes after all that derive from it.
        last = {each.type if isinstance(each, Instance) else each: each for each in reversed(found)}
        last.pop(type_, None)
        return tuple(reversed(last.values()))

    @remembered(UNKNOWN)
    def _base(self, source: Source, term: str) -> Values:
        return self.evaluate(source, term)

    def _inherited(self, ancestors: Values, base: Instance) -> list[Value]:
        return [each for ancestor in ancestors for each in self._substituted(ancestor, base, 0)]

    @remembered(frozenset())
    def lineage(self, type_: Declaration) -> frozenset[Declaration]:
        """The type and its ancestors in the project."""
        return frozenset(
            [type_, *(each.type for each in self.ancestors(type_) if isinstance(each, Instance))]
        )

    def declared_in(self, type_: Declaration, name: str) -> tuple[Declaration, ...]:
        if not RULES[type_.source.language].has_extensions:
            return type_.source.declared(f"{type_.path}.{name}")
        parts = dict.fromkeys((part.source, part.path) for part in self.parts(type_))
        return tuple(each for source, path in parts for each in source.declared(f"{path}.{name}"))

    @remembered(())
    def find(self, type_: Declaration, name: str, above: bool) -> tuple[Declaration, ...]:
        """The nearest declarations of a member that fit the name's arity, if it has one."""
        name, _, arity = name.partition("/")
        strict = RULES[type_.source.language].has_overloads
        if not above and (found := fitting(self.declared_in(type_, name), arity, strict)):
            return found
        for each in self.ancestors(type_):
            if isinstance(each, Instance) and (
                found := fitting(self.declared_in(each.type, name), arity, strict)
            ):
                return found
        return ()

    def substituted(self, values: Values, receiver: Instance | None, depth: int = 0) -> Values:
        """A member's type as it is for one receiver."""
        if receiver is None:
            return values
        return for_each(self._substituted, values, receiver, depth)

    def _substituted(self, value: Value, receiver: Instance, depth: int) -> Values:
        if isinstance(value, Parameter):
            return self._argument(value.declaration, receiver, depth) or (value,)
        if (
            isinstance(value, Instance)
            and value.mode is Mode.SELF
            and value.type in self.lineage(receiver.type)
        ):
            return (
                Instance(receiver.type, Mode.SELF, receiver.arguments)
                if receiver.mode is Mode.SUPER
                else receiver,
            )
        if not isinstance(value, Instance | Foreign):
            return (value,)
        given = value.arguments if depth < _MOST_NESTED else ()
        arguments = tuple(self.substituted(each, receiver, depth + 1) for each in given)
        if isinstance(value, Foreign):
            return (Foreign(value.name, value.is_instance, arguments),)
        # A subtype may override the member, and give another class.
        return (Instance(value.type, Mode.DECLARED, arguments),)

    def _argument(self, parameter: Declaration, receiver: Instance, depth: int) -> Values:
        owners, position = self.owners(parameter), int(parameter.signature)
        if receiver.type in owners:
            return receiver.arguments[position] if position < len(receiver.arguments) else ()
        for each in self.ancestors(receiver.type) if depth < _MOST_NESTED else ():
            if isinstance(each, Instance) and each.type in owners and position < len(each.arguments):
                return self.substituted(each.arguments[position], receiver, depth + 1)
        return ()


def fitting(found: tuple[Declaration, ...], arity: str, strict: bool) -> tuple[Declaration, ...]:
    """With an arity, the functions that take it. If `strict`, a name without one is no function's."""
    if not arity:
        return tuple(each for each in found if each.kind != table.FUNCTION) if strict else found
    functions = [each for each in found if each.kind in (table.FUNCTION, table.IMPORT)]
    return tuple(each for each in functions if arity == "*" or each.takes(int(arity)))
