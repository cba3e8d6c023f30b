"""`kartoteka links`."""

import click


@click.command()
def links() -> None:
    pass
