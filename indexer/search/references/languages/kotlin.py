"""Kotlin's packages, which it shares with Java, its companions, and the receivers of its lambdas."""

from collections.abc import Iterable
from typing import ClassVar

from indexer.analysis.code.facts import table, terms
from indexer.search.references.languages.implicit.overloads import guessed, has, is_extension
from indexer.search.references.languages.implicit.scopes import Implicit
from indexer.search.references.languages.java import JVM, Java
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Library, Resolving, has_namespace, library
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.values import (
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
)


class Kotlin(Implicit):
    constructors = frozenset({"constructor"})
    caller = "invoke/*"
    common = terms.words(
        "add addAll append appendLine clear close contains equals flush get hashCode isEmpty isNotEmpty "
        "iterator length name put read remove set size toString write"
    )
    indexer = ".get/1 ()"
    iterator = ".iterator/0 () [0"
    iterables = frozenset({"Iterable", "Collection"})
    collections = terms.words("ArrayList Collection List MutableList MutableSet Set")
    library: ClassVar[Library] = {
        **Java.library,
        **library(
            element="await elementAt find findLast firstOrNull getOrNull getOrPut getOrThrow lastOrNull "
            "maxByOrNull minByOrNull removeAt second single singleOrNull value",
            same="asIterable asReversed asSequence distinctBy drop dropLast dropWhile filterNot "
            "filterNotNull onEach orEmpty sortedBy sortedByDescending sortedWith take takeLast "
            "takeWhile toMutableList toMutableSet toSet",
            key="key first",
            keys="keys",
            pairs="entries",
        ),
    }

    def module(self, resolver: Resolving, folder: str, root: str, spelled: str) -> Values:
        return (Module("kotlin", spelled),)

    def member(self, resolver: Resolving, module: Module, name: str) -> Values:
        plain = name.partition("/")[0]
        declared = _in_package(resolver, module.name, plain)
        if found := self.chosen(resolver, (each for each in declared if not has(each, table.PRIVATE)), name):
            return found
        inner = f"{module.name}.{plain}".lstrip(".")
        if plain.islower() and has_namespace(resolver, JVM, inner):
            return (Module("kotlin", inner),)
        return () if declared else (Foreign(plain),)

    def fits(self, declaration: Declaration, form: str) -> bool:
        is_made = form.isdecimal() and (declaration.is_type or declaration.kind == table.TYPE)
        return is_made or super().fits(declaration, form)

    def chosen(
        self,
        resolver: Resolving,
        declared: Iterable[Declaration],
        name: str,
        receiver: Instance | None = None,
    ) -> Values:
        """An overload that needs no default arguments wins over one that only adds those."""
        found = super().chosen(resolver, declared, name, receiver)
        if len(found) < 2 or not name[-1].isdecimal():
            return found
        lists = set(filter(None, map(_parameters, found)))
        return tuple(
            each
            for each in found
            if not any(_parameters(each).startswith(own) for own in lists - {_parameters(each)})
        )

    def rivals(self, found: Values, further: Iterable[Value]) -> Values:
        own = {_parameters(each) for each in found if isinstance(each, Named)}
        return (
            tuple(each for each in further if _parameters(each) not in {*own, ""}) if "(" not in own else ()
        )

    def is_type_name(self, name: str) -> bool:
        return name[:1].isupper() or "/<" in name

    def is_callable(self, resolver: Resolving, values: Values) -> bool:
        return not all(
            isinstance(each, Foreign) and each.name != terms.FUNCTION_TYPE
            for each in resolver.settled(values)
        )

    def members(self, resolver: Resolving, instance: Instance, name: str, is_static: bool) -> Values:
        found = super().members(resolver, instance, name, is_static)
        if is_static and (
            companion := instance.type.source.type_at(f"{instance.type.path}.{terms.COMPANION}")
        ):
            return super().members(resolver, Instance(companion), name, False) or found
        return found

    def implicitly(self, resolver: Resolving, source: Source, receiver: Value, name: str) -> Values:
        if isinstance(receiver, Parameter):
            bounds = resolver.evaluate(receiver.declaration.source, receiver.declaration.term)
            receiver = next(iter(bounds), Vague.UNKNOWN)
        if isinstance(receiver, Instance) and has(type_ := receiver.type, table.EXPECT):
            twins = _in_package(resolver, type_.source.namespaces[0], type_.path) or (type_,)
            found = (
                self.of_receiver(resolver, source, Instance(each), name) for each in twins if each.is_type
            )
            return distinct(each for values in found for each in values)
        return self.of_receiver(resolver, source, receiver, name)

    def outermost(self, resolver: Resolving, source: Source, scopes: Values, name: str) -> Values:
        for layer in _layers(resolver, self, source, name):
            plain = tuple(
                each for each in layer if not (isinstance(each, Named) and is_extension(each.declaration))
            )
            if plain:
                return plain
        is_package = name.partition("/")[2] in ("", "<") and name.islower()
        plain_name = name.partition("/")[0]
        if is_package and has_namespace(resolver, JVM, plain_name):
            return (Module("kotlin", plain_name),)
        return guessed(tuple(each for layer in _layers(resolver, self, source, name) for each in layer))

    def extensions_named(self, resolver: Resolving, source: Source, name: str) -> tuple[Declaration, ...]:
        return distinct_declarations(
            _visible(resolver, self, source, name), super().extensions_named(resolver, source, name)
        )

    def is_in_scope(self, resolver: Resolving, source: Source, extension: Declaration) -> bool:
        """A class's own extensions are in scope in its subclasses too, which is not followed."""
        if "." not in extension.path or extension.source is source:
            return True
        return extension in _visible(resolver, self, source, extension.name)

    def step(self, resolver: Resolving, source: Source, values: Values, step: str) -> Values | None:
        """`~first` is the innermost receiver, and `~last` the type of a callee's last parameter.
        Of a function's type, `~this` is the receiver and `~0` the first parameter."""
        if step == "~first":
            first = next((each for each in values if not isinstance(each, Named)), Vague.UNKNOWN)
            return (first,)
        if step == "~last":
            return distinct(each for value in values for each in _last_parameter(resolver, value))
        if step == f"~{terms.RECEIVER}" or (step[0] == "~" and step[1:].isdecimal()):
            return distinct(each for value in values for each in _of_function(value, step[1:]))
        return super().step(resolver, source, values, step)


