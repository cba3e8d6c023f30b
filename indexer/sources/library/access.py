"""Who may see which file of a root: every library in it, above it or named for it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from indexer.sources.library.library import CORPUS, Library, folder_of
from indexer.sources.library.manifest import Row

Role = Literal["reader", "editor"]
ManifestSetting = Path | Literal["none"] | None


class Access:
    """Paths given to it and returned by it are relative to the root."""

    def __init__(self, root: Path, manifest: ManifestSetting, notes: Path) -> None:
        self._root = root
        self._prefix = root.as_posix().rstrip("/") + "/"
        self._notes = notes
        self.version = 0  # rises whenever an answer of this object may change
        given = manifest if isinstance(manifest, Path) else None
        own = folder_of(given) if given else root if root.name.lower() == CORPUS else root / CORPUS
        self._libraries = {own: Library(own, notes, given)}
        self.served = None if manifest == "none" else self._libraries[own]
        if manifest == "none":
            self._libraries[own].forget()
        for folder in [root / CORPUS, root, *root.parents]:
            self._consider(folder)

    def _consider(self, folder: Path) -> None:
        if folder.name.lower() == CORPUS and folder not in self._libraries:
            library = Library(folder, self._notes)
            # Two names of one folder must not disagree on what is public.
            twin = next(
                (
                    known
                    for known in self._libraries.values()
                    if known.folder == library.folder and known.manifest
                ),
                None,
            )
            self._libraries[folder] = twin or library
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
        return [library for library in dict.fromkeys(self._libraries.values()) if library.manifest]

    def hidden(self, paths: Iterable[str]) -> list[bool]:
        """For each path, whether a reader must not know of it."""
        libraries, prefix = self.libraries, self._prefix
        starts = tuple(start for library in libraries for start in (library.prefix, *library.manifest_files))
        return [
            whole.startswith(starts) and any(library.hides(whole) for library in libraries)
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
        listed = self.served.rows if self.served else {}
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

    def problems(self, role: Role) -> list[str]:
        """A reader learns that a library is closed, and nothing of its rows."""
        library = self.served
        if library is None or library.manifest is None:
            return []
        if role == "reader":
            closed = "The library is closed because its manifest cannot be read. Run `kartoteka check`."
            return [closed] if library.manifest.broken else []
        problems = [f"Library: {fault}" for fault in library.manifest.faults]
        if library.unremembered:
            problems.append(
                f"Cannot note the library in {self._notes}, so deleting its manifest would expose it. "
                "Make that folder writable."
            )
        return problems
