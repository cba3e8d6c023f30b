"""How near each module of a package is to what importing the package gives."""

import json
import posixpath
import re
from collections.abc import Container, Iterator
from contextlib import suppress

from indexer.sources.packages.copies import is_script, module_of
from indexer.sources.packages.model import table
from indexer.sources.worktree.tiers import SOURCE
from indexer.store.snapshot import File, Snapshot

EXPORTED, REACHED, APART = range(3)

_RELATIVE = re.compile(
    rb"""(?:(?P<whole>\bexport\s+(?:type\s+)?\*\s*from\s*|(?:exports =|__exportStar\()\s*require\()"""
    rb"""|\bexport\s+(?:type\s+)?\{(?P<names>[^{}]*)\}\s*from\s*|\bfrom\s*|\brequire\()"""
    rb"""["'](?P<path>\.\.?(?:/[^"'\n]*)?)["']"""
)
_FOREIGN = re.compile(
    rb"""^export\s+(?:type\s+)?(?:\*|\{(?P<names>[^{}]*)\})\s*from\s*["'](?P<package>@?\w[\w./-]*)["']""",
    re.M,
)
_ENTRY_FIELDS = ("types", "typings", "module", "main")
_BARREL_BYTES = 1000  # a small file that seems a copy may be a link in the chain of exports
_BY_NAME = 0.5  # of a module whose names are exported one by one


class Exposure:
    """`inner` is the module or subpath that was named with the package."""

    def __init__(self, snapshot: Snapshot, ecosystem: str, inner: str) -> None:
        self._ecosystem, self._inner = ecosystem, inner.lower()
        self._scripts: dict[str, float] = {}  # by `module_of`
        self._names: set[str] = set()
        self._sources: dict[str, set[str]] = {}  # other packages, by the name that is taken from them, or "*"
        if ecosystem == "npm":
            self._follow(snapshot, inner)

    def of(self, path: str, name: str) -> int:
        """Of a definition, by its qualified name."""
        if self._ecosystem == "npm":
            standing = self._scripts.get(module_of(path), APART) if self._scripts else EXPORTED
            if standing == _BY_NAME:
                return EXPORTED if name.partition(".")[0] in self._names else REACHED
            return int(standing)
        if self._ecosystem == "go":
            folder = posixpath.dirname(path).lower()
            return EXPORTED if folder == self._inner else APART if "/internal/" in f"/{folder}/" else REACHED
        module = module_of(path).removeprefix("src/").removesuffix(".rs").lower()
        return EXPORTED if not self._inner or f"{module}/".startswith(f"{self._inner}/") else APART

    def sources_of(self, name: str) -> list[str]:
        """The other packages that it exports this name of; failing those, that it exports all of."""
        return sorted(self._sources.get(name) or self._sources.get("*") or ())

    def _follow(self, snapshot: Snapshot, inner: str) -> None:
        """From the entry through its exports. What it only imports, or exports as a namespace, is reached."""
        files: dict[str, list[File]] = {}
        for file in snapshot.files():
            if file.tier == SOURCE or file.size <= _BARREL_BYTES:
                files.setdefault(module_of(file.path), []).append(file)
        waiting: list[tuple[str, float]] = [
            (_module_at(path, files), EXPORTED) for path in _entries(snapshot, inner)
        ]
        while waiting:
            module, standing = waiting.pop()
            if module not in files or standing >= self._scripts.get(module, APART):
                continue
            self._scripts[module] = standing
            exporting = files[module] if standing == EXPORTED else ()
            for each in (match for own in exporting for match in _FOREIGN.finditer(own.text())):
                names = ["*"] if each["names"] is None else re.findall(r"[\w$]+", each["names"].decode())
                for name in names:
                    self._sources.setdefault(name, set()).add(each["package"].decode())
            for file, each in (
                (own, match) for own in files[module] for match in _RELATIVE.finditer(own.text())
            ):
                path = posixpath.join(posixpath.dirname(file.path), each["path"].decode())
                step = EXPORTED if each["whole"] else _BY_NAME if each["names"] else REACHED
                waiting.append((_module_at(path, files), max(standing, step)))
                if each["names"] and standing == EXPORTED:
                    self._names.update(re.findall(r"[\w$]+", each["names"].decode()))


def _module_at(specifier: str, known: Container[str]) -> str:
    """As Node has it: the file, the file with an ending, or the folder's index."""
    path = posixpath.normpath(specifier)
    paths = [path] if is_script(path) else [f"{path}.js", posixpath.normpath(f"{path}/index.js")]
    return next((module for module in map(module_of, paths) if module in known), "")


def _entries(snapshot: Snapshot, inner: str) -> Iterator[str]:
    yield inner or "."
    with suppress(ValueError, RecursionError):
        manifest = table(json.loads(file.text())) if (file := snapshot.file("package.json")) else {}
        exports = manifest.get("exports")
        is_map = any(key.startswith(".") for key in table(exports))
        yield from _paths(table(exports).get(f"./{inner}".rstrip("/")) if is_map or inner else exports)
        yield from _paths([] if inner else [manifest.get(field) for field in _ENTRY_FIELDS])


def _paths(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _paths(each)