def _parameters(value: Value) -> str:
    """The names of a function's parameters' types, as in `(Int,String,`. Empty if they are not known."""
    named = value.named if isinstance(value, Guess) else value
    words = named.declaration.signature.split(" ") if isinstance(named, Named) else ()
    return next((word.removesuffix(")") for word in words if word.startswith("(")), "")


def distinct_declarations(*groups: tuple[Declaration, ...]) -> tuple[Declaration, ...]:
    return tuple(dict.fromkeys(each for group in groups for each in group))


@remembered(())
def _in_package(resolver: Resolving, package: str, name: str) -> tuple[Declaration, ...]:
    sources = resolver.sources.filed(table.namespace_key(package, name), name.replace("\x1f", " "))
    kin = (each for each in sources if each.language in JVM and each.namespaces[0] == package)
    return tuple(each for source in kin for each in source.declared(name) if each.kind != table.IMPORT)


@remembered(())
def _layers(resolver: Resolving, rules: Kotlin, source: Source, name: str) -> tuple[Values, ...]:
    """What the file imports by name, what its package has, and what it imports wholesale."""
    plain = name.partition("/")[0]
    imported = rules.chosen(
        resolver, (each for each in source.declared(plain) if each.kind == table.IMPORT), name
    )
    package = _in_package(resolver, source.namespaces[0], plain)
    own = [each for each in package if each.source is source or not has(each, table.PRIVATE)]
    wholesale = (resolver.evaluate(source, f"{term} .{name}") for term in source.listed(table.WILDCARDS))
    return (
        imported,
        rules.chosen(resolver, own, name),
        tuple(each for values in wholesale for each in values if isinstance(each, Named)),
    )


@remembered(())
def _visible(resolver: Resolving, rules: Kotlin, source: Source, name: str) -> tuple[Declaration, ...]:
    """The extensions that a file's imports and its package give it."""
    found = [
        each.declaration
        for layer in _layers(resolver, rules, source, f"{name}/?")
        for each in layer
        if isinstance(each, Named)
    ]
    return tuple(filter(is_extension, found))


def _last_parameter(resolver: Resolving, callee: Value) -> Values:
    callee = callee.named if isinstance(callee, Guess) else callee
    if isinstance(callee, Named) and (function := callee.declaration).parameters:
        values = resolver.evaluate(function.source, function.parameters[-1])
        return resolver.substituted(resolver.settled(values), callee.receiver)
    is_foreign = isinstance(callee, Foreign) or callee in (Vague.FOREIGN_MEMBER, Vague.FOREIGN_RESULT)
    return (Vague.FOREIGN_RESULT,) if is_foreign else UNKNOWN


def _of_function(function: Value, part: str) -> Values:
    if not isinstance(function, Foreign) or function.name != terms.FUNCTION_TYPE:
        # A library's lambda has no receiver from the project, and neither has one for an interface.
        is_plain = part == terms.RECEIVER and function is not Vague.UNKNOWN
        return () if is_plain else UNKNOWN
    parameters = list(function.arguments[1:])
    last = parameters[-1][0] if parameters and parameters[-1] else None
    receiver = (
        parameters.pop() and last.arguments[0]
        if isinstance(last, Foreign) and last.name == terms.RECEIVER and last.arguments
        else ()
    )
    if part == terms.RECEIVER:
        return receiver
    return parameters[int(part)] if int(part) < len(parameters) else UNKNOWN
