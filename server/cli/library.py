"""`kartoteka library`."""

import click


@click.group()
def library() -> None:
    pass
