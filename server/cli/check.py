"""`kartoteka check`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from server.cli.options import Command, with_settings
from server.cli.terminal import Printer, harmless, tell
from server.tools.wording import counted

if TYPE_CHECKING:
    from indexer.sources.library.library import Library
    from server.settings import Settings


@click.command(cls=Command)
@with_settings
def check(**flags: Any) -> None:
    """Validate the library: its manifest and its files.

    Prints one line for each fault, and exits with status 1 if there is any. It needs no index.

    \b
    Examples:
      kartoteka check
      kartoteka check --manifest ~/handbook/corpus/manifest.json
    """
    from server.cli.place import find_place

    settings = find_place(flags).settings
    libraries = list(_libraries(settings))
    faults = [
        f"{library.manifest_path}: {fault}" if len(libraries) > 1 else fault
        for library in libraries
        for fault in _faults(library, settings.selection.max_file_size)
    ]
    if faults:
        Printer().print(map(harmless, faults))
        sys.exit(1)
    for library in libraries:
        public = sum(row.public for row in library.rows.values())
        tell(f"{library.manifest_path} is sound: {counted(len(library.rows), 'document')}, {public} public.")
    if not libraries:
        tell("There is no library to check. Write corpus/manifest.json, or name a manifest with --manifest.")


def _libraries(settings: "Settings") -> Iterator["Library"]:
    """A manifest given by name is checked alone."""
    from indexer.sources.library.access import Access

    for root in settings.roots[:1] if settings.manifest else settings.roots:
        stores = settings.data_dir / "libraries", settings.index_dir / "libraries"
        library = Access(root, settings.manifest, *stores).served
        if library and library.manifest:
            yield library


def _faults(library: "Library", max_file_size: int) -> list[str]:
    from indexer.sources.library.check import disk_faults

    assert library.manifest
    on_disk = disk_faults(library.manifest, library.folder, max_file_size, library.manifest_path)
    faults = [*library.manifest.faults, *on_disk]
    return [str(fault) for fault in sorted(faults, key=lambda fault: fault.row or sys.maxsize)]
