"""The `kartoteka` command. Each command imports what it needs when it runs, so that start-up is quick."""

import sys

import click

from indexer.errors import KartotekaError
from server import __version__
from server.cli.serve import serve


@click.group(commands=[serve])
@click.version_option(__version__, prog_name="kartoteka")
def cli() -> None:
    """Indexed documentation and code search, for agents and for people."""


def run() -> None:
    try:
        cli(prog_name="kartoteka")
    except KartotekaError as error:
        click.echo(f"kartoteka: {error.message}", err=True)
        sys.exit(2)
