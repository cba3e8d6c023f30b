"""From a module's name in JavaScript to its file: relative paths, tsconfig, and packages of a workspace."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from indexer.search.references.sources import Sources
from indexer.store.snapshot import File

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte")
_COMPILED = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"^(?:dist|lib|build|out)(?:/(?:esm|cjs|es|types))?/")
_NOT_JSON = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[]}])')
_CONFIGS = ("tsconfig.json", "jsconfig.json")
_LARGEST_CONFIG = 2**20
_MOST_CONFIGS = 12  # that one extends or refers to
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def find(sources: Sources, folder: str, spelled: str) -> File | None:
    candidates = [_joined(folder, spelled)] if spelled.startswith(".") else _mapped(sources, folder, spelled)
    return next(filter(None, (_file(sources, path) for path in candidates)), None)


def is_foreign(sources: Sources, folder: str, spelled: str) -> bool:
    """Of a module that was not found: whether it is a package, and not an alias that a bundler knows."""
    if spelled.startswith((".", "/", "@/", "~", "#", "$")) or _package_name(spelled) in _workspace(sources):
        return False
    manifests = (_json(sources, _joined(each, "package.json")) for each in _upwards(folder))
    if any(_package_name(spelled) in _dict(manifest, key) for manifest in manifests for key in _DEPENDENCIES):
        return True
    return not sources.paths_named(spelled.rpartition("/")[2])


def _joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder:
        yield (folder := folder.rpartition("/")[0])


def _file(sources: Sources, path: str) -> File | None:
    bare = _COMPILED.sub("", path)
    candidates = [path] * path.endswith(_ENDINGS) + [
        (start + ending).lstrip("/") for start in (bare, f"{path}/index") for ending in _ENDINGS
    ]
    if found := next(filter(None, map(sources.snapshot.file, candidates)), None):
        return found
    main = _json(sources, _joined(path, "package.json")).get("main")
    if not isinstance(main, str):
        return None
    entries = (_joined(path, main + ending) for ending in ("", ".js", "/index.js"))
    return next(filter(None, map(sources.snapshot.file, entries)), None)


def _json(sources: Sources, path: str) -> dict[str, Any]:
    """With comments and last commas, as tsconfig has them. Empty if it is missing or malformed."""
    return sources.kept((_json, path), lambda: _parsed(sources.snapshot.file(path)))


def _parsed(file: File | None) -> dict[str, Any]:
    text = file.text().decode() if file and file.size <= _LARGEST_CONFIG else "{}"
    try:
        value = json.loads(_LAST_COMMA.sub(r"\1", _NOT_JSON.sub(r"\1", text)), strict=False)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _dict(parent: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := parent.get(key), dict) else {}


def _texts(value: object) -> list[str]:
    """All the strings in it, whatever conditions they stand under."""
    found, pending = [], [value]
    while pending:
        if isinstance(value := pending.pop(), str):
            found.append(value)
        elif isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)
    return found


def _matching(patterns: dict[str, Any], spelled: str) -> Iterator[str]:
    """The targets of the patterns that match, the most specific first."""
    for pattern in sorted(patterns, key=lambda each: ("*" in each, -len(each.partition("*")[0]))):
        start, star, end = pattern.partition("*")
        if spelled == pattern or (star and spelled.startswith(start) and spelled.endswith(end)):
            middle = spelled[len(start) : len(spelled) - len(end)]
            yield from (target.replace("*", middle) for target in _texts(patterns[pattern]))


def _mapped(sources: Sources, folder: str, spelled: str) -> Iterator[str]:
    for above in _upwards(folder):
        for name in _CONFIGS:
            yield from _configured(sources, _joined(above, name), spelled)
        imports = _dict(_json(sources, _joined(above, "package.json")), "imports")
        yield from (
            _joined(above, each) for target in _matching(imports, spelled) for each in _unbuilt(target)
        )
    if (home := _workspace(sources).get(name := _package_name(spelled))) is not None:
        inner, manifest = spelled.removeprefix(name), _json(sources, _joined(home, "package.json"))
        targets = list(_matching(_dict(manifest, "exports"), f".{inner}"))
        if not inner:
            targets += _texts([manifest.get(key) for key in ("source", "types", "module", "main")])
        for target in [*targets, f"src{inner}", f".{inner}"]:
            yield from (_joined(home, each) for each in _unbuilt(target))
    if spelled.startswith(("@/", "~/")):  # what bundlers' templates call the folder of sources
        yield from (_joined(above, inner, spelled[2:]) for above in _upwards(folder) for inner in ("src", ""))


def _unbuilt(target: str) -> list[str]:
    return [_BUILT.sub("src/", target.removeprefix("./")), target]


def _configured(sources: Sources, path: str, spelled: str) -> Iterator[str]:
    """Through a config, those that it extends, and those that it refers to."""
    paths, options = [path], []
    for own in paths:
        config, folder = _json(sources, own), posixpath.dirname(own)
        options.append((folder, _dict(config, "compilerOptions")))
        for other in _texts(config.get("extends"))[::-1] + _texts(config.get("references")):
            home = None if other.startswith(".") else _workspace(sources).get(_package_name(other))
            base = _joined(folder, other) if home is None else home + other.removeprefix(_package_name(other))
            files = (each for each in (base, f"{base}.json", f"{base}/tsconfig.json") if _json(sources, each))
            paths += [each for each in files if each not in paths][: len(paths) < _MOST_CONFIGS]
    bases = [_joined(folder, url) for folder, own in options if isinstance(url := own.get("baseUrl"), str)]
    for folder, own_options in options:
        for target in _matching(_dict(own_options, "paths"), spelled):
            yield _joined(bases[0] if bases else folder, target.replace("${configDir}", "."))
    yield from (_joined(base, spelled) for base in bases[:1])


def _package_name(spelled: str) -> str:
    return "/".join(spelled.split("/")[: 1 + spelled.startswith("@")])


def _workspace(sources: Sources) -> dict[str, str]:
    """The folder of each package in the project."""

    def find_all() -> dict[str, str]:
        paths = [path for path in sources.paths_named("package") if path.endswith(".json")]
        names = ((_json(sources, path).get("name"), path) for path in sorted(paths, key=len, reverse=True))
        return {name: posixpath.dirname(path) for name, path in names if isinstance(name, str)}

    return sources.kept(_workspace, find_all)
