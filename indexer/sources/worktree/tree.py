"""The files under a root that count, as they are on disk now."""

import os
import stat
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from indexer.sources.worktree.admission import Admission, Selection
from indexer.sources.worktree.folders import RULE_NAMES, Folder, Folders
from indexer.sources.worktree.found import SKIP_REASONS, Found, Problem
from indexer.sources.worktree.pathset import PathSet
from indexer.sources.worktree.secrets import is_secret, may_hold_secret
from kartoteka.stamps import stamp_of
from kartoteka.system import (
    file_status,
    is_folder_entry,
    is_link,
    is_real_folder,
    is_spelled_as_on_disk,
    listing,
    names_in,
)

__all__ = ["Selection", "Tree"]

_VANISHED = (FileNotFoundError, NotADirectoryError)
_NO_STAT = Found(1, 0, "unreadable")
_ALL_READ = stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH


class Tree:
    """Paths are relative, with `/`, and "" is the root. Not thread-safe.

    `own` are Kartoteka's own folders and files, which are invisible like `.git`.
    """

    def __init__(
        self, root: Path, selection: Selection, own: Sequence[Path] = (), ignore_rules: bool = True
    ) -> None:
        self.root = root
        self.selection = selection
        self._folders = Folders(root, ignore_rules)
        self._base = self._folders.base
        self._admission = Admission(root, selection, own)
        self.add_own = self._admission.add_own
        self._stale: set[str] = set()
        self._root_fault = ""
        self._names_in = lru_cache(maxsize=1024)(names_in)

    @property
    def problems(self) -> list[Problem]:
        return [Problem("", self._root_fault)] if self._root_fault else self._folders.problems

    def walk(self, folder: str = "", enter: Callable[[str], None] | None = None) -> dict[str, Found]:
        """Every entry below `folder` that counts and is no folder, by rules read anew.

        `enter` is called with each folder before anything in it is read, so a watch misses nothing.
        """
        self._folders.forget(folder)
        self._folders.drop_vanished_repositories(folder and folder + "/")
        if folder and not (is_real_folder(self._base + folder) and self._is_spelled_right(folder)):
            return {}
        self._stale |= self._folders.refresh()
        parent = self._parent(folder) if folder else None
        if folder and (parent is None or self._admission.refusal(parent, folder.rpartition("/")[2], True)):
            return {}
        found: dict[str, Found] = {}
        waiting = [(parent, folder, True)]
        while waiting:
            parent, path, suspect = waiting.pop()
            if enter:
                enter(path)
            try:
                with listing(self._base + path if path else str(self.root)) as entries:
                    names = [entry.name for entry in entries]
                    waiting += self._sort_out(self._load(parent, path, names, suspect), entries, names, found)
            except OSError as error:
                self._note_unlisted(path, error, found)
        return found

    def look(self, path: str) -> Found | None:
        """What `walk` would say of this file, by the cached rules."""
        name = path.rpartition("/")[2]
        try:
            st = file_status(self._base + path, follow_symlinks=False)
        except PermissionError:
            st = None
        except (OSError, ValueError):
            return None
        if st and stat.S_ISDIR(st.st_mode) and not is_link(st):
            return None
        parent = self._parent(path)
        if parent is None or not self._is_spelled_right(path) or self._admission.refusal(parent, name, False):
            return None
        return self._found(path, st) if st else _NO_STAT

    def scope(self, path: str) -> str:
        """What to look at again when `path` has changed."""
        folder, _, name = path.rpartition("/")
        return folder if name.lower() in RULE_NAMES else path

    def changed_rules(self) -> set[str]:
        """The files and folders to look at again because of changes that no watcher of the root sees."""
        self._names_in.cache_clear()  # a batch of changes begins
        stale, self._stale = self._stale | self._folders.refresh(), set()
        return {""} if "" in stale else stale

    def polled(self) -> set[str] | None:
        """The files that `changed_rules` looks at. None if it may have news though they stay the same."""
        return None if self._stale else self._folders.polled()

    def pin(self, paths: frozenset[str]) -> set[str]:
        """Makes these files count despite ignore rules and `include`. Returns those that came or went.

        A folder that is entered only for their sake is reported by the next `changed_rules`, to be watched.
        """
        before, after = self._admission.pinned, PathSet(paths)
        changed = before.differences(after)
        if not changed:
            return changed
        self._admission.pinned = PathSet(set(before.paths) & paths)
        self._stale.update(filter(None, map(self._closed_folder, changed)))
        self._admission.pinned = after
        return changed

    def why(self, path: str) -> str | None:
        """Why a file of this name would not count, or None. With a final slash, the same for a folder."""
        names = [name for name in path.split("/") if name]
        if ".." in names:
            return "It lies outside the project. Give a path from the root."
        is_folder = path.endswith("/")
        way = self._folders.along(names if is_folder else names[:-1])
        for depth, name in enumerate(names):
            if refusal := self._admission.refusal(way[depth], name, is_folder or depth < len(names) - 1):
                return refusal
        if is_folder:
            # Only a look inside shows that a folder is a second worktree.
            return self._admission.refusal(way[-1], "", False) if way[-1].duplicate else None
        return SKIP_REASONS["secret"] if is_secret(path, self.root.name) else None

    def _note_unlisted(self, path: str, error: OSError, found: dict[str, Found]) -> None:
        if not path:
            self._root_fault = f"The project folder cannot be listed ({error.strerror}). Check --root."
        elif not isinstance(error, _VANISHED) and not os.path.islink(self._base + path):
            found[path] = _NO_STAT

    def _load(self, parent: Folder | None, path: str, names: list[str], suspect: bool) -> Folder:
        if parent is None:
            self._root_fault = ""
            self._folders.forget("")
            return self._folders.top()
        folder = self._folders.load(parent, path.rpartition("/")[2], RULE_NAMES.intersection(names), suspect)
        folder.entered_with = self._admission.pinned
        return folder

    def _sort_out(
        self, folder: Folder, entries: list[os.DirEntry[str]], names: list[str], found: dict[str, Found]
    ) -> list[tuple[Folder, str, bool]]:
        """Adds one folder's files to `found`, and returns its subfolders."""
        prefix, doubtful = folder.prefix, self._admission.doubtful(folder, names)
        # A regular file up to this size needs no closer look. Nearly all files are such.
        plain_size = -1 if may_hold_secret([prefix, *names]) else self.selection.max_file_size
        subfolders = []
        for name, entry in zip(names, entries, strict=True):
            if name in doubtful and self._admission.refusal(folder, name, is_folder_entry(entry)):
                continue
            try:
                if entry.is_dir(follow_symlinks=False) and is_folder_entry(entry):
                    subfolders.append((folder, prefix + name, name in doubtful))
                elif (st := entry.stat(follow_symlinks=False)).st_size <= plain_size and stat.S_ISREG(
                    st.st_mode
                ):
                    found[prefix + name] = tuple.__new__(Found, (stamp_of(st), st.st_size, ""))
                else:
                    found[prefix + name] = self._found(prefix + name, st)
            except _VANISHED:
                continue
            except OSError:
                found[prefix + name] = _NO_STAT
        return subfolders

    def _found(self, path: str, st: os.stat_result) -> Found:
        if not stat.S_ISREG(st.st_mode):
            skip = "link" if is_link(st) else "special"
        elif is_secret(path, self.root.name):
            skip = "secret"
        else:
            skip = "too_large" if st.st_size > self.selection.max_file_size else ""
        return Found(stamp_of(st), st.st_size, skip)

    def _parent(self, path: str) -> Folder | None:
        """The folder that holds `path`, if a walk from the root lists it."""
        folder = self._folders.top()
        for name in path.split("/")[:-1]:
            if not self._is_listable(folder.prefix + name):
                return None
            below = folder.children.get(name)
            if below is None or below.entered_with is not self._admission.pinned:
                if self._admission.refusal(folder, name, True):
                    return None
                below = below or self._folders.load(folder, name)
                below.entered_with = self._admission.pinned
            folder = below
        return folder

    def _is_listable(self, folder: str) -> bool:
        path = self._base + folder
        try:
            st = os.lstat(path)
        except (OSError, ValueError):
            return False
        if not stat.S_ISDIR(st.st_mode) or is_link(st) or not self._is_spelled_right(folder):
            return False
        return st.st_mode & _ALL_READ == _ALL_READ or os.access(path, os.R_OK)

    def _is_spelled_right(self, path: str) -> bool:
        """Whether a walk would give an existing path's last name."""
        plain = path.rpartition("/")[2] not in ("", ".", "..")
        return plain and is_spelled_as_on_disk(self._base + path, self._names_in)

    def _closed_folder(self, path: str) -> str | None:
        """The outermost folder above `path` that a walk does not enter."""
        names = path.split("/")[:-1]
        if ".." in names:
            return None
        for folder, name in zip(self._folders.along(names), names, strict=False):
            if self._admission.refusal(folder, name, True):
                return folder.prefix + name
        return None
