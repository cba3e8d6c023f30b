"""Go modules, at the version that go.mod requires: replaced, vendored, or in the module cache."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from indexer.sources.packages.disk import Disk
from indexer.sources.packages.model import DECLARED, INDIRECT, Asked, Installed, Part, newest_first, word

_WORD = re.compile(r'"([^"]*)"|`([^`]*)`|([()]|[^\s()]+)')
_MAJOR = re.compile(r"[/.]v\d+$")


class _Required(NamedTuple):
    module: str
    version: str
    folder: Path  # of the go.mod
    rank: tuple[int, ...]


def names(disk: Disk) -> Iterator[str]:
    return (each.module for each in _requirements(disk) if _installed(disk, each, ""))


def wanted(disk: Disk, asked: Asked) -> list[str]:
    """What the project requires under this name, be it on disk or not."""
    return [f"{each.module} {each.version}" for each, _ in _matching(disk, asked.name)]


def find(disk: Disk, asked: Asked) -> Iterator[Installed]:
    return filter(None, (_installed(disk, *each) for each in _matching(disk, asked.name)))


def _matching(disk: Disk, name: str) -> list[tuple[_Required, str]]:
    """The longest module that an import path starts with; else those that end as it starts."""
    every = _requirements(disk)
    starting = [each for each in every if f"{name.lower()}/".startswith(f"{each.module.lower()}/")]
    if longest := max((len(each.module) for each in starting), default=0):
        return [(each, name[longest + 1 :]) for each in starting if len(each.module) == longest]
    ends, steps = [(each, _endings(f"/{each.module}".lower())) for each in every], name.split("/")
    for count in range(len(steps), 0, -1):
        start, inner = "/".join(["", *steps[:count]]).lower(), "/".join(steps[count:])
        if re.match(r"v\d+(?:/|$)", inner):  # another major version is another module
            break
        if found := [(each, inner) for each, own in ends if start in own]:
            return found
    return []


def _endings(path: str) -> list[str]:
    return [
        each[slash.start() :] for each in (path, _MAJOR.sub("", path)) for slash in re.finditer("/", each)
    ]


def _requirements(disk: Disk) -> list[_Required]:
    """The members of a workspace are all built with the newest version that any of them requires."""
    every = list(_written(disk))
    for workspace in disk.holding("go.work"):
        members = {disk.real(each) for each in _members(disk, workspace)}
        own = (each for each in every if each.folder in members)
        oldest_first = sorted(own, key=lambda each: newest_first(each.version), reverse=True)
        newest = {each.module: each.version for each in oldest_first}
        every = [
            each._replace(version=newest[each.module]) if each.folder in members else each for each in every
        ]
    return every


def _members(disk: Disk, workspace: Path) -> Iterator[Path]:
    return (workspace / words[0] for words, _ in _directives(disk.text(workspace, "go.work"), "use"))


def _written(disk: Disk) -> Iterator[_Required]:
    for number, folder in enumerate(disk.holding("go.mod")):
        for words, comment in _directives(disk.text(folder, "go.mod"), "require"):
            if len(words) == 2 and all(map(word, words)):
                rank = INDIRECT if "indirect" in comment else DECLARED, number
                yield _Required(words[0], words[1], folder, rank)


def _directives(text: str, verb: str) -> Iterator[tuple[list[str], str]]:
    """The words and the comment of each, be it on a line of its own or in a block."""
    block: list[str] = []
    for code, _, comment in (line.partition("//") for line in text.split("\n")):
        words = ["".join(each) for each in _WORD.findall(code)]
        if words[-1:] in (["("], [")"]):
            block = words[:1] if words[-1] == "(" else []
        elif (words := block + words)[:1] == [verb] and words[1:]:
            yield words[1:], comment


def _installed(disk: Disk, required: _Required, inner: str) -> Installed | None:
    module, version, folder, rank = required
    above = [each for each in disk.holding("go.work") if folder.is_relative_to(each)][-1:]
    holder, target = _replacement(disk, required, above) or (folder, [module, version])
    version = target[1] if len(target) > 1 else version
    part = (
        _in_workspace(disk, module, above)
        or (len(target) == 1 and disk.part(holder / target[0]))
        or next(filter(None, (_vendored(disk, each, required) for each in (*above, folder))), None)
        or (len(target) > 1 and _cached(disk, *target[:2]))
    )
    return Installed("go", module, word(version), (part,), rank, inner) if part else None


def _replacement(disk: Disk, required: _Required, workspaces: list[Path]) -> tuple[Path, list[str]] | None:
    """The folder of the file that replaces it, and a path, or a module and its version."""
    for folder, name in (*((each, "go.work") for each in workspaces), (required.folder, "go.mod")):
        rules = [words for words, _ in _directives(disk.text(folder, name), "replace") if "=>" in words[:-1]]
        for old in ([required.module, required.version], [required.module]):
            for words in rules:
                if words[: words.index("=>")] == old:
                    return folder, words[len(old) + 1 :]
    return None


def _in_workspace(disk: Disk, module: str, workspaces: list[Path]) -> Part | None:
    for folder in workspaces:
        for part in map(disk.part, _members(disk, folder)):
            if part and re.search(
                rf'(?m)^module\s+"?{re.escape(module)}"?\s', disk.text(part.folder, "go.mod")
            ):
                return part
    return None


def _vendored(disk: Disk, folder: Path, required: _Required) -> Part | None:
    """Unless modules.txt says that the copy is of another version."""
    if "vendor" not in disk.names(folder) or not (part := disk.stored(folder / "vendor", required.module)):
        return None
    listed = dict(re.findall(r"(?m)^# (\S+) (v\S+)", disk.text(folder / "vendor", "modules.txt")))
    start = f"{required.module}/"
    inner = frozenset(name.removeprefix(start) for name in listed if name.startswith(start))
    return (
        part._replace(without=inner)
        if listed.get(required.module, required.version) == required.version
        else None
    )


def _cached(disk: Disk, module: str, version: str) -> Part | None:
    """The cache writes a capital as "!" and the small letter."""
    path = re.sub("[A-Z]", lambda letter: "!" + letter[0].lower(), f"{module}@{version}")
    places = ((folder, start + path) for folder in disk.project.granted for start in ("", "mod/", "pkg/mod/"))
    return next(filter(None, (disk.stored(*place) for place in places)), None)
