"""Who may see which file of a root: every library in it, above it or named for it."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from indexer.sources.library.arrival import FILLING
from indexer.sources.library.library import CORPUS, Library
from indexer.sources.library.manifest import Row
from indexer.sources.library.record import LibraryRecord

Role = Literal["reader", "editor"]
ManifestSetting = Path | Literal["none"] | None

# A reader's calls wait for a held folder until the hold is this old. Later ones are answered without it.
_AWAITED_SECONDS = 3.0
_HELD = "A folder named corpus is being written, so it is not covered yet. Ask again when that is done."
_CLOSED = "A library is closed for want of a valid manifest. Run `kartoteka check` or `status --role editor`."


class Access:
    """Paths given to it and returned by it are relative to the root."""

    def __init__(self, root: Path, manifest: ManifestSetting, *stores: Path) -> None:
        """Libraries are recorded in the first of `stores` that can be written."""
        self._root, self._stores = root, stores
        self._prefix = root.as_posix().rstrip("/") + "/"
        self.version = 0  # rises whenever an answer of this object may change
        given = manifest if isinstance(manifest, Path) else None
        self._forgets = manifest == "none"
        self.forget_if_told()
        own = given.parent if given else root if root.name.lower() == CORPUS else root / CORPUS
        self._libraries = {own: Library(own, stores, given)}
        self.served = None if manifest == "none" else self._libraries[own]
        for folder in [root / CORPUS, root, *root.parents]:
            self._consider(folder)

    def forget_if_told(self) -> None:
        """Each run with `--manifest none` erases the record that the root has a library."""
        for folder in (self._root, self._root / CORPUS) if self._forgets else ():
            LibraryRecord(folder, self._stores).erase()

    def _consider(self, folder: Path) -> None:
        if folder.name.lower() == CORPUS and folder not in self._libraries:
            self._libraries[folder] = Library(folder, self._stores)
            self.version += 1

    def notice(self, path: str) -> None:
        """Takes note of a folder, or a link, that may be a library."""
        if path[-len(CORPUS) :].lower() == CORPUS:
            self._consider(self._root / path)

    def refresh(self) -> bool:
        changed = [library.refresh() for library in self._libraries.values()]
        self.version += any(changed)
        return any(changed)

    @property
    def libraries(self) -> list[Library]:
        """Those that hide something. Two names of one folder must not disagree, so the first one counts."""
        by_folder: dict[Path, Library] = {}
        for library in list(self._libraries.values()):  # calls read it while the writer adds to it
            if library.guarded:
                by_folder.setdefault(library.folder, library)
        return list(by_folder.values())

    def hidden(self, paths: Iterable[str]) -> list[bool]:
        """For each path, whether a reader must not know of it."""
        libraries, prefix = self.libraries, self._prefix
        inside = [re.escape(library.prefix) for library in libraries]
        beside = [re.escape(folder) + "[^/]*+$" for library in libraries for folder, _ in library.copies]
        is_near = re.compile("|".join(inside + beside)).match
        return [
            is_near(whole) is not None and any(library.hides(whole) for library in libraries)
            for whole in map(prefix.__add__, paths)
        ]

    def hides_target(self, path: str) -> bool:
        """Whether a link leads to something hidden, be it there or not."""
        target = Path(os.path.realpath(self._prefix + path)).as_posix()
        return any(library.hides(target) for library in self.libraries)

    def hides(self, path: str) -> bool:
        """For any path, also one in an ignored folder that the walk never saw."""
        folder = self._root
        for name in path.split("/"):
            folder /= name
            if os.path.isdir(folder):
                self._consider(folder)
        if os.path.isdir(folder.parent / CORPUS):
            self._consider(folder.parent / CORPUS)
        return self.hidden([path])[0]

    def rows(self, role: Role) -> dict[str, Row]:
        """The served library's documents below the root, in manifest order."""
        listed = self.served.rows if self.served and (role == "editor" or not self.served.hold) else {}
        return {
            path.removeprefix(self._prefix): row
            for path, row in listed.items()
            if path.startswith(self._prefix) and (role == "editor" or row.public)
        }

    def pinned(self) -> frozenset[str]:
        """Listed documents are indexed even if git ignores them."""
        listed = (path for library in self.libraries for path in library.rows)
        return frozenset(path.removeprefix(self._prefix) for path in listed if path.startswith(self._prefix))

    def outside_folder(self) -> Path | None:
        """The served library's folder, if no part of it is below the root."""
        if self.served is None or self.served.manifest is None:
            return None
        overlaps = self.served.prefix.startswith(self._prefix) or self._prefix.startswith(self.served.prefix)
        return None if overlaps else self.served.folder

    def _known_to(self, role: Role) -> list[Library]:
        """A reader must not learn even of a closed folder that lies in another library."""
        libraries = [library for library in self.libraries if library is self.served or library.exists]
        outer = {library.folder for library in libraries if role == "reader"}
        return [library for library in libraries if outer.isdisjoint(library.folder.parents)]

    def undecided_for(self) -> float:
        """For how many more seconds a reader's call should wait, refreshing, for a held folder."""
        held = [library.held_at for library in list(self._libraries.values()) if library.hold]
        return max(0.0, max(held) + _AWAITED_SECONDS - time.monotonic()) if held else 0.0

    def gap(self, role: Role) -> str | None:
        """What the role's answers do not cover for the moment."""
        held = role == "reader" and any(library.hold for library in self._libraries.values())
        return _HELD if held and any(library.hold for library in self._known_to(role)) else None

    def problems(self, role: Role) -> list[str]:
        """A reader learns that a library is closed, and nothing of its rows."""
        libraries = self._known_to(role)
        if role == "reader":
            closed = any(library.manifest and library.manifest.broken for library in libraries)
            held = any(library.hold not in (None, FILLING) for library in libraries)
            return [_CLOSED] * closed + [_HELD] * held
        return [problem for library in libraries for problem in self._problems_of(library)]

    def _problems_of(self, library: Library) -> Iterator[str]:
        name, manifest = library.prefix.removeprefix(self._prefix) or "The root", library.manifest
        if library.hold not in (None, FILLING):
            yield f"{name} is closed to readers while {library.hold}"
        closed = manifest and manifest.faults and not manifest.rows
        if closed and library.manifest_path:
            file = library.manifest_path.as_posix().removeprefix(self._prefix)
            yield f"{name} is closed to readers until {file} is a valid manifest."
        if manifest and (closed or library is self.served):
            label = "Library" if library is self.served else f"Library {name}"
            yield from (f"{label}: {fault}" for fault in manifest.faults)
        if closed:
            yield (
                f"If {name} is no library, move away that manifest and its backups, also in git, "
                f"and run `kartoteka index --manifest none --root {library.folder}` once."
            )
        if library.unsaved:
            yield (
                f"Cannot note the library in {self._stores[0]}, so after a restart a deleted manifest may "
                "expose it. Free some space, or make that folder writable."
            )
