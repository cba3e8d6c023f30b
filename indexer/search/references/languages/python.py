"""Python's imports. With no interpreter to ask for its path, a module is looked for near its importer."""

import builtins
import sys
from collections.abc import Iterator

from indexer.search.references.rules import Resolving, Rules, from_wildcards, library
from indexer.search.references.sources import Declaration, Sources
from indexer.search.references.values import Foreign, Module, Vague, Values

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class Python(Rules):
    is_dynamic = is_structural = True
    constructors = frozenset({"__init__", "__new__"})
    built_ins = frozenset(dir(builtins))
    caller = "__call__"
    indexer = ".__getitem__ ()"
    iterator = ".__iter__ () [~"
    library = library(
        element="get pop popleft setdefault get_nowait result __enter__",
        same="copy union difference intersection",
        keys="keys",
        values="values",
        pairs="items",
    )

    def module(self, resolver: Resolving, folder: str, root: str, spelled: str) -> Values:
        sources, dotted = resolver.sources, spelled.lstrip(".")
        path, top = dotted.replace(".", "/"), dotted.partition(".")[0]
        if level := len(spelled) - len(dotted):
            folder = "/".join(folder.split("/")[: 1 - level or None])
            return _module(sources, _joined(folder, path), folders=True) or (Vague.MODULE,)
        roots = sources.kept((_roots, folder), lambda: list(_roots(sources, folder, root.rstrip("/"))))
        for each in roots:
            if found := _module(sources, _joined(each, path)):
                return found
        if top in sys.stdlib_module_names:
            return (Foreign(top),)
        return _anywhere(sources, roots, path) or (Foreign(top),)

    def member(self, resolver: Resolving, module: Module, name: str) -> Values:
        source, inner = module.source, _joined(module.name, name)
        declared = resolver.named(source.declared(name)) if source else ()
        # `from . import a` in a package's own file names the module `a`, and not itself.
        if known := tuple(each for each in declared if each is not Vague.UNKNOWN):
            return known
        found = _module(resolver.sources, inner) or (source and from_wildcards(resolver, source, name))
        return found or declared or _module(resolver.sources, inner, folders=True) or (Vague.EXPORT,)

    def is_offered(self, declaration: Declaration) -> bool:
        return declaration.path == declaration.name


def _joined(folder: str, path: str) -> str:
    return f"{folder}/{path}".strip("/")


def _module(sources: Sources, path: str, *, folders: bool = False) -> Values:
    """Its name is its path without an ending."""
    found = sources.kept((_module, path), lambda: _in_file(sources, path))
    return found or ((Module("python", path),) if folders and sources.snapshot.has_folder(path) else ())


def _in_file(sources: Sources, path: str) -> Values:
    for ending in _ENDINGS:
        if file := sources.snapshot.file((path + ending).lstrip("/")):
            return (Module("python", path, sources.of(file)),)
    return ()


def _is_package(sources: Sources, folder: str) -> bool:
    return sources.snapshot.file(_joined(folder, "__init__.py")) is not None


def _roots(sources: Sources, folder: str, root: str) -> Iterator[str]:
    """The folders above a file that are no packages, nearest first, then the root's `src`."""
    while folder != root:
        if not _is_package(sources, folder):
            yield folder
        folder = folder.rpartition("/")[0]
    yield root
    yield _joined(root, "src")


def _anywhere(sources: Sources, roots: list[str], path: str) -> Values:
    """In a folder that may be on the path: another project of a monorepo, or one that a script adds."""
    found: list[str] = []
    for candidate in sources.paths_named(path.rpartition("/")[2]):
        for ending in _ENDINGS:
            if f"/{candidate}".endswith(f"/{path}{ending}"):
                root = candidate.removesuffix(path + ending).rstrip("/")
                found += [_joined(root, path)] * (not root or "/" in path or not _is_package(sources, root))
    modules = [each for one in dict.fromkeys(found) for each in _module(sources, one)]
    if not modules:
        folders = (_joined(root, path) for root in roots)
        namespace = next((each for each in folders if sources.snapshot.has_folder(each)), None)
        # It may as well be a folder of data that is named like a library.
        return (Module("python", namespace), Foreign(path)) if namespace else ()
    return tuple(modules)
