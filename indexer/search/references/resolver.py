"""Evaluating terms (`analysis/code/facts/terms.py`) across files."""

from collections.abc import Sequence

from indexer.analysis.code.facts import table, terms
from indexer.search.references.languages import RULES
from indexer.search.references.lookup import Lookup
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Rules
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.values import (
    FOREIGN_RESULT,
    FROM_OUTSIDE,
    UNKNOWN,
    Foreign,
    Guess,
    Instance,
    Mode,
    Module,
    Named,
    Vague,
    Value,
    Values,
    container,
    distinct,
    for_each,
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
_PLAIN_TYPES = frozenset(
    ["bytes", "dict", "float", "frozenset", "int", "list", "open", "set", "str", "tuple"]
)


class Resolver(Lookup):
    def evaluate(self, source: Source, term: str) -> Values:
        """If the term ends with a name, this is what that names: a variable, and not yet its value."""
        try:
            return self._evaluate(source, term)
        except RecursionError:
            if self.depth:
                raise
            return UNKNOWN

    def _evaluate(self, source: Source, term: str) -> Values:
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

    def stepped(self, source: Source, values: Values, steps: str) -> Values:
        for step in steps.split(" "):
            values = self._step(source, RULES[source.language], values, step)
        return values

    def _step(self, source: Source, rules: Rules, values: Values, step: str) -> Values:
        if (found := rules.step(self, source, values, step)) is not None:
            return found
        mark, rest = step[:1], step[1:]
        if mark == terms.ASSUMED:
            is_foreign = all(isinstance(each, Foreign | Guess) or each in FROM_OUTSIDE for each in values)
            return self._list(source, rest)[0] if is_foreign else for_each(self._call, values, rules)
        if mark == terms.MEMBER:
            return self.member(values, rest, rules)
        if mark == terms.FREE:
            scope = next((each.declaration for each in values if isinstance(each, Named)), None)
            return self._lexical(scope, rest) if scope else self._free(source, rest)
        if mark in _MODES:
            return for_each(self._instance, values, _MODES[mark])
        if mark == terms.CALL:
            passed = for_each(self._passed, values, source, rest) if rest != ")" else ()
            return passed or for_each(self._call, values, rules)
        values = self.settled(values)
        match mark:
            case terms.PARAMETER:
                return for_each(self._parameter, values, int(rest), rules)
            case terms.ELEMENT:
                return for_each(self._element, values, rest, rules)
            case terms.CLASS:
                return container(values, name=terms.CLASS_TYPE)
        return for_each(self._keyword, values or UNKNOWN, rest, rules) if mark == terms.LOCAL else UNKNOWN

    def _keyword(self, callee: Value, name: str, rules: Rules) -> Values:
        """It names a field where a class is called, unless a constructor has such a parameter."""
        is_open = not (isinstance(callee, Foreign) and callee.name in rules.built_ins)
        if isinstance(callee, Named) and not callee.declaration.is_type:
            parameters = callee.declaration.parameters
            is_open = terms.ANY_KEYWORD in parameters and terms.LOCAL + name not in parameters
        elif isinstance(callee, Named):
            type_ = callee.declaration
            made = (own for each in self.lineage(type_) for own in self.declared_in(each, "__init__"))
            is_open = not any(terms.LOCAL + name in own.parameters for own in made)
            fields = tuple(own for own in self.find(type_, name, False) if own.kind == table.VARIABLE)
            if is_open and fields:
                return self.named(fields)
        return (Vague.KEYWORD if is_open and rules.is_dynamic else Vague.LOCAL,)

    def _passed(self, callee: Value, source: Source, number: str) -> Values:
        """The result of a generic function, where one of its arguments tells it."""
        marks = callee.declaration.parameters if isinstance(callee, Named) else []
        if terms.RETURNED not in marks and terms.INSTANTIATED not in marks:
            return ()
        for mark, values in zip(marks, self._list(source, number), strict=False):
            if mark == terms.RETURNED:
                return values
            if mark == terms.INSTANTIATED:
                return distinct(each for value in values for each in self._made_by(value))
        return ()

    def _made_by(self, class_: Value) -> Values:
        if isinstance(class_, Foreign) and class_.arguments:
            return class_.arguments[0]
        return self._instance(class_, Mode.DECLARED)

    def _call(self, value: Value, rules: Rules) -> Values:
        match value:
            case Named(declaration, receiver) if declaration.kind == table.FUNCTION:
                return self.substituted(self._term_of(declaration), receiver)
            case Named(declaration) if declaration.kind == table.VARIABLE:
                return distinct(map(_loosened, for_each(self._call, self.settled((value,)), rules)))
            case Named() | Module():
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
        return FOREIGN_RESULT if isinstance(value, Foreign) or value in FROM_OUTSIDE else UNKNOWN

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
        return FOREIGN_RESULT if isinstance(value, Foreign) or value in FROM_OUTSIDE else UNKNOWN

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
                if which == "~" and name != terms.TUPLE:
                    return arguments[0]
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
        return FOREIGN_RESULT if isinstance(value, Foreign) or value in FROM_OUTSIDE else UNKNOWN

    def _own_element(self, instance: Instance, which: str, rules: Rules) -> Values:
        steps = (
            rules.indexer if which == "]" or (which.isdecimal() and rules.is_dynamic) else rules.iterator
        ).split()
        if steps and self.find(instance.type, steps[0][1:], False):
            values: Values = (instance,)
            for step in steps:
                values = self._step(instance.type.source, rules, values, step)
            return values
        for base in self.foreign_bases(instance):
            if isinstance(base, Foreign) and base.arguments:
                return self._element(base, which, rules)
        if which == "]" and rules.records:  # any of a record's fields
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
