"""What a name means: in a module, in a class, or as a member of a value."""

from indexer.analysis.code.facts import table, terms
from indexer.search.references.hierarchy import Hierarchy, fitting
from indexer.search.references.languages import RULES
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Rules
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.values import (
    FOREIGN_RESULT,
    FROM_OUTSIDE,
    UNKNOWN,
    Foreign,
    Instance,
    Mode,
    Module,
    Named,
    Parameter,
    Vague,
    Value,
    Values,
    container,
    distinct,
    for_each,
    returning,
)

_NO_RULES = Rules()


class Lookup(Hierarchy):
    @remembered(UNKNOWN)
    def _module(self, language: str, folder: str, root: str, spelled: str) -> Values:
        return RULES[language].module(self, folder, root, spelled)

    @remembered(UNKNOWN)
    def _offered(self, module: Module, name: str) -> Values:
        return RULES[module.language].member(self, module, name)

    @remembered(UNKNOWN)
    def _free(self, source: Source, name: str) -> Values:
        (plain, _, arity), rules = name.partition("/"), RULES[source.language]
        found = self.named(source.declared(plain), arity) or rules.free(self, source, name)
        # A name that no import shows may still be the project's, as a global type is.
        is_open = rules.is_dynamic and plain not in rules.built_ins
        return found or (Foreign(plain), *FOREIGN_RESULT * is_open)

    @remembered(UNKNOWN)
    def _lexical(self, scope: Declaration, name: str) -> Values:
        """In a class and its ancestors, then in the classes around it, then in its file."""
        source = scope.source
        for type_ in self.extended(scope) if scope.kind == table.EXTENSION else (scope,):
            if found := self.find(type_, name, False):
                return self.named(found, receiver=Instance(type_))
        outer = source.type_at(scope.term[1:]) if scope.is_type and scope.term[0] == terms.DECLARED else None
        return self._lexical(outer, name) if outer else self._free(source, name)

    @remembered((UNKNOWN,))
    def _list(self, source: Source, number: str) -> tuple[Values, ...]:
        return tuple(self.settled(self.evaluate(source, term)) for term in source.listed(table.LIST + number))

    @remembered(UNKNOWN)
    def _term_of(self, declaration: Declaration) -> Values:
        values = self.evaluate(declaration.source, declaration.term)
        return values if declaration.kind == table.IMPORT else self.settled(values)

    def named(
        self, declarations: tuple[Declaration, ...], arity: str = "", receiver: Instance | None = None
    ) -> Values:
        """An import gives way to what it imports."""
        found: list[Value] = []
        for each in fitting(declarations, arity, False) if arity else declarations:
            if each.kind != table.IMPORT:
                found.append(Named(each, receiver))
            elif arity:
                found += self.evaluate(each.source, f"{each.term}/{arity}")
            else:
                found += self._term_of(each)
        return tuple(found)

    def settled(self, values: Values) -> Values:
        """Each variable gives way to its value."""
        found: list[Value] = []
        for each in values:
            if isinstance(each, Named) and each.declaration.kind == table.VARIABLE:
                found += self.substituted(self._term_of(each.declaration), each.receiver)
            else:
                found.append(Vague.FOREIGN_RESULT if each is Vague.FOREIGN_MEMBER else each)
        return distinct(found)

    def member(self, values: Values, name: str, rules: Rules = _NO_RULES) -> Values:
        return for_each(self._member, values, name, rules)

    def _member(self, value: Value, name: str, rules: Rules) -> Values:
        match value:
            case Instance():
                return self._of_instance(value, name, rules)
            case Module():
                return self._offered(value, name)
            case Foreign():
                return self._of_foreign(value, name, rules)
            case Named(declaration) if declaration.is_type or declaration.kind == table.TYPE:
                return self.member(self._instance(value, Mode.EXACT), name, rules)
            case Named(declaration):
                # In JavaScript, any function or variable can be given members.
                if rules.is_dynamic and (own := declaration.source.declared(f"{declaration.path}.{name}")):
                    return self.named(own)
                is_variable = declaration.kind == table.VARIABLE
                return self.member(self.settled((value,)), name, rules) if is_variable else UNKNOWN
            case Parameter(declaration):
                return self.member(self._term_of(declaration), name, rules)
        if value is Vague.MODULE:
            return (Vague.EXPORT,)
        return FOREIGN_RESULT if value in FROM_OUTSIDE else UNKNOWN

    def _of_instance(self, instance: Instance, name: str, rules: Rules) -> Values:
        found = self.find(instance.type, name, instance.mode is Mode.SUPER)
        if not found and rules.has_overloads and "/" not in name:  # an import names a method without an arity
            found = self.find(instance.type, f"{name}/*", False)
        if found:
            return self.named(found, receiver=instance)
        bases = self.foreign_bases(instance)
        if any(isinstance(each, Vague) for each in bases) or not bases:
            return UNKNOWN
        inherited = self.member(bases, name, rules)
        return inherited + (FOREIGN_RESULT if rules.is_dynamic and instance.mode is not Mode.EXACT else ())

    def foreign_bases(self, instance: Instance) -> Values:
        bases = tuple(each for each in self.ancestors(instance.type) if not isinstance(each, Instance))
        return self.substituted(bases, instance)

    def _of_foreign(self, value: Foreign, name: str, rules: Rules) -> Values:
        plain, _, arity = name.partition("/")
        if value.name in rules.records:
            return UNKNOWN
        if value.name == terms.CLASS_TYPE and value.arguments:
            return self.member(value.arguments[0], name, rules)
        if rules.has_extensions and value.name and not rules.is_closed:
            parts = (each for each in self.extensions(value.name) if not self.extended(each))
            members = tuple(own for each in parts for own in each.source.declared(f"{each.path}.{plain}"))
            if found := self.named(members, arity):
                return found
        if value.arguments and plain in rules.library:
            return returning(rules.library[plain](value))
        if value.arguments and rules.records and value.name and value.name not in rules.built_ins:
            return FOREIGN_RESULT  # a library's generic type may be a view of its argument
        is_opaque = value.arguments or (value.is_instance and not rules.is_closed)
        return (Vague.FOREIGN_MEMBER if is_opaque else Foreign(plain),)

    def _instance(self, value: Value, mode: Mode) -> Values:
        match value:
            case Instance():
                return (value if mode is Mode.DECLARED else Instance(value.type, mode, value.arguments),)
            case Foreign(terms.CLASS_TYPE, _, (instances,)):
                return instances
            case Foreign():
                return container(*value.arguments, name=value.name)
            case Named(declaration):
                return self._instance_of(value, declaration, mode)
            case Parameter():
                return (value,)
            case Module():  # one of CommonJS, which stands beside the class that it exports
                return ()
        return FOREIGN_RESULT if value in FROM_OUTSIDE else UNKNOWN

    def _instance_of(self, value: Named, declaration: Declaration, mode: Mode) -> Values:
        if declaration.kind == table.PARAMETER:
            return (Parameter(declaration),)
        if declaration.kind == table.EXTENSION:
            values = self.evaluate(declaration.source, declaration.term)
        elif declaration.kind == table.TYPE:
            return self._term_of(declaration)
        elif declaration.kind == table.VARIABLE and mode is not Mode.SELF:
            values, mode = self.settled((value,)), Mode.DECLARED
            if any(isinstance(each, Foreign) and each.is_instance and not each.arguments for each in values):
                return UNKNOWN  # a type that a call has made, as `TypeVar` does
        else:
            return (Instance(declaration.source.type_at(declaration.path) or declaration, mode),)
        return for_each(self._instance, values, mode)
