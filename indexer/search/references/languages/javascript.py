"""What a module of TypeScript or JavaScript offers."""

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.terms import DEFAULT, EXPORT, GLOBAL, MEMBER, WHOLE
from indexer.search.references.languages import node
from indexer.search.references.rules import Resolving, Rules, from_wildcards, in_namespace, library, own
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.values import Foreign, Module, Vague, Values

_GLOBALS = (
    "Array ArrayBuffer AsyncGenerator AsyncIterable BigInt Blob Boolean Buffer Date Document Element Error "
    "Event File FormData Generator Headers HTMLElement Intl Iterable IterableIterator Iterator JSON Map Math "
    "Node Number Object Promise ReadonlyArray ReadonlyMap ReadonlySet Record Reflect RegExp Request Response "
    "Set String Symbol Uint8Array URL URLSearchParams WeakMap WeakRef WeakSet alert clearInterval "
    "clearTimeout close confirm console document fetch history localStorage location name navigator open "
    "parseFloat parseInt performance process require sessionStorage setInterval setTimeout window"
)
_WINDOWS = (Foreign("window"), Foreign("globalThis"))


class JavaScript(Rules):
    is_dynamic = is_structural = True
    constructors = frozenset({"constructor"})
    built_ins = frozenset(_GLOBALS.split())
    records = frozenset({"Record"})
    caller = "()"
    indexer = ".[]"
    library = library(
        element="at find findLast get pop shift deref",
        same="concat filter reverse slice sort splice toReversed toSorted",
        keys="keys",
        values="values",
        pairs="entries",
    )

    def module(self, resolver: Resolving, folder: str, root: str, spelled: str) -> Values:
        sources, spelled = resolver.sources, spelled.replace("\x1f", " ").partition("?")[0]
        if found := sources.of(node.find(sources, folder, spelled)):
            return (Module("javascript", "", found),)
        return (Foreign(spelled) if node.is_foreign(sources, folder, spelled) else Vague.MODULE,)

    def member(self, resolver: Resolving, module: Module, name: str) -> Values:
        source = module.source
        assert source
        if name != WHOLE and (found := resolver.named(source.declared(EXPORT + name))):
            return found
        whole = resolver.named(source.declared(EXPORT + WHOLE))
        if name == WHOLE:
            has_more = len(source.table.starting(table.DECLARATION + EXPORT)) > len(
                source.declared(EXPORT + WHOLE)
            )
            return (*whole, module) if has_more or source.listed(table.WILDCARDS) or not whole else whole
        if name == DEFAULT:
            return whole or (module,)
        return (
            from_wildcards(resolver, source, name)
            or own(resolver.member(whole, name, self))
            or (Vague.EXPORT,)
        )

    def free(self, resolver: Resolving, source: Source, name: str) -> Values:
        if name == "exports":
            return (Module("javascript", "", source),)
        return in_namespace(resolver, ("javascript",), GLOBAL, name) if name not in self.built_ins else ()

    def step(self, resolver: Resolving, source: Source, values: Values, step: str) -> Values | None:
        """What scripts declare are members of the window."""
        is_window = step.startswith(MEMBER) and values and values[0] in _WINDOWS
        return (is_window and self.free(resolver, source, step[1:])) or None

    def is_offered(self, declaration: Declaration) -> bool:
        source, name = declaration.source, declaration.name
        is_exported = any(source.declared(EXPORT + each) for each in (name, DEFAULT, WHOLE))
        return declaration.path == name and (is_exported or GLOBAL in source.namespaces)
