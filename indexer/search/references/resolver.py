"""Evaluating terms (`analysis/code/facts/terms.py`) across files."""

from collections.abc import Sequence

from indexer.analysis.code.facts import table, terms
from indexer.search.references.hierarchy import Hierarchy, distinct, fitting
from indexer.search.references.languages import RULES
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Rules
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.values import (
    FOREIGN_RESULT,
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
    returning,
)

_MODES = {
    terms.INSTANCE: Mode.DECLARED,
    terms.SELF: Mode.SELF,
    terms.NEW: Mode.EXACT,
    terms.SUPER: Mode.SUPER,
}
_CONSTANTS: dict[str, Values] = {
    terms.UNKNOWN: UNKNOWN,
    terms.SOME_MODULE: (Vague.MODULE,),
    terms.NOTHING: (),
}
_FROM_OUTSIDE = (Vague.FOREIGN_RESULT, Vague.FOREIGN_MEMBER)
_PLAIN_TYPES = frozenset(
    ["bytes", "dict", "float", "frozenset", "int", "list", "open", "set", "str", "tuple"]
)


class Resolver(Hierarchy):
    def evaluate(self, source: Source, term: str) -> Values:
        """If the term ends with a name, this is what that names: a variable, and not yet its value."""
        head, *steps = term.split(" ")
        values, rules = self._head(source, head), RULES[source.language]
        before: Values = ()
        for step in steps:
            if step[:1] == terms.ARGUMENTS:
                before, values = values, self._applied(before, values, self._list(source, step[1:]))
            else:
                before, values = values, self._step(source, rules, values, step)
        return values

    def _applied(self, types: Values, instances: Values, arguments: tuple[Values, ...]) -> Values:
        """The arguments of an alias are for its own parameters, and not for those of the type behind it."""
        for each in types:
            if isinstance(each, Named) and each.declaration.kind == table.TYPE:
                return self.substituted(instances, Instance(each.declaration, arguments=arguments))
        return tuple(_with_arguments(each, arguments) for each in instances)

    def _head(self, source: Source, head: str) -> Values:
        if head in _CONSTANTS:
            return _CONSTANTS[head]
        mark, rest = head[:1], head[1:]
        match mark:
            case terms.DECLARED:
                return self.named(source.declared(rest)) or UNKNOWN
            case terms.MODULE:
                return self._module(source.language, source.folder, source.file.view.origin.prefix, rest)
            case terms.FREE:
                return self._free(source, rest)
            case terms.EITHER:
                return distinct(each for values in self._list(source, rest) for each in values)
            case terms.BUILT_IN:
                return container(name=rest)
        return (Vague.LOCAL,) if mark == terms.LOCAL else UNKNOWN

    def _step(self, source: Source, rules: Rules, values: Values, step: str) -> Values:
        mark, rest = step[:1], step[1:]
        if mark == terms.MEMBER:
            return self.member(values, rest, rules)
        if mark == terms.FREE:
            scope = next((each.declaration for each in values if isinstance(each, Named)), None)
            return self._lexical(scope, rest) if scope else self._free(source, rest)
        if mark in _MODES:
            return distinct(each for value in values for each in self._instance(value, _MODES[mark]))
        if step == terms.CALL:
            return distinct(each for value in values for each in self._call(value, rules))
        values = self.settled(values)
        match mark:
            case terms.PARAMETER:
                return distinct(each for value in values for each in self._parameter(value, int(rest), rules))
            case terms.ELEMENT:
                return distinct(each for value in values for each in self._element(value, rest, rules))
            case terms.CLASS:
                return container(values, name=terms.CLASS_TYPE)
        return self._keyword(values, rest) if mark == terms.LOCAL else UNKNOWN

    # Names

    @remembered(UNKNOWN)
    def _module(self, language: str, folder: str, root: str, spelled: str) -> Values:
        return RULES[language].module(self, folder, root, spelled)

    @remembered(UNKNOWN)
    def _offered(self, module: Module, name: str) -> Values:
        return RULES[module.language].member(self, module, name)

    @remembered(UNKNOWN)
    def _free(self, source: Source, name: str) -> Values:
        plain, _, arity = name.partition("/")
        found = self.named(source.declared(plain), arity) or RULES[source.language].free(self, source, name)
        return found or (Foreign(plain),)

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
        for each in fitting(declarations, arity, False):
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

    # Members

    def member(self, values: Values, name: str, rules: Rules | None = None) -> Values:
        found: list[Value] = []
        for value in values:
            if isinstance(value, Named) and not value.declaration.is_type:
                declaration = (
                    value.declaration
                )  # in JavaScript, any function or variable can be given members
                if own := declaration.source.declared(f"{declaration.path}.{name}"):
                    found += self.named(own)
                    continue
            for each in self.settled((value,)):
                found += self._member(each, name, rules or Rules())
        return distinct(found)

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
            case Parameter(declaration):
                return self.member(self._term_of(declaration), name, rules)
        if value is Vague.MODULE:
            return (Vague.EXPORT,)
        return FOREIGN_RESULT if value is Vague.FOREIGN_RESULT else UNKNOWN

    def _of_instance(self, instance: Instance, name: str, rules: Rules) -> Values:
        if found := self.find(instance.type, name, instance.mode is Mode.SUPER):
            return self.named(found, receiver=instance)
        bases = self.foreign_bases(instance)
        if any(isinstance(each, Vague) for each in bases) or not bases:
            return UNKNOWN
        inherited = distinct(each for base in bases for each in self._member(base, name, rules))
        return inherited + (FOREIGN_RESULT if rules.is_dynamic and instance.mode is not Mode.EXACT else ())

    def foreign_bases(self, instance: Instance) -> Values:
        bases = tuple(each for each in self.ancestors(instance.type) if not isinstance(each, Instance))
        return self.substituted(bases, instance)

    def _of_foreign(self, value: Foreign, name: str, rules: Rules) -> Values:
        plain, _, arity = name.partition("/")
        if value.name == terms.CLASS_TYPE and value.arguments:
            return self.member(value.arguments[0], name, rules)
        if rules.has_extensions and value.name and not rules.is_closed:
            parts = (each for each in self.extensions(value.name) if not self.extended(each))
            members = tuple(own for each in parts for own in each.source.declared(f"{each.path}.{plain}"))
            if found := self.named(members, arity):
                return found
        if value.arguments and plain in rules.library:
            return returning(rules.library[plain](value))
        is_opaque = value.arguments or (value.is_instance and not rules.is_closed)
        return (Vague.FOREIGN_MEMBER if is_opaque else Foreign(plain),)

    def _keyword(self, callees: Values, name: str) -> Values:
        """It names a field where a class is called. Otherwise it is a parameter."""
        classes = [
            each.declaration for each in callees if isinstance(each, Named) and each.declaration.is_type
        ]
        fields = [
            own for each in classes for own in self.find(each, name, False) if own.kind == table.VARIABLE
        ]
        return self.named(tuple(fields)) or (Vague.LOCAL,)

    # Instances, calls and elements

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
        return FOREIGN_RESULT if value in _FROM_OUTSIDE else UNKNOWN

    def _instance_of(self, value: Named, declaration: Declaration, mode: Mode) -> Values:
        if declaration.kind == table.PARAMETER:
            return (Parameter(declaration),)
        if declaration.kind == table.EXTENSION:
            values = self.evaluate(declaration.source, declaration.term)
        elif declaration.kind == table.TYPE:
            return self._term_of(declaration)
        elif declaration.kind == table.VARIABLE and mode is not Mode.SELF:
            values, mode = self.settled((value,)), Mode.DECLARED
        else:
            return (Instance(declaration.source.type_at(declaration.path) or declaration, mode),)
        return distinct(each for one in values for each in self._instance(one, mode))

    def _call(self, value: Value, rules: Rules) -> Values:
        match value:
            case Named(declaration, receiver) if declaration.kind == table.FUNCTION:
                return self.substituted(self._term_of(declaration), receiver)
            case Named(declaration) if declaration.kind == table.VARIABLE:
                results = (each for one in self.settled((value,)) for each in self._call(one, rules))
                return distinct(map(_loosened, results))
            case Named():
                return self._instance(value, Mode.EXACT)
            case Foreign(terms.FUNCTION_TYPE | terms.CLASS_TYPE, _, (result, *_)):
                return result
            case Foreign(name, False) if name[:1].isupper() or name in _PLAIN_TYPES or rules.is_closed:
                return container(name=name)
            case Instance() if own := self.find(value.type, rules.caller, False):
                return distinct(each for one in own for each in self._call(Named(one, value), rules))
            case Instance():
                bases = (each for each in self.foreign_bases(value) if isinstance(each, Foreign))
                return next(
                    (
                        each.arguments[0]
                        for each in bases
                        if each.name == terms.FUNCTION_TYPE and each.arguments
                    ),
                    UNKNOWN,
                )
        return FOREIGN_RESULT if isinstance(value, Foreign) or value in _FROM_OUTSIDE else UNKNOWN

    def _parameter(self, value: Value, position: int, rules: Rules) -> Values:
        match value:
            case Named(function, receiver) if function.kind == table.FUNCTION:
                terms_ = function.parameters[position : position + 1]
                found = self._typed(function, terms_[0]) if terms_ else UNKNOWN
                return self.substituted(found, receiver)
            case Named(type_):
                functions = [
                    own for name in sorted(rules.constructors) for own in self.find(type_, name, False)
                ]
                return self._parameters(functions, None, position, rules)
            case Instance(type_, Mode.SUPER):
                functions = [
                    own for name in sorted(rules.constructors) for own in self.find(type_, name, True)
                ]
                return self._parameters(functions, None, position, rules)
            case Instance(type_):
                return self._parameters(self._callers(type_, rules), value, position, rules)
            case Foreign(name, _, arguments) if arguments:
                place = position + (name == terms.FUNCTION_TYPE)
                return arguments[place] if place < len(arguments) else UNKNOWN
        return FOREIGN_RESULT if isinstance(value, Foreign) or value in _FROM_OUTSIDE else UNKNOWN

    def _parameters(
        self, functions: Sequence[Declaration], receiver: Instance | None, position: int, rules: Rules
    ) -> Values:
        found = (
            self._parameter(Named(each, receiver), position, rules) for each in functions if each.parameters
        )
        return distinct(each for values in found for each in values) or UNKNOWN

    def _callers(self, type_: Declaration, rules: Rules) -> Sequence[Declaration]:
        """What a lambda stands for where this type is expected: a call signature, or a sole method."""
        if rules.caller:
            return self.find(type_, rules.caller, False)
        methods = [each for each in type_.source.members_of(type_.path) if each.kind == table.FUNCTION]
        return methods if len(methods) == 1 else ()

    @remembered(UNKNOWN)
    def _typed(self, declaration: Declaration, term: str) -> Values:
        return self.settled(self.evaluate(declaration.source, term))

    def _element(self, value: Value, which: str, rules: Rules) -> Values:
        match value:
            case Foreign(name, _, arguments) if arguments:
                if which == "*" and len(arguments) == 2 and name != terms.TUPLE:
                    return container(*arguments, name=terms.TUPLE)
                if which.isdecimal():
                    return arguments[min(int(which), len(arguments) - 1)]
                return (
                    distinct(each for one in arguments for each in one)
                    if name == terms.TUPLE
                    else arguments[-1]
                )
            case Foreign() if rules.is_closed and which.isdecimal():
                return (value,)
            case Instance():
                return self._own_element(value, which, rules)
            case Named():  # a generic type or function, with its arguments in brackets
                return (value,)
        return FOREIGN_RESULT if isinstance(value, Foreign) or value in _FROM_OUTSIDE else UNKNOWN

    def _own_element(self, instance: Instance, which: str, rules: Rules) -> Values:
        steps = (rules.indexer if which == "]" else rules.iterator).split()
        if steps and self.find(instance.type, steps[0][1:], False):
            values: Values = (instance,)
            for step in steps:
                values = self._step(instance.type.source, rules, values, step)
            return values
        for base in self.foreign_bases(instance):
            if isinstance(base, Foreign) and base.arguments:
                return self._element(base, which, rules)
        if which == "]" and rules.is_structural and not rules.is_closed:  # any of a record's fields
            fields = instance.type.source.members_of(instance.type.path)
            if all(each.kind != table.FUNCTION for each in fields):
                return self.settled(self.named(tuple(fields), receiver=instance)) or UNKNOWN
        return UNKNOWN


def _loosened(value: Value) -> Value:
    """What a variable holds today may be a subclass tomorrow."""
    is_exact = isinstance(value, Instance) and value.mode is Mode.EXACT
    return (
        Instance(value.type, Mode.DECLARED, value.arguments)
        if isinstance(value, Instance) and is_exact
        else value
    )


def _with_arguments(value: Value, arguments: tuple[Values, ...]) -> Value:
    if isinstance(value, Instance):
        return Instance(value.type, value.mode, arguments)
    return Foreign(value.name, True, arguments) if isinstance(value, Foreign) else value
