"""npm packages, as npm, pnpm, Yarn and Bun lay them out in node_modules."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from indexer.sources.packages.disk import Disk
from indexer.sources.packages.model import (
    DECLARED,
    INDIRECT,
    PRESENT,
    Asked,
    Installed,
    Part,
    newest_first,
    table,
    word,
)

_MODULES, _MANIFEST = "node_modules", "package.json"
_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_STORES = (".pnpm", ".bun", ".deno")
# An install rewrites one of these, however deep the folders that it changes.
_RECEIPTS = (".package-lock.json", ".yarn-integrity", ".yarn-state.yml", ".modules.yaml")
_DEEPEST = 6


def names(disk: Disk) -> Iterator[str]:
    for modules in _module_folders(disk):
        for name in _packages_in(disk, modules):
            yield from [name] * bool(_package(disk, modules, name))
        for store in (modules / name for name in _STORES if name in disk.names(modules)):
            held = (each for each in disk.names(store) if "@" in each[1:])
            yield from (each[: each.find("@", 1)].replace("+", "/") for each in held)


def wanted(disk: Disk, asked: Asked) -> list[str]:
    """What the project requires under this name, be it on disk or not."""
    declared = (_declared(disk.json(folder, _MANIFEST)) for folder in disk.holding(_MANIFEST))
    return [f"{asked.name} {word(each[asked.name])}" for each in declared if asked.name in each]


def find(disk: Disk, asked: Asked) -> Iterator[Installed]:
    steps = asked.name.split("/")
    count = 2 if asked.name.startswith("@") else 1
    name, inner = "/".join(steps[:count]), "/".join(steps[count:])
    # Node's own modules, and packages that only a bundler provides, have nothing but their types.
    for wanted in dict.fromkeys([name, name.lower(), _types_of(name)]):
        if found := [each for place in _places(disk, wanted) if (each := _installed(disk, *place, inner))]:
            yield from found
            return


def _places(disk: Disk, name: str) -> Iterator[tuple[Path, str, tuple[int, ...], Path]]:
    """Each with its node_modules, its name there, its rank, and the folder that it is imported from."""
    for number, folder in enumerate(disk.holding(_MANIFEST)):
        manifest = disk.json(folder, _MANIFEST)
        declared = _declared(manifest)
        aliases = [key for key, value in declared.items() if word(value).startswith(f"npm:{name}@")]
        for own in [name] * (name in declared) + aliases:
            if modules := _resolved(disk, folder, own):
                yield modules, own, (DECLARED, own != name, number), folder
        if manifest.get("name") == name and folder not in disk.project.roots:  # a workspace, even if unlinked
            yield folder.parent, folder.name, (INDIRECT, 0, 0), folder
    for number, modules in enumerate(_module_folders(disk)):
        yield modules, name, (PRESENT, 0, number), modules.parent
        for inner in _nested(disk, modules, name):
            yield inner, name, (INDIRECT, 1, 0), inner.parent


def _declared(manifest: dict[str, Any]) -> dict[str, Any]:
    return {key: value for kind in _DEPENDENCIES for key, value in table(manifest.get(kind)).items()}


def _resolved(disk: Disk, folder: Path, name: str) -> Path | None:
    """As Node does it: the nearest node_modules that has the name."""
    candidates = (each / _MODULES for each in (folder, *folder.parents))
    return next((each for each in candidates if disk.below(each, name)), None)


def _module_folders(disk: Disk) -> list[Path]:
    granted = (each if each.name == _MODULES else each / _MODULES for each in disk.project.granted)
    own = (folder / _MODULES for folder in disk.holding(_MODULES))
    return [each for each in (*own, *granted) if disk.names(each)]


def _packages_in(disk: Disk, modules: Path) -> Iterator[str]:
    for name in disk.subfolders(modules):
        if name.startswith("@"):
            yield from (f"{name}/{inner}" for inner in disk.subfolders(modules / name))
        elif not name.startswith("."):
            yield name


def _nested(disk: Disk, modules: Path, name: str, depth: int = 0) -> Iterator[Path]:
    """The node_modules of other packages, where a second version lies."""
    for receipt in disk.names(modules).intersection(_RECEIPTS):
        disk.note(modules / receipt)
    start = name.replace("/", "+") + "@"
    for store in (modules / each for each in _STORES if each in disk.names(modules)):
        yield from (store / each / _MODULES for each in disk.subfolders(store) if each.startswith(start))
    for other in _packages_in(disk, modules) if depth < _DEEPEST else ():
        if not os.path.islink(folder := f"{modules}/{other}") and os.path.lexists(f"{folder}/{_MODULES}"):
            yield (inner := modules / other / _MODULES)
            yield from _nested(disk, inner, name, depth + 1)


def _installed(
    disk: Disk, modules: Path, name: str, rank: tuple[int, ...], importer: Path, inner: str
) -> Installed | None:
    if not (found := _package(disk, modules, name)):
        return None
    part, own_name, version = found
    types = _types_of(name)
    holder = None if name.startswith("@types/") else _resolved(disk, importer, types)
    typed = holder and _package(disk, holder, types, f"{types}/")
    parts = (part, typed[0]) if typed else (part,)
    return Installed("npm", own_name or name, version, parts, (*rank, *newest_first(version)), inner)


def _package(disk: Disk, modules: Path, name: str, prefix: str = "") -> tuple[Part, str, str] | None:
    if not (folder := disk.below(modules, name)) or not (part := disk.part(folder, prefix)):
        return None
    is_unseen = (
        part.is_checkout and disk.root_of(part.folder) and not disk.project.shows(part.folder / _MANIFEST)
    )
    if is_unseen or _MANIFEST not in disk.names(folder):
        return None
    manifest = disk.json(part.folder, _MANIFEST)
    return part, word(manifest.get("name")), word(manifest.get("version"))


def _types_of(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")
