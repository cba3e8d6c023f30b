"""`kartoteka index`."""

import time
from typing import Any

import click

from indexer.api import KartotekaError
from server.cli.options import Command
from server.cli.terminal import Printer, harmless, tell


@click.command(cls=Command)
@click.option("--rebuild", is_flag=True, help="Build the index anew.")
@click.option("--prune", is_flag=True, help="Only remove the indexes of projects that are gone.")
def index(rebuild: bool, prune: bool, **flags: Any) -> None:
    """Bring the index up to date.

    The server and the other commands do this by themselves; run it to have a large project ready.

    \b
    Examples:
      kartoteka index
      kartoteka index --rebuild
      kartoteka index --prune
    """
    if prune and rebuild:
        raise click.UsageError("--prune builds nothing. Run it and --rebuild one after the other.")
    if prune:
        _prune(flags)
    else:
        _build(flags, rebuild)


def _build(flags: dict[str, Any], rebuild: bool) -> None:
    from indexer.api.requests import MeasureIndex
    from server.cli.calling import data_of, opened
    from server.cli.report import print_report
    from server.tools.wording import counted

    began, printer = time.monotonic(), Printer()
    with opened(flags, rebuild=rebuild) as call:
        files = counted(call.ask(MeasureIndex())["files"], "file")
        if not call.incomplete:
            printer.print([f"Exact search is ready: {files} in {time.monotonic() - began:.1f} s"])
            call.ask(MeasureIndex(ranked=True))
        if call.incomplete:
            raise KartotekaError("unavailable", "Indexing failed. Mend the cause above and run it again.")
        call.engine.save()
        printer.print([f"Documents and symbols are ready: {time.monotonic() - began:.1f} s"])
        if call.settings.embeddings:
            call.ask(MeasureIndex(embedded=True))
            printer.print([f"Documents are embedded: {time.monotonic() - began:.1f} s"])
        print_report(call, printer, data_of(call.envelope("index_status")))


def _prune(flags: dict[str, Any]) -> None:
    from indexer.api.maintenance import prune_indexes
    from server.settings import load_settings

    # No root is served, so it may be run from the home folder.
    index_dir = load_settings(flags | {"allow_broad_root": True, "embeddings": "none"}).index_dir
    gone = prune_indexes(index_dir)
    Printer().print(harmless(f"Removed the index of {root}") for root in gone)
    if not gone:
        tell(f"Nothing to remove in {index_dir}.")
