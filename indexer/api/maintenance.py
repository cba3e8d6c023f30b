"""Two jobs that need no index, so that no engine is opened for them."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from indexer.api import KartotekaError
from indexer.api.results import LibraryCheck
from indexer.sources.library.access import Access, ManifestSetting
from indexer.sources.library.check import disk_faults
from indexer.sources.worktree.sandbox import shown
from indexer.store.location import prune


def check_libraries(
    roots: Sequence[Path], manifest: ManifestSetting, stores: Sequence[Path], max_file_size: int
) -> Iterator[LibraryCheck]:
    """A manifest given by name is checked alone. `stores` are where libraries are remembered."""
    owners = [root for root in roots if isinstance(manifest, Path) and manifest.is_relative_to(root)]
    for root in [*owners, *roots][:1] if manifest else roots:
        if (library := Access(root, manifest, *stores).served) and library.manifest:
            on_disk = disk_faults(library.manifest, library.folder, max_file_size, library.manifest_path)
            faults = sorted([*library.manifest.faults, *on_disk], key=lambda fault: fault.row or sys.maxsize)
            yield LibraryCheck(
                manifest=shown(str(library.manifest_path)),
                faults=list(map(str, faults)),
                documents=len(library.rows),
                public=sum(row.public for row in library.rows.values()),
            )


def prune_indexes(index_dir: Path) -> list[str]:
    """Removes the indexes of roots that are gone, and returns those roots."""
    try:
        return [shown(str(root)) for root in prune(index_dir)]
    except OSError as error:
        raise KartotekaError(
            "unavailable", f"Cannot remove {error.filename}: {error.strerror}. Remove it by hand."
        ) from error
