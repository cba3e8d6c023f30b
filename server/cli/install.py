"""`kartoteka install`."""

import shlex
import subprocess
import sys
from typing import TYPE_CHECKING, Any

import click

from kartoteka.system import WINDOWS
from server.cli.options import Command, refuse_settings_beside_url
from server.cli.terminal import Printer, harmless, tell
from server.install.clients import CLIENTS
from server.options import TOKEN_VARIABLE

if TYPE_CHECKING:
    from server.settings import Settings

_ON_TOKEN = f"Put your token in the variable {TOKEN_VARIABLE}, where the client starts. No file holds it."


@click.command(cls=Command)
@click.argument("client", type=click.Choice(list(CLIENTS), case_sensitive=False))
@click.option("--url", metavar="URL", help="Use this team server. The token comes from KARTOTEKA_TOKEN.")
@click.option("--rules", is_flag=True, help="Also tell the client's agent when to choose this server.")
@click.option("--remove", is_flag=True, help="Take the entry and the rules out again.")
@click.option("--print", "only_print", is_flag=True, help="Print what would be added and change no file.")
def install(client: str, rules: bool, remove: bool, only_print: bool, **flags: Any) -> None:
    """Add this server to an MCP client's config.

    The entry is named kartoteka and carries the settings given here. The rest of the file is kept.

    \b
    Examples:
      kartoteka install vscode --rules
      kartoteka install claude-code --toolsets code,docs,memory
      kartoteka install claude-desktop --root ~/site --print
      kartoteka install codex --url https://search.example.org/mcp
      kartoteka install cursor --remove
    """
    from indexer.api.worktree import is_tracked
    from server.cli.place import find_place
    from server.install import changes

    if remove and only_print:
        raise click.UsageError("--print shows what an install adds, so it does not go with --remove.")
    if flags["url"] is not None:
        refuse_settings_beside_url(flags, but=("root", "toolsets", "data_dir"))
    settings, printer = find_place(flags).settings, Printer()
    advice = None if remove else _ON_TOKEN if flags["url"] else _advice_on_packages(settings)
    if only_print:
        printer.write(changes.additions(client, flags, settings, rules=rules))
        tell(advice)
        return
    planned = (
        changes.removal(client, settings) if remove else changes.install(client, flags, settings, rules=rules)
    )
    config = planned[0]
    is_editor = (
        settings.role == "editor" and (flags["role"] or flags["env_file"]) and not (remove or flags["url"])
    )
    if is_editor and config.is_due and is_tracked(config.file.target):
        _warn_of_shared_role(str(config.file.path))
    printer.print(map(harmless, changes.carried_out(planned)))
    if config.is_due and not remove:
        printer.print([CLIENTS[client].next_step])
    if advice:
        printer.print([harmless(advice)])


def _advice_on_packages(settings: "Settings") -> str | None:
    """The user decides what may be read outside the root, so nothing is added unasked."""
    from server.install.package_places import usual_places

    words = [word for place in usual_places(settings) for word in ("--packages-in", str(place))]
    flags = subprocess.list2cmdline(words) if WINDOWS else shlex.join(words)
    return f"To let it read the dependencies outside the root, install again with: {flags}" if words else None


def _warn_of_shared_role(path: str) -> None:
    tell(
        f"Warning: git tracks {path}. Once you commit it, everyone who uses it has the editor role and "
        "sees private documents. Keep this change out of your commits."
    )
    if sys.stdin.isatty() and sys.stderr.isatty():
        click.confirm("Write it?", abort=True, err=True)
