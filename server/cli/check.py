"""`kartoteka check`."""

import sys
from typing import Any

import click

from server.cli.options import Command
from server.cli.terminal import Printer, harmless, tell


@click.command(cls=Command)
def check(**flags: Any) -> None:
    """Validate the library: its manifest and its files.

    Prints one line for each fault, and exits with status 1 if there is any. It needs no index.

    \b
    Examples:
      kartoteka check
      kartoteka check --manifest ~/handbook/corpus/manifest.json
    """
    from indexer.api.maintenance import check_libraries
    from server.cli.place import find_place
    from server.tools.wording import counted

    settings = find_place(flags).settings
    stores = settings.data_dir / "libraries", settings.index_dir / "libraries"
    checks = list(
        check_libraries(settings.roots, settings.manifest, stores, settings.selection.max_file_size)
    )
    faults = [
        f"{each['manifest']}: " * (len(checks) > 1) + fault for each in checks for fault in each["faults"]
    ]
    if faults:
        Printer().print(map(harmless, faults))
        sys.exit(1)
    for each in checks:
        tell(
            f"{each['manifest']} is sound: {counted(each['documents'], 'document')}, {each['public']} public."
        )
    if not checks:
        tell("There is no library to check. Write corpus/manifest.json, or name a manifest with --manifest.")
