"""Jobs that need no index, so that no engine is opened for them."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from indexer.api import KartotekaError
from indexer.api.library import Libraries
from indexer.api.results import LibraryCheck
from indexer.sources.library import inventory
from indexer.sources.library.access import Access, ManifestSetting
from indexer.sources.library.check import disk_faults
from indexer.sources.library.in_place import InPlaceLibrary
from indexer.sources.library.library import Library
from indexer.sources.library.manifest import Fault, Manifest
from indexer.sources.worktree.repositories import find_repositories
from indexer.sources.worktree.sandbox import shown
from indexer.sources.worktree.tree import Selection
from indexer.store.location import prune


def all_roots(named: Sequence[Path], top: Path | None) -> list[Path]:
    """With the repositories that are now below the folder of --roots-in."""
    return [*named, *(find_repositories(top).found.values() if top else ())]


def check_libraries(
    roots: Sequence[Path], manifest: ManifestSetting, stores: Sequence[Path], max_file_size: int
) -> Iterator[LibraryCheck]:
    """A manifest given by name is checked alone. `stores` are where libraries are remembered."""
    owners = [root for root in roots if isinstance(manifest, Path) and manifest.is_relative_to(root)]
    named, selection = isinstance(manifest, Path), Selection(max_file_size=max_file_size)
    seen: set[Path] = set()
    for root in [*owners, *roots][:1] if named else roots:
        access = Access(root, manifest, *stores)
        if isinstance(access.served, Library) and access.served.manifest:
            yield _check_listed(access.served, access.served.manifest, max_file_size)
        if not named:
            inventory.walk(access, root, selection)
        for library in access.in_place:
            if library.folder not in seen and (library is access.served or (library.exists and not named)):
                seen.add(library.folder)
                yield _check_in_place(library, Libraries(None, stores, selection))


def _check_listed(library: Library, manifest: Manifest, max_file_size: int) -> LibraryCheck:
    faults = [*manifest.faults, *disk_faults(manifest, library.folder, max_file_size, library.manifest_path)]
    return _report(library.manifest_path, faults, [row.public for row in library.rows.values()])


def _check_in_place(library: InPlaceLibrary, libraries: Libraries) -> LibraryCheck:
    faults = [*(library.manifest.faults if library.manifest else ()), *inventory.disk_faults(library)]
    reasons = libraries.listing(library.folder).documents.values() if library.exists else ()
    return _report(library.manifest_path, faults, [not reason for reason in reasons])


def _report(manifest: Path | None, faults: list[Fault], public: list[bool]) -> LibraryCheck:
    return LibraryCheck(
        manifest=shown(str(manifest)),
        faults=list(map(str, sorted(faults, key=lambda fault: fault.row or sys.maxsize))),
        documents=len(public),
        public=sum(public),
    )


def prune_indexes(index_dir: Path) -> list[str]:
    """Removes the indexes of roots that are gone, and returns those roots."""
    try:
        return [shown(str(root)) for root in prune(index_dir)]
    except OSError as error:
        raise KartotekaError(
            "unavailable", f"Cannot remove {error.filename}: {error.strerror}. Remove it by hand."
        ) from error
