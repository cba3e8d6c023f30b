"""Whether one entry of a folder counts, and if not, why. The walk, `look` and `why` all ask here."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from indexer.sources.worktree.folders import Folder
from indexer.sources.worktree.pathset import PathSet
from indexer.text.globs import Globs
from kartoteka.system import FOLDS_CASE

_GIT = "It is git's own data (.git), which is never served. Ask git for it."
_OWN = "It belongs to Kartoteka's index, log, memory or tokens, or is named like one, and is never served."
_DUPLICATE = (
    "It is in a linked worktree of the same repository, which would repeat every file. "
    "Give that worktree as --root to search it."
)
_NOT_INCLUDED = "It matches no glob of --include (KARTOTEKA_INCLUDE). Add one that matches it."
_GITS = frozenset(f".{g}{i}{t}" for g in "gG" for i in "iI" for t in "tT")


@dataclass(frozen=True)
class Selection:
    """The settings that choose and decode files."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_file_size: int = 32 * 2**20
    encoding: str | None = None


class Admission:
    def __init__(self, root: Path, selection: Selection, own: Sequence[Path]) -> None:
        self.pinned = PathSet()
        self._include = Globs(selection.include) if selection.include else None
        self._exclude = Globs(selection.exclude) if selection.exclude else None
        # Our own files, by the prefix of their folder.
        self._own: dict[str, list[Path]] = {}
        self._root = root
        self.add_own(own)

    def add_own(self, own: Sequence[Path]) -> set[str]:
        """Returns the folders that hold those below the root."""
        root, folders = self._root, set()
        for given in own:
            # If it is a link, both the link's neighbours and its target are ours.
            for path in {Path(os.path.realpath(given)), Path(os.path.realpath(given.parent), given.name)}:
                if _fold(path.as_posix()).startswith(_fold(root.as_posix().rstrip("/") + "/")):
                    prefix = "".join(f"{name}/" for name in path.parts[len(root.parts) : -1])
                    self._own.setdefault(_fold(prefix), []).append(path)
                    folders.add(prefix.removesuffix("/"))
        return folders

    def doubtful(self, folder: Folder, names: Sequence[str]) -> set[str]:
        """The names that `refusal` might refuse. In most folders there are none."""
        narrowed = self._include or self._exclude or _fold(folder.prefix) in self._own
        if narrowed or folder.ignored or folder.duplicate:
            return set(names)
        return folder.rules.suspects(names).union(folder.overrides.suspects(names), _GITS.intersection(names))

    def refusal(self, folder: Folder, name: str, is_folder: bool) -> str | None:
        """Why a file does not count or a subfolder is not entered, given that `folder` is entered."""
        path = folder.prefix + name
        if name in _GITS:
            return _GIT
        if self._own and self._is_own(folder.prefix, name):
            return _OWN
        if self._exclude and (glob := self._exclude.naming(path, is_folder)):
            return f"It is left out by --exclude (KARTOTEKA_EXCLUDE) '{glob}'. Remove or narrow that glob."
        if self.pinned.holds(path, is_folder):
            return None
        if folder.duplicate:
            return _DUPLICATE
        if verdict := folder.excluding(name, is_folder):
            return (
                f"It is ignored by the rule '{verdict.rule.text}' on line {verdict.rule.line} of "
                f"{verdict.source}, so it is not indexed. An ignored folder can be given as a --root."
            )
        if self._include is None:
            return None
        chosen = self._include.may_choose_below(path) if is_folder else self._include.matches(path)
        return None if chosen else _NOT_INCLUDED

    def _is_own(self, prefix: str, name: str) -> bool:
        name = _fold(name)
        for path in self._own.get(_fold(prefix), ()):
            own = _fold(path.name)
            # Only files have rotations and locks: a folder `index` must not hide `index.html`.
            if name == own or (name.startswith(own + ".") and not os.path.isdir(path)):
                return True
        return False


def _fold(path: str) -> str:
    return path.lower() if FOLDS_CASE else path
