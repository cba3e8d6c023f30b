"""Finding the libraries in place that lie in a root or above it."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from indexer.sources.library import arrival, history
from indexer.sources.library.in_place import InPlaceLibrary
from indexer.sources.library.leftovers import is_rules_or_copy
from indexer.sources.library.record import IN_PLACE, record_name, record_names
from indexer.sources.library.rules import RULES
from indexer.sources.worktree.git import GitLayout, layout_around, layout_at


class Discovery:
    """Paths given to it are relative to the root. Its methods return whether any answer changed."""

    def __init__(self, root: Path, stores: Sequence[Path]) -> None:
        self._root, self._stores = root, stores
        self._base = os.path.join(root, "")
        self.libraries: dict[Path, InPlaceLibrary] = {}
        # No watcher sees these.
        self.above = {os.path.join(folder, RULES): folder for folder in (root, *root.parents)}
        self._repositories: set[GitLayout] = set()
        self._incoming: dict[GitLayout, tuple[dict[Path, float], set[Path]]] = {}
        linked = [folder for file, folder in self.above.items() if os.path.islink(file)]  # perhaps to nothing
        self._consider([*self._marked(map(str, self.above.values())), *linked])

    def add_named(self, folder: Path) -> InPlaceLibrary:
        self.libraries[folder] = InPlaceLibrary(folder, self._stores, named=True)
        return self.libraries[folder]

    def refresh(self) -> bool:
        changed = [library.refresh() for library in self.libraries.values()]
        if any(changed):
            self.libraries = {folder: each for folder, each in self.libraries.items() if each.guarded}
        marked = [folder for file, folder in self.above.items() if os.access(file, os.F_OK)]
        return (bool(marked) and self._consider(marked)) or any(changed)

    def survey(self, entered: Iterable[str], changed: Collection[str]) -> bool:
        """After a look at the disk: the folders that it entered, and the paths that it found changed.

        The disk is asked, not the walk, since `kartoteka.json` counts even if it is ignored or excluded.
        """
        around = _folders_around(changed)
        nested = (self._base + each for each in around if os.access(f"{self._base}{each}/.git", os.F_OK))
        layouts = {layout_around(str(self._root)), *map(layout_at, nested)} if changed else set()
        # Git comes first: once its markers are gone, the file that it was bringing is there.
        news = [self._ask_git(layout, changed) for layout in layouts if layout]
        named = [(self._root / path).parent for path in changed if is_rules_or_copy(path)]
        folders = (self._base + each.replace("/", os.sep) for each in around.union(entered) if each)
        return self._consider([*self._marked([str(self._root), *folders]), *named]) or any(news)

    def covers(self, path: str) -> bool:
        """For any path, also one in an ignored folder that the walk never saw."""
        whole = self._root / path
        return any(
            each in self.libraries or os.path.lexists(each / RULES) for each in (whole, *whole.parents)
        )

    def _marked(self, folders: Iterable[str]) -> list[Path]:
        recorded = {name for name in record_names(self._stores) if name.endswith(IN_PLACE)}
        return [
            Path(folder)
            for folder in folders
            if os.access(f"{folder}/{RULES}", os.F_OK)
            or (recorded and record_name(folder, IN_PLACE) in recorded)
        ]

    def _consider(self, folders: Iterable[Path]) -> bool:
        new = [self._library_at(folder) for folder in set(folders) if folder not in self.libraries]
        return self._keep(each for each in new if each.guarded)

    def _library_at(self, folder: Path) -> InPlaceLibrary:
        return self.libraries.get(folder) or InPlaceLibrary(folder, self._stores)

    def _keep(self, libraries: Iterable[InPlaceLibrary]) -> bool:
        """Calls read the mapping while the writer changes it, so it is replaced."""
        if new := {each.folder: each for each in libraries}:
            self.libraries = dict(sorted((self.libraries | new).items()))
        return bool(new)

    def _ask_git(self, layout: GitLayout, changed: Collection[str]) -> bool:
        markers = arrival.git_markers([layout.own])
        is_new = layout not in self._repositories
        self._repositories.add(layout)
        news = is_new and history.may_track(layout) and self._consider(self._near(history.tracked(layout)))
        if not markers:
            return news
        if self._incoming.get(layout, (None,))[0] != markers:
            self._incoming[layout] = markers, self._near(history.incoming(layout))
        paths = [(self._root.as_posix().rstrip("/") + "/" + path) for path in changed]
        candidates = map(self._library_at, self._incoming[layout][1] | self.libraries.keys())
        held = [
            each
            for each in candidates
            if each.folder.is_relative_to(layout.top)
            and each.hold_for(markers, (path for path in paths if path.startswith(each.prefix)))
        ]
        return self._keep(held) or news

    def _near(self, folders: set[Path]) -> set[Path]:
        return {
            each for each in folders if each.is_relative_to(self._root) or self._root.is_relative_to(each)
        }


def _folders_around(paths: Iterable[str]) -> set[str]:
    """All that lie between the root and any of these."""
    folders: set[str] = set()
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders
