"""`kartoteka model`."""

import click


@click.group()
def model() -> None:
    pass
