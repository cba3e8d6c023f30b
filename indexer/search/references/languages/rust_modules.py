"""Rust's crates and modules. A `Module` is a file, and the prefix of an inline module in it."""

import posixpath
import tomllib
from collections.abc import Iterator
from typing import Any

from indexer.analysis.code.facts import table
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Resolving, shared_folders
from indexer.search.references.sources import Source, Sources
from indexer.search.references.values import Foreign, Module, Vague, Values

_CRATE_FOLDERS = ("benches", "bin", "examples", "tests")  # each file in them is a crate
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")
_MOST_NESTED = 60


def module_of(source: Source, prefix: str = "") -> Module:
    return Module("rust", prefix, source)


def file_module(sources: Sources, folder: str, paths: str) -> Values:
    """The first of the paths that exists."""
    for path in paths.split("|"):
        if source := sources.at(posixpath.normpath(posixpath.join(folder, path))):
            return (module_of(source),)
    return (Vague.MODULE,)


@remembered(())
def parents(resolver: Resolving, module: Module) -> tuple[Module, ...]:
    """One, or none for a crate's root."""
    if (source := module.source) is None:
        return ()
    if module.name:
        outer = module.name.rpartition("/")[0]
        return (module_of(source, outer and f"{outer}:"),)
    folder, _, stem = source.file.key[1].removesuffix(".rs").removesuffix("/mod").rpartition("/")
    for other in resolver.sources.filed(table.namespace_key("mod", stem), stem):
        for each in other.declared(f"mod:{stem}") if other is not source else ():
            if module in resolver.evaluate(other, each.term):
                return (module_of(other, each.signature),)
    if stem in ("build", "lib", "main") or folder.rpartition("/")[2] in _CRATE_FOLDERS:
        return ()
    # A macro may declare it.
    found = file_module(resolver.sources, folder, f"mod.rs|lib.rs|main.rs|../{folder.rpartition('/')[2]}.rs")
    return tuple(each for each in found if isinstance(each, Module) and each != module)


def outwards(resolver: Resolving, module: Module) -> list[Module]:
    """It and those around it, up to the root of its crate."""
    found = [module]
    while len(found) < _MOST_NESTED and (above := parents(resolver, found[-1])) and above[0] not in found:
        found += above
    return found


def crate_named(sources: Sources, folder: str, name: str) -> Values:
    """A library of the project, as the files of a folder call it."""
    libraries, renamed = sources.kept(_manifests, lambda: _manifests(sources))
    homes = [home for home, alias in renamed if alias == name and f"{folder}/".startswith(home)]
    if not (paths := libraries.get(renamed[max(homes, key=len), name] if homes else name)):
        return (Foreign(name),)
    nearest = max(paths, key=lambda path: shared_folders(path, folder))
    return file_module(sources, "", nearest)


def _manifests(sources: Sources) -> tuple[dict[str, list[str]], dict[tuple[str, str], str]]:
    """The root files of libraries by their names, and the packages that a folder's manifest renames."""
    libraries: dict[str, list[str]] = {}
    renamed: dict[tuple[str, str], str] = {}
    for home, manifest in _read(sources):
        package, library = _table(manifest, "package"), _table(manifest, "lib")
        root = posixpath.normpath(home + str(library.get("path", "src/lib.rs")))
        for name in {library.get("name"), package.get("name")} if sources.snapshot.file(root) else ():
            libraries.setdefault(str(name).replace("-", "_"), []).append(root)
        for part in (
            _table(each, key) for each in (manifest, _table(manifest, "workspace")) for key in _DEPENDENCIES
        ):
            for alias in part:
                if original := _table(part, alias).get("package"):
                    renamed[home, alias.replace("-", "_")] = str(original).replace("-", "_")
    if not libraries:  # other build systems name a crate for its folder
        for path in (path for path in sources.paths_named("lib") if path.endswith(".rs")):
            name = path.removesuffix("lib.rs").removesuffix("src/").rstrip("/").rpartition("/")[2]
            libraries.setdefault(name.replace("-", "_"), []).append(path)
    return libraries, renamed


def _read(sources: Sources) -> Iterator[tuple[str, dict[str, Any]]]:
    for path in sources.paths_named("Cargo"):
        if path.endswith(".toml") and (file := sources.snapshot.file(path)):
            home = path.removesuffix("Cargo.toml")
            try:
                yield home, tomllib.loads(file.text().decode(errors="replace"))
            except (tomllib.TOMLDecodeError, RecursionError):  # it is being edited
                yield home, {"package": {"name": home.rstrip("/").rpartition("/")[2]}}


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := parent.get(key), dict) else {}
