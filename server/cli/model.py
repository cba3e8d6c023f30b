"""`kartoteka model`."""

from typing import Any

import click

from server.cli.options import Command
from server.cli.terminal import Printer, harmless


@click.group()
def model() -> None:
    """Manage the model that ranks documents by meaning.

    \b
    Examples:
      kartoteka model get
    """


@model.command(cls=Command)
@click.argument("name", metavar="[MODEL]", default="default")
@click.option("--again", is_flag=True, help="Download even the files that are there.")
def get(name: str, again: bool, **flags: Any) -> None:
    """Download a model from the Hugging Face hub, and try it.

    The default one knows English and Russian. No other command reaches the hub.

    \b
    Examples:
      kartoteka model get
      kartoteka model get sentence-transformers/all-MiniLM-L6-v2
    """
    from indexer.api.models import fetch_model
    from server.settings import load_settings

    # No root is served, so it may be run from the home folder, and the model need not be there yet.
    index_dir = load_settings(flags | {"allow_broad_root": True, "embeddings": "none"}).index_dir
    fetched = fetch_model(name, index_dir, again=again)
    Printer().print([harmless(f"{fetched} is ready. Use it with --embeddings {name}")])
