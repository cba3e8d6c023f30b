"""Java's packages, which files declare, wherever they lie."""

from indexer.search.references.rules import (
    Resolving,
    Rules,
    from_wildcards,
    has_namespace,
    in_namespace,
    library,
)
from indexer.search.references.sources import Source
from indexer.search.references.values import Foreign, Module, Vague, Values

JVM = ("java", "kotlin")


class Java(Rules):
    has_overloads = True
    iterator = ".iterator/0 () [0"
    library = library(
        element="get getOrDefault getValue getFirst getLast first last next previous peek peekFirst peekLast "
        "poll pollFirst pollLast pop take remove removeFirst removeLast put putIfAbsent computeIfAbsent "
        "orElse orElseGet orElseThrow join call apply",
        same="iterator listIterator descendingIterator stream parallelStream filter sorted distinct limit "
        "skip findFirst findAny subList toList reversed clone",
        key="getKey",
        keys="keySet",
        values="values",
        pairs="entrySet",
    )

    def module(self, resolver: Resolving, folder: str, root: str, spelled: str) -> Values:
        return (Module("java", spelled),)

    def member(self, resolver: Resolving, module: Module, name: str) -> Values:
        if found := in_namespace(resolver, JVM, module.name, name) or _kotlin_file(name):
            return found
        inner = f"{module.name}.{name}".lstrip(".")
        is_package = name.islower() and has_namespace(resolver, JVM, inner)
        return (Module(module.language, inner) if is_package else Foreign(name),)

    def free(self, resolver: Resolving, source: Source, name: str) -> Values:
        return (
            in_namespace(resolver, JVM, source.namespaces[0], name)
            or from_wildcards(resolver, source, name)
            or _kotlin_file(name)
            or (
                (Module(source.language, name),)
                if name.islower() and has_namespace(resolver, JVM, name)
                else ()
            )
        )


def _kotlin_file(name: str) -> Values:
    """The class that holds the functions of `Cart.kt` is `CartKt`."""
    return (Vague.MODULE,) if name.endswith("Kt") else ()
