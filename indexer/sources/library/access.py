"""Who may see which file of a root: every library in it, above it or named for it."""

import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Literal

from indexer.sources.library.arrival import FILLING
from indexer.sources.library.discovery import Discovery
from indexer.sources.library.in_place import InPlaceLibrary
from indexer.sources.library.library import CORPUS, Library
from indexer.sources.library.manifest import Row
from indexer.sources.library.record import IN_PLACE, LibraryRecord, record_name, record_names
from indexer.sources.library.rules import ANY_PAGE, RULES
from indexer.sources.worktree.sandbox import folder_prefix

Role = Literal["reader", "editor"]
ManifestSetting = Path | Literal["none"] | None
AnyLibrary = Library | InPlaceLibrary

# A reader's calls wait for a held folder until the hold is this old. Later ones are answered without it.
_AWAITED_SECONDS = 3.0
_HELD = (
    "A folder that may be a library is being written, so it is not covered yet. Ask again when that is done."
)
_CLOSED = "A library is closed for want of a valid manifest. Run `kartoteka check` or `status --role editor`."


class Access:
    """Paths given to it and returned by it are relative to the root."""

    def __init__(self, root: Path, manifest: ManifestSetting, *stores: Path) -> None:
        """Libraries are recorded in the first of `stores` that can be written."""
        self._root, self._stores = root, stores
        self.prefix = folder_prefix(root)
        self.version = 0  # rises whenever an answer of this object may change
        given = manifest if isinstance(manifest, Path) else None
        self._forgets = manifest == "none"
        self.forget_if_told()
        self._discovery = Discovery(root, stores)
        named = None
        if given and given.name == RULES:
            named, given = self._discovery.add_named(Path(os.path.realpath(given.parent))), None
        own = given.parent if given else root if root.name.lower() == CORPUS else root / CORPUS
        self._libraries = {own: Library(own, stores, given)}
        self._listed = None if manifest == "none" else self._libraries[own]
        self.served: AnyLibrary | None = named or self._listed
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

    def survey(self, entered: Iterable[str], changed: Collection[str]) -> None:
        """Takes note of the libraries in place that a look at the disk may have come upon."""
        self.version += self._discovery.survey(entered, changed)

    def refresh(self) -> bool:
        changed = [*map(Library.refresh, self._libraries.values()), self._discovery.refresh()]
        self.version += any(changed)
        return any(changed)

    def polled(self) -> set[str] | None:
        """The paths that `refresh` looks at. None if it may have news though they stay the same."""
        paths = set(self._discovery.above)
        for library in self._every():
            if (own := library.polled()) is None:
                return None
            paths.update(own)
        return paths

    def _every(self) -> list[AnyLibrary]:
        return [*self._libraries.values(), *self._discovery.libraries.values()]

    @property
    def libraries(self) -> list[AnyLibrary]:
        """Those that hide something."""
        return [*self._with_manifests, *self.in_place]

    @property
    def in_place(self) -> list[InPlaceLibrary]:
        return list(self._discovery.libraries.values())

    @property
    def folders_in_place(self) -> tuple[str, ...]:
        """How the paths of their files start."""
        starts = (
            self.prefix if self.prefix.startswith(each.prefix) else each.prefix for each in self.in_place
        )
        return tuple(start.removeprefix(self.prefix) for start in starts if start.startswith(self.prefix))

    @property
    def _with_manifests(self) -> list[Library]:
        """Two names of one folder must not disagree, so the first one counts."""
        by_folder: dict[Path, Library] = {}
        for library in list(self._libraries.values()):  # calls read it while the writer adds to it
            if library.guarded:
                by_folder.setdefault(library.folder, library)
        return list(by_folder.values())

    def hidden(self, paths: Sequence[str]) -> list[bool]:
        """For each path, whether a reader must not know of it, whatever its content."""
        wholes = list(map(self.prefix.__add__, paths))
        hidden = self._hidden_by_manifests(wholes)
        for library in self.in_place:
            inside = [place for place, whole in enumerate(wholes) if whole.startswith(library.prefix)]
            reasons = library.reasons([wholes[place][len(library.prefix) :] for place in inside])
            for place in compress(inside, reasons):
                hidden[place] = True
            if library.source in wholes:
                hidden[wholes.index(library.source)] = True
        return hidden

    def _hidden_by_manifests(self, wholes: list[str]) -> list[bool]:
        if not (libraries := self._with_manifests):
            return [False] * len(wholes)
        inside = [re.escape(library.prefix) for library in libraries]
        beside = [re.escape(folder) + "[^/]*+$" for library in libraries for folder, _ in library.copies]
        is_near = re.compile("|".join(inside + beside)).match
        return [
            is_near(whole) is not None and any(library.hides(whole) for library in libraries)
            for whole in wholes
        ]

    def target_of(self, link: str) -> str:
        """An absolute path, as the next two take."""
        return Path(os.path.realpath(self.prefix + link)).as_posix()

    def hides_whole(self, whole: str) -> bool:
        return any(library.hides(whole) for library in self.libraries)

    def is_in_place(self, whole: str) -> bool:
        return any(whole.startswith(library.prefix) for library in self.in_place)

    def private_inodes(self) -> list[int]:
        """Of the files that manifests hide and that have other names, be they indexed or not."""
        return [inode for library in self._with_manifests for inode in library.private_inodes()]

    def recorded(self) -> Callable[[str], bool]:
        """Tells whether a real folder is recorded as a library of either kind. It need not exist any more."""
        names = {name.removesuffix(IN_PLACE) for name in record_names(self._stores)}
        return lambda folder: bool(names) and record_name(os.path.normpath(folder), "") in names

    def may_hide(self, path: str) -> bool:
        """For a path that the index lacks, so that its front matter is not known."""
        return self.hides(path) or self._discovery.covers(path)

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
        """The written rows below the root, in order: the served manifest's, then those of kartoteka.json."""
        served = self._listed
        listed = served.rows if served and (role == "editor" or not served.hold) else {}
        rows = {path: row for path, row in listed.items() if role == "editor" or row.public}
        for library in self.in_place:
            rows |= {path: row for path, row in library.rows.items() if path not in listed}
        return {
            path.removeprefix(self.prefix): row for path, row in rows.items() if path.startswith(self.prefix)
        }

    def pinned(self) -> frozenset[str]:
        """Listed documents are indexed even if git ignores them."""
        listed = (path for library in self._with_manifests for path in library.rows)
        return frozenset(path.removeprefix(self.prefix) for path in listed if path.startswith(self.prefix))

    def outside_folder(self) -> Path | None:
        """The served library's folder, if no part of it is below the root."""
        if self.served is None or self.served.manifest is None:
            return None
        overlaps = self.served.prefix.startswith(self.prefix) or self.prefix.startswith(self.served.prefix)
        return None if overlaps else self.served.folder

    def _known_to(self, role: Role) -> list[AnyLibrary]:
        """A reader must not learn even of a closed folder that another library hides."""
        libraries = [library for library in self.libraries if library is self.served or library.exists]
        outer = libraries if role == "reader" else []
        return [
            library
            for library in libraries
            if not any(
                each.prefix != library.prefix and each.hides(library.prefix + ANY_PAGE) for each in outer
            )
        ]

    def _held(self) -> list[AnyLibrary]:
        return [library for library in self._every() if library.hold]

    def undecided_for(self) -> float:
        """For how many more seconds a reader's call should wait, refreshing, for a held folder."""
        held = [library.held_at for library in self._held()]
        return max(0.0, max(held) + _AWAITED_SECONDS - time.monotonic()) if held else 0.0

    def gap(self, role: Role) -> str | None:
        """What the role's answers do not cover for the moment."""
        held = role == "reader" and self._held()
        return _HELD if held and any(library.hold for library in self._known_to(role)) else None

    def problems(self, role: Role) -> list[str]:
        """A reader learns that a library is closed, and nothing of its rows."""
        libraries = self._known_to(role)
        if role == "reader":
            closed = any(library.manifest and library.manifest.broken for library in libraries)
            held = any(library.hold not in (None, FILLING) for library in libraries)
            return [_CLOSED] * closed + [_HELD] * held
        return [problem for library in libraries for problem in self._problems_of(library)]

    def _problems_of(self, library: AnyLibrary) -> Iterator[str]:
        name, manifest = library.prefix.removeprefix(self.prefix) or "The root", library.manifest
        if library.hold not in (None, FILLING):
            yield f"{name} is closed to readers while {library.hold}"
        in_place = isinstance(library, InPlaceLibrary)
        closed = manifest and (manifest.broken if in_place else manifest.faults and not manifest.rows)
        if closed and library.manifest_path:
            file = library.manifest_path.as_posix().removeprefix(self.prefix)
            yield f"{name} is closed to readers until {file} is a valid manifest."
        if manifest and (closed or in_place or library is self.served):
            label = "Library" if library is self.served else f"Library {name}"
            yield from (f"{label}: {fault}" for fault in manifest.faults)
        if closed:
            command = "library forget" if in_place else "index --manifest none --root"
            yield (
                f"If {name} is no library, move away that manifest and its backups, also in git, "
                f"and run `kartoteka {command} {library.folder}` once."
            )
        if library.unsaved:
            yield (
                f"Cannot note the library in {self._stores[0]}, so after a restart a deleted manifest may "
                "expose it. Free some space, or make that folder writable."
            )
