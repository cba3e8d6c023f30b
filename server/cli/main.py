"""The `kartoteka` command. Each command imports what it needs when it runs, so that start-up is quick."""

import io
import os
import sys
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import click
from click.shell_completion import get_completion_class

from indexer.api import KartotekaError
from kartoteka.front.command import INTERRUPTED
from kartoteka.ipc import is_closed_pipe
from server import __version__
from server.cli.changes import changes
from server.cli.check import check
from server.cli.index import index
from server.cli.install import install
from server.cli.library import library
from server.cli.links import links
from server.cli.model import model
from server.cli.options import OWN_PROCESS
from server.cli.queries import docs, find, outline, symbol
from server.cli.search import search
from server.cli.serve import serve
from server.cli.show import show
from server.cli.status import status
from server.cli.stop import stop
from server.cli.terminal import tell
from server.cli.token import token
from server.cli.verify.command import verify
from server.console import console


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            sys.exit(exit_status(partial(super().invoke, ctx)))
        except KeyboardInterrupt:
            os._exit(INTERRUPTED)
        except OSError as error:
            if is_closed_pipe(error):
                os._exit(0)  # an ordinary exit would try to flush stdout again, and complain
            tell(str(error))
            os._exit(2)


def exit_status(command: Callable[[], object]) -> int:
    """Status 1 means "nothing found", so no failure may end with it, as Python's do. OSError passes."""
    try:
        command()
    except SystemExit as ending:
        return int(ending.code or 0)
    except KartotekaError as error:
        tell(error.message)
        return 2
    except click.ClickException as error:
        error.show(shown := io.StringIO())
        console().write(shown.getvalue(), err=True)
        return error.exit_code
    except (OSError, click.Abort, click.exceptions.Exit):
        raise
    except Exception:
        console().write(traceback.format_exc(), err=True)
        return 2
    return 0


@click.group(
    cls=_Commands,
    commands=[
        install,
        serve,
        search,
        find,
        docs,
        symbol,
        show,
        outline,
        links,
        changes,
        index,
        status,
        stop,
        check,
        library,
        model,
        verify,
        token,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, "-V", "--version", message="kartoteka %(version)s")
def cli() -> None:
    """Indexed documentation and code search, for agents and for people.

    \b
    Examples, in a project's folder:
      kartoteka install vscode
      kartoteka search -w TODO
      kartoteka docs how to configure logging
    """


@cli.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that makes a shell complete commands and options.

    \b
    Put the line for your shell into its start-up file:
      eval "$(kartoteka completion bash)"
      eval "$(kartoteka completion zsh)"
      kartoteka completion fish | source
    """
    script = get_completion_class(shell)
    assert script
    click.echo(script(cli, {}, "kartoteka", "_KARTOTEKA_COMPLETE").source())


def run() -> None:
    # Output is UTF-8 with LF on every system, as ripgrep's is.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # On Windows click would expand a pattern or a glob into file names.
    cli(prog_name="kartoteka", windows_expand_args=False, obj=OWN_PROCESS)
