"""Rust crates, at the version in Cargo.lock: in the workspace, vendored, or in Cargo's own folders."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from indexer.sources.packages.disk import Disk
from indexer.sources.packages.model import (
    DECLARED,
    INDIRECT,
    Asked,
    Installed,
    Part,
    newest_first,
    table,
    word,
)

_MANIFEST = "Cargo.toml"
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")
_FIELD = re.compile(r'^(name|version|source) *= *"([^"\n]*)"', re.M)
_NAME = re.compile(r"[\w-]+ \d[\w.+-]*")
_SHORT_COMMIT = 7


class _Locked(NamedTuple):
    name: str
    version: str
    source: str  # empty for a crate at a path
    folder: Path  # of the lock file
    rank: tuple[int, ...]


def names(disk: Disk) -> Iterator[str]:
    return (each.name for each in _locked(disk) if each.source and _part(disk, each))


def wanted(disk: Disk, asked: Asked) -> list[str]:
    """What the project requires under this name, be it on disk or not."""
    return [f"{each.name} {each.version}" for each in _matching(disk, asked)]


def find(disk: Disk, asked: Asked) -> Iterator[Installed]:
    inner = "/".join(asked.name.split("::")[1:])
    for each in _matching(disk, asked):
        if part := _part(disk, each):
            yield Installed("cargo", each.name, each.version, (part,), each.rank, inner)


def _matching(disk: Disk, asked: Asked) -> list[_Locked]:
    """Cargo.toml may give a dependency another name, and code then uses that."""
    name, every = _plain(asked.name.partition("::")[0]), list(_locked(disk))
    if found := [each for each in every if _plain(each.name) == name]:
        return found
    renamed = [spec for _, key, spec in _dependencies(disk) if _plain(key) == name] if every else []
    found = [each for each in every for spec in renamed if spec.get("package") == each.name]
    series = {_series(word(spec.get("version"))) for spec in renamed}
    found = [each for each in found if _series(each.version) in series] or found
    # A library may be named without the crate's hyphens, as md5 of md-5 is.
    return found or [each for each in every if _plain(each.name).replace("-", "") == name]


def _series(version: str) -> str:
    """Versions that agree up to their first number but 0 are compatible."""
    return "".join(re.findall(r"^\D*((?:0\.)*\d+)", version))


def _plain(name: str) -> str:
    return name.replace("_", "-").lower()


def _locked(disk: Disk) -> Iterator[_Locked]:
    """The lock file is read by its layout, which Cargo fixes: parsing its TOML takes far longer."""
    for number, folder in enumerate(disk.holding("Cargo.lock")):
        entries = [
            (dict(_FIELD.findall(each)), each)
            for each in disk.text(folder, "Cargo.lock").split("[[package]]")
        ]
        own = (text.partition("dependencies")[2] for fields, text in entries if "source" not in fields)
        direct = {tuple(each.split()[:2]) for text in own for each in re.findall(r'"([^"\n]+)"', text)}
        for fields, _ in entries[1:]:
            name, version = word(fields.get("name")), word(fields.get("version"))
            standing = INDIRECT if direct.isdisjoint([(name,), (name, version)]) else DECLARED
            rank = standing, number, *newest_first(version)
            if _NAME.fullmatch(f"{name} {version}"):  # the two make a folder's name
                yield _Locked(name, version, fields.get("source", ""), folder, rank)


def _dependencies(disk: Disk) -> Iterator[tuple[Path, str, dict[str, Any]]]:
    for folder in disk.holding(_MANIFEST):
        manifest = disk.toml(folder, _MANIFEST)
        holders = [manifest, manifest.get("workspace"), *table(manifest.get("target")).values()]
        tables = [table(each).get(kind) for each in holders for kind in _DEPENDENCIES]
        for each in (*tables, *table(manifest.get("patch")).values()):
            yield from ((folder, key, table(spec)) for key, spec in table(each).items())


def _part(disk: Disk, crate: _Locked) -> Part | None:
    if not crate.source:
        named = (folder / word(spec["path"]) for folder, _, spec in _dependencies(disk) if "path" in spec)
        parts = map(disk.part, (*disk.holding(_MANIFEST), *named))
        return next((part for part in parts if part and _is_crate(disk, part, crate)), None)
    versioned = f"{crate.name}-{crate.version}"
    for name in (versioned, crate.name) if "vendor" in disk.names(crate.folder) else ():
        if (part := disk.stored(crate.folder / "vendor", name)) and _is_crate(disk, part, crate):
            return part
    if crate.source.startswith("git+"):
        return next(
            (part for part in _checked_out(disk, crate) if part and _is_crate(disk, part, crate)), None
        )
    places = (
        (folder, f"{start}{versioned}")
        for folder in disk.project.granted
        for start in _registries(disk, folder)
    )
    stored = (disk.stored(*place) for place in places)
    return next((part for part in stored if part and _MANIFEST in disk.names(part.folder)), None)


def _registries(disk: Disk, granted: Path) -> Iterator[str]:
    """The folder may be Cargo's home, its registry, the sources in that, or those of one index."""
    yield ""
    for start in ("registry/src/", "src/", "") if granted.name == "src" else ("registry/src/", "src/"):
        yield from (f"{start}{name}/" for name in disk.subfolders(granted / start))


def _checked_out(disk: Disk, crate: _Locked) -> Iterator[Part | None]:
    commit = crate.source.rpartition("#")[2][:_SHORT_COMMIT]
    for folder in disk.project.granted:
        for start in ("git/checkouts/", "checkouts/"):
            for repository in disk.subfolders(folder / start):
                for inner in ("", f"/{crate.name}", f"/crates/{crate.name}"):
                    yield disk.stored(folder, f"{start}{repository}/{commit}{inner}")


def _is_crate(disk: Disk, part: Part, crate: _Locked) -> bool:
    """A member of a workspace may inherit its version."""
    package = table(disk.toml(part.folder, _MANIFEST).get("package"))
    return package.get("name") == crate.name and word(package.get("version")) in ("", crate.version)
