"""How near each module of a package is to what importing the package gives."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from indexer.sources.packages.copies import module_of
from indexer.sources.packages.model import table
from indexer.store.snapshot import File, Snapshot

EXPORTED, REACHED, APART = range(3)

_RELATIVE = re.compile(
    rb"""(?:(?P<whole>\bexport\s+(?:type\s+)?(?:\*|\{[^{}]*\})\s*from\s*"""
    rb"""|(?:exports =|__exportStar\()\s*require\()"""
    rb"""|\bfrom\s*|\brequire\()["'](?P<path>\.\.?(?:/[^"'\n]*)?)["']"""
)
_ENTRY_FIELDS = ("types", "typings", "module", "main")


class Exposure:
    """`inner` is the module or subpath that was named with the package."""

    def __init__(self, snapshot: Snapshot, ecosystem: str, inner: str) -> None:
        self._ecosystem, self._inner = ecosystem, inner.lower()
        self._scripts = _scripts(snapshot, inner) if ecosystem == "npm" else {}

    def of(self, path: str) -> int:
        if self._ecosystem == "npm":
            return self._scripts.get(module_of(path), APART) if self._scripts else EXPORTED
        if self._ecosystem == "go":
            folder = posixpath.dirname(path).lower()
            return EXPORTED if folder == self._inner else APART if "/internal/" in f"/{folder}/" else REACHED
        module = module_of(path).removeprefix("src/").removesuffix(".rs").lower()
        return EXPORTED if not self._inner or f"{module}/".startswith(f"{self._inner}/") else APART


def _scripts(snapshot: Snapshot, inner: str) -> dict[str, int]:
    """By `module_of`: what the entry exports, and what it only imports or exports as a namespace."""
    files: dict[str, list[File]] = {}
    for file in snapshot.files():
        files.setdefault(module_of(file.path), []).append(file)
    waiting = [(_module_at(path), EXPORTED) for path in _entries(snapshot, inner)]
    found: dict[str, int] = {}
    while waiting:
        module, standing = waiting.pop()
        if module in files and standing < found.get(module, APART):
            found[module] = standing
            for file in files[module]:
                for each in _RELATIVE.finditer(file.text()):
                    path = posixpath.join(posixpath.dirname(file.path), each["path"].decode(errors="replace"))
                    waiting.append((_module_at(path), standing if each["whole"] else REACHED))
    return found


def _module_at(specifier: str) -> str:
    path = posixpath.normpath(specifier)
    return module_of(path if re.search(r"\.[cm]?[jt]sx?$", path) else posixpath.normpath(f"{path}/index.js"))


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
