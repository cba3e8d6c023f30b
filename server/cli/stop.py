"""`kartoteka stop`."""

from contextlib import suppress
from typing import Any

import click

from kartoteka.front.register import Register, home_prefix
from server.cli.options import Command
from server.cli.terminal import Printer, harmless, tell

_ORDERLY_SECONDS = 5.0  # then it is killed, which loses nothing but some of the cache


@click.command(cls=Command)
@click.option("--all", "everywhere", is_flag=True, help="Stop those of all your projects.")
def stop(everywhere: bool, **flags: Any) -> None:
    """End this project's resident engine.

    An editor that is still connected starts a new one with its next call.

    \b
    Examples:
      kartoteka stop
      kartoteka stop --all
    """
    from server.cli.place import find_place

    roots = set() if everywhere else set(map(str, find_place(flags | {"embeddings": "none"}).settings.places))
    chosen = []
    with suppress(OSError), Register() as register:  # where there is no register, there is no engine
        chosen = [each for each in register.entries(home_prefix()) if everywhere or roots & set(each.roots)]
        for entry in chosen:
            register.dismiss(entry)
        for entry in chosen:
            register.end(entry, _ORDERLY_SECONDS)
    Printer().print(harmless(f"Stopped the engine of {', '.join(each.roots)}") for each in chosen)
    if not chosen:
        tell("No engine is running." if everywhere else "No engine is running for this project.")
