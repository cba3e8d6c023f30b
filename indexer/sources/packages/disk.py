"""The only way to the disk while a package is looked for. It keeps every look inside the sandbox."""

import json
import os
import stat
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from indexer.deadline import Deadline
from indexer.sources.library.rules import RULES
from indexer.sources.packages.model import Part, table
from indexer.sources.worktree.folders import RULE_NAMES
from indexer.sources.worktree.sandbox import folder_prefix, real_below
from indexer.sources.worktree.tree import Selection, Tree
from indexer.text.decoding import decode
from kartoteka.stamps import has_settled, stamp_of
from kartoteka.system import file_status, read_regular_file

Stamps = dict[str, int]
"""Files and folders, each with its stamp when it was looked at. What was found holds while these do."""

ABSENT, UNSETTLED = 0, -1  # no stamp is either
SITES = ("site-packages", "dist-packages")
_STORES = frozenset({*SITES, "node_modules"})
_MANIFESTS = frozenset({"package.json", "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "setup.cfg"})
_OF_A_WORKING_TREE = frozenset({*RULE_NAMES, ".git", RULES})
_LARGEST_MANIFEST = 16 * 2**20


def stamp_now(path: str) -> int:
    try:
        return stamp_of(file_status(path, follow_symlinks=False))
    except (OSError, ValueError):
        return ABSENT


def settled_stamp(status: os.stat_result) -> int:
    return stamp_of(status) if has_settled(status) else UNSETTLED


@dataclass(frozen=True)
class Project:
    """The served roots, as a reader knows them. Every path is absolute."""

    roots: Sequence[Path]
    granted: Sequence[Path]  # by --packages-in
    folders: Sequence[Path]  # those that may hold a manifest or an environment, outermost first
    shows: Callable[[Path], bool]  # whether a file, or any below a folder, is in the project's index
    hides: Callable[[str], bool]  # whether it is private, or left out by a setting


class Disk:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.stamps: Stamps = {}
        self.real, self._listed = cache(self._real), cache(self._list)

    def _real(self, path: Path) -> Path | None:
        """With links resolved, unless it lies outside the sandbox or is hidden. It need not exist."""
        Deadline.current().check()
        for fence in (*self.project.roots, *self.project.granted):
            if real := real_below(fence, path):
                return None if self.project.hides(real.as_posix()) else real
        return None

    def names(self, folder: Path) -> frozenset[str]:
        return self._listed(folder)[0]

    def subfolders(self, folder: Path) -> list[str]:
        """Sorted. Links count, wherever they lead."""
        return self._listed(folder)[1]

    def _list(self, folder: Path) -> tuple[frozenset[str], list[str]]:
        if (real := self.real(folder)) and self.note(real):
            with suppress(OSError), os.scandir(real) as listed:
                start = folder_prefix(real)
                entries = [each for each in listed if not self.project.hides(start + each.name)]
                inner = (each.name for each in entries if each.is_symlink() or each.is_dir())
                return frozenset(each.name for each in entries), sorted(inner)
        return frozenset(), []

    def below(self, folder: Path, path: str) -> Path | None:
        """What is at a relative path, if each of its names is there in this very spelling."""
        for name in path.split("/"):
            if name not in self.names(folder):
                return None
            folder /= name
        return folder if self.real(folder) else None

    def text(self, folder: Path, name: str, *, noted: bool = True) -> str:
        """Empty if it cannot be read. A link is followed only to a file of the same name."""
        real = self.real(folder / name)
        if not real or real.name != name or (noted and not self.note(real)):
            return ""
        return (decode(read_regular_file(real, _LARGEST_MANIFEST, follow=False) or b"") or b"").decode()

    def json(self, folder: Path, name: str) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            return table(json.loads(self.text(folder, name)))
        return {}

    def toml(self, folder: Path, name: str) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            return tomllib.loads(self.text(folder, name))
        return {}

    def holding(self, name: str) -> list[Path]:
        """The project's folders that have a file of this name."""
        return [folder for folder in self.project.folders if name in self.names(folder)]

    def folders_around(self) -> set[str]:
        """Those in which a change may change what was seen."""
        fences = tuple(os.path.join(each, "") for each in (*self.project.roots, *self.project.granted))
        folders = set[str]()
        for place in self.stamps:
            while f"{place}{os.sep}".startswith(fences) and place not in folders:
                folders.add(place)
                place = os.path.dirname(place)
        return set(filter(os.path.isdir, folders))

    def root_of(self, real: Path) -> Path | None:
        return next((root for root in self.project.roots if real.is_relative_to(root)), None)

    def is_in_store(self, real: Path) -> bool:
        """Whether it lies where only a package manager puts files."""
        root = self.root_of(real)
        return not _STORES.isdisjoint(real.relative_to(root).parts if root else real.parts)

    def part(self, folder: Path, prefix: str = "") -> Part | None:
        """A folder that a link or a manifest names. Of the project's own, only one that it shows."""
        if not (real := self.real(folder)) or not self.names(folder):
            return None
        if self.is_in_store(real):
            return Part(real, prefix)
        is_open = self.project.shows(real) if self.root_of(real) else self._is_open_outside(real)
        return Part(real, prefix, is_checkout=True) if is_open else None

    def _is_open_outside(self, real: Path) -> bool:
        """It has a manifest, and the working tree that it lies in does not ignore it."""
        if _MANIFESTS.isdisjoint(self.names(real)):
            return False
        top = real
        while top not in self.project.granted and top != top.parent and ".git" not in self.names(top):
            top = top.parent
            for name in self.names(top) & RULE_NAMES - {".git"}:
                self.note(top / name)
        return top == real or not Tree(top, Selection()).why(f"{real.relative_to(top).as_posix()}/")

    def stored(self, store: Path, path: str) -> Part | None:
        """In a cache or in `vendor`, as far as no link leads out of that."""
        if not (folder := self.below(store, path)) or not self.names(folder):
            return None
        is_cache = store in self.project.granted
        above = store if is_cache else (parent := self.real(store.parent)) and parent / store.name
        if not above or self.real(folder) != (plain := above / path):
            return self.part(folder)
        # A folder of --packages-in may hold working trees too, and even a root.
        is_around_root = (root := self.root_of(plain)) is not None and root.is_relative_to(store)
        if is_around_root or (is_cache and self._is_in_working_tree(store, path)):
            return self.part(folder)
        return Part(plain)

    def _is_in_working_tree(self, store: Path, path: str) -> bool:
        """A published package may well ship its own ignore file, but no cache has one above it."""
        above = (self.names(store / each) for each in Path(path).parents)
        return ".git" in self.names(store / path) or not all(map(_OF_A_WORKING_TREE.isdisjoint, above))

    def note(self, real: Path) -> bool:
        """Takes its stamp before it is read, so that the stamp is never newer than what was seen."""
        try:
            status = file_status(str(real), follow_symlinks=False)
        except (OSError, ValueError):
            self.stamps.setdefault(str(real), ABSENT)
            return False
        self.stamps.setdefault(str(real), settled_stamp(status))
        return stat.S_ISDIR(status.st_mode) or stat.S_ISREG(status.st_mode)
