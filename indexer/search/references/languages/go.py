"""Go's packages: folders, found through the `go.mod` files of the project."""

import re

from indexer.analysis.code.facts import table, terms
from indexer.search.references.rules import Resolving, Rules, from_wildcards, in_namespace, library, own
from indexer.search.references.sources import Declaration, Source, Sources
from indexer.search.references.values import Foreign, Guess, Instance, Module, Named, Vague, Values

_STANDARD = {"Close": "  error", "Read": " []byte int,error", "Write": " []byte int,error"}
_MODULE = re.compile(rb'^\s*module\s+"?([^\s"]+)', re.MULTILINE)


class Go(Rules):
    has_extensions = is_structural = is_closed = True
    has_overriding = False
    library = library(element="Load Swap")

    def module(self, resolver: Resolving, folder: str, root: str, spelled: str) -> Values:
        sources = resolver.sources
        modules = sources.kept(_modules, lambda: _modules(sources))
        holding = [(name, home) for name, home in modules if f"{spelled}/".startswith(f"{name}/")]
        if holding:
            name, home = max(holding, key=lambda each: (len(each[0]), folder.startswith(each[1])))
            candidates = [home + spelled.removeprefix(name)]
        elif modules:
            candidates = [f"{home}/vendor/{spelled}" for _, home in modules if "." in spelled]
        else:  # the root is a part of a module, or lies in GOPATH
            parts = spelled.split("/")
            candidates = [root + "/".join(parts[first:]) for first in range(len(parts) > 1, len(parts))]
        for candidate in (each.strip("/") for each in candidates):
            if sources.snapshot.has_folder(candidate):
                return (Module("go", candidate),)
        return (Vague.MODULE if holding else Foreign(spelled),)

    def member(self, resolver: Resolving, module: Module, name: str) -> Values:
        roots = {view.origin.prefix for view in resolver.sources.snapshot.views}
        prefix = next((each for each in roots if f"{module.name}/".startswith(each)), "")
        return _in_package(resolver, prefix, module.name[len(prefix) :], name) or (Vague.EXPORT,)

    def free(self, resolver: Resolving, source: Source, name: str) -> Values:
        return (
            _in_package(resolver, source.file.view.origin.prefix, source.namespaces[0], name)
            or from_wildcards(resolver, source, name)
            or _package_named(resolver, source, name)
        )

    def step(self, resolver: Resolving, source: Source, values: Values, step: str) -> Values | None:
        """A literal's key is a struct's field, or the constant that is a key of a map."""
        if not step.startswith(terms.LOCAL):
            return None
        if own(fields := resolver.member(values, step[1:], self)):
            return fields
        keys = tuple(each for each in self.free(resolver, source, step[1:]) if isinstance(each, Named))
        bases = (
            base for each in values if isinstance(each, Instance) for base in resolver.foreign_bases(each)
        )
        is_map = any(
            isinstance(each, Foreign) and each.arguments and not each.name for each in (*values, *bases)
        )
        return (is_map and keys) or (*fields, *map(Guess, keys))

    def may_implement(self, method: Declaration, foreign_type: str) -> bool:
        """An interface is named for its methods, as `io.ReadCloser` is."""
        is_named = foreign_type.endswith("er") and method.name.rstrip("e") in foreign_type
        return is_named and method.signature.endswith(_STANDARD.get(method.name, ""))


def _modules(sources: Sources) -> list[tuple[str, str]]:
    """The name and the folder of each."""
    files = (
        (path, sources.snapshot.file(path)) for path in sources.paths_named("go") if path.endswith(".mod")
    )
    return [
        (found[1].decode(), path.rpartition("/")[0])
        for path, file in files
        if file and (found := _MODULE.search(file.text()))
    ]


def _in_package(resolver: Resolving, root: str, folder: str, name: str) -> Values:
    return tuple(
        each
        for each in in_namespace(resolver, ("go",), folder.replace(" ", "\x1f"), name)
        if not isinstance(each, Named) or each.declaration.source.file.view.origin.prefix == root
    )


def _package_named(resolver: Resolving, source: Source, name: str) -> Values:
    """An imported package whose name is not that of its folder."""
    for other in resolver.sources.filed(table.namespace_key("package", name), name):
        if other.language == "go" and other.declared(f"package:{name}"):
            module, imports = Module("go", other.folder), source.listed(f"{table.WILDCARDS}imported")
            if any(module in resolver.evaluate(source, term) for term in imports):
                return (module,)
    return ()
