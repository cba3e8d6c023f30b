"""`kartoteka install`."""

import sys
from typing import Any

import click

from server.cli.options import Command
from server.cli.terminal import Printer, harmless, tell
from server.install.clients import CLIENTS


@click.command(cls=Command)
@click.argument("client", type=click.Choice(list(CLIENTS), case_sensitive=False))
@click.option("--print", "only_print", is_flag=True, help="Print the entry and change no file.")
def install(client: str, only_print: bool, **flags: Any) -> None:
    """Add this server to an MCP client's config.

    The entry is named kartoteka and carries the settings given here. The rest of the file is kept.

    \b
    Examples:
      kartoteka install vscode
      kartoteka install claude-code --toolsets code,docs,memory
      kartoteka install claude-desktop --root ~/site --print
    """
    from indexer.api.worktree import is_tracked
    from server.cli.place import find_place
    from server.install.config_file import ConfigFile
    from server.install.entry import entry_command

    settings, chosen = find_place(flags).settings, CLIENTS[client]
    config = ConfigFile(chosen, settings.roots[0], entry_command(chosen, flags, settings))
    if only_print:
        click.echo(config.with_entry(""), nl=False)
        return
    if (content := config.new_content()) is None:
        Printer().print([harmless(f"{config.path} has this entry already.")])
        return
    if settings.role == "editor" and (flags["role"] or flags["env_file"]) and is_tracked(config.target):
        _warn_of_shared_role(str(config.path))
    config.write(content)
    Printer().print([harmless(f"Wrote the entry {config.name} to {config.path}"), chosen.next_step])


def _warn_of_shared_role(path: str) -> None:
    tell(
        f"Warning: git tracks {path}. Once you commit it, everyone who uses it has the editor role and "
        "sees private documents. Keep this change out of your commits."
    )
    if sys.stdin.isatty() and sys.stderr.isatty():
        click.confirm("Write it?", abort=True, err=True)
