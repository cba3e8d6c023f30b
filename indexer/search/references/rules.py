"""What the resolver asks of a language."""

from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import ClassVar, Protocol

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.terms import TUPLE
from indexer.search.references.sources import Declaration, Source, Sources
from indexer.search.references.values import Foreign, Instance, Module, Vague, Values, container

Library = Mapping[str, Callable[[Foreign], Values]]
"""What the methods of a standard library's containers return, by name."""


class Resolving(Protocol):
    sources: Sources

    def evaluate(self, source: Source, term: str) -> Values: ...
    def named(self, declarations: tuple[Declaration, ...], arity: str = "") -> Values: ...
    def member(self, values: Values, name: str, rules: "Rules" = ...) -> Values: ...
    def stepped(self, source: Source, values: Values, steps: str) -> Values: ...
    def settled(self, values: Values) -> Values: ...
    def substituted(self, values: Values, receiver: Instance | None) -> Values: ...
    def ancestors(self, type_: Declaration) -> Values: ...
    def lineage(self, type_: Declaration) -> frozenset[Declaration]: ...
    def foreign_bases(self, instance: Instance) -> Values: ...
    def declared_in(self, type_: Declaration, name: str) -> tuple[Declaration, ...]: ...
    def extensions(self, name: str) -> tuple[Declaration, ...]: ...
    def extended(self, extension: Declaration) -> tuple[Declaration, ...]: ...
    def owners(self, member: Declaration) -> tuple[Declaration, ...]: ...
    def members_named(self, name: str, language: str) -> list[Declaration]: ...


class Rules:
    """One object a language, without state. The resolver remembers its answers.

    A `name` may end in an arity (`size/0`), which `named` and `member` understand.
    """

    is_dynamic: ClassVar[bool] = False  # objects have members that no class declares
    has_overloads: ClassVar[bool] = False  # and uses of methods carry an arity
    has_extensions: ClassVar[bool] = False  # other files add members to a type
    has_overriding: ClassVar[bool] = True  # false where a base only lends its members
    is_structural: ClassVar[bool] = False  # a type implements each interface whose members it has
    is_closed: ClassVar[bool] = False  # what foreign code gives is foreign, unless it has type arguments
    constructors: ClassVar[frozenset[str]] = frozenset()  # methods that override nothing
    built_ins: ClassVar[frozenset[str]] = frozenset()  # free names that are surely not the project's
    records: ClassVar[frozenset[str]] = frozenset()  # foreign types whose members are any object's
    caller: ClassVar[str] = ""  # the method that calling an instance runs
    indexer: ClassVar[str] = ""  # the steps from an instance to `instance[key]`
    iterator: ClassVar[str] = ""  # and to what a loop over it gives
    library: ClassVar[Library] = {}

    def module(self, resolver: Resolving, folder: str, root: str, spelled: str) -> Values:
        """What the files of a folder mean by `@spelled`. The folder starts with the prefix `root`."""
        raise NotImplementedError

    def member(self, resolver: Resolving, module: Module, name: str) -> Values:
        raise NotImplementedError

    def free(self, resolver: Resolving, source: Source, name: str) -> Values:
        """A name that the file does not declare or import by name. Empty if it is not the project's."""
        return from_wildcards(resolver, source, name)

    def step(self, resolver: Resolving, source: Source, values: Values, step: str) -> Values | None:
        """None leaves it to the resolver."""
        return None

    def agrees(self, member: Declaration, base: Declaration) -> bool:
        """Where there are overloads: whether a subtype's member overrides one of its name."""
        return member.kind == base.kind == table.FUNCTION and member.most == base.most

    def is_offered(self, declaration: Declaration) -> bool:
        """Whether it is a member of its module, in a language where modules are passed around as values."""
        return False

    def may_implement(self, method: Declaration, foreign_type: str) -> bool:
        """Whether a call through a library's type may reach a method whose own type does not name it."""
        return False


def from_wildcards(resolver: Resolving, source: Source, name: str) -> Values:
    """From the first wholesale import that has the name in the project."""
    for term in source.listed(table.WILDCARDS):
        if found := own(resolver.member(resolver.evaluate(source, term), name)):
            return found
    return ()


def own(values: Values) -> Values:
    return tuple(each for each in values if not isinstance(each, Foreign | Vague))


def in_namespace(resolver: Resolving, family: tuple[str, ...], namespace: str, name: str) -> Values:
    """What the files of these languages declare at the top of a namespace."""
    name, _, arity = name.partition("/")
    found: list[Declaration] = []
    for source in resolver.sources.filed(table.namespace_key(namespace, name), name):
        if source.language in family and namespace in source.namespaces:
            path = name if namespace == source.namespaces[0] else f"{namespace.replace('.', '/')}:{name}"
            found += [each for each in source.declared(path) if each.kind != table.IMPORT]
    return resolver.named(tuple(found), arity)


def has_namespace(resolver: Resolving, family: tuple[str, ...], namespace: str) -> bool:
    """One whose name is dotted, or any inside it."""
    files = resolver.sources.files([table.namespace_key(namespace)], namespace.rpartition(".")[2])
    sources = (source for source in map(resolver.sources.of, files) if source and source.language in family)
    return any(f"{each}.".startswith(f"{namespace}.") for source in sources for each in source.namespaces)


def shared_folders(path: str, other: str) -> int:
    pairs = zip(path.split("/"), other.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def library(
    *, element: str = "", same: str = "", key: str = "", keys: str = "", values: str = "", pairs: str = ""
) -> Library:
    """Each argument lists the methods that return such a thing."""
    results: list[tuple[str, Callable[[Foreign], Values]]] = [
        (element, lambda of: of.arguments[-1]),
        (same, lambda of: (of,)),
        (key, lambda of: of.arguments[0]),
        (keys, lambda of: container(of.arguments[0])),
        (values, lambda of: container(of.arguments[-1])),
        (pairs, lambda of: container(container(of.arguments[0], of.arguments[-1], name=TUPLE))),
    ]
    return {name: result for names, result in results for name in names.split()}
