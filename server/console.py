"""The folder, environment and streams of whoever is being served.

In a resident engine they are a front's, and differ from thread to thread. So what runs there asks
`console()`, never `os.environ`, the current folder or `sys.stdout`.
"""

import os
import sys
from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path

import click

from kartoteka.ipc import is_piped


class Console:
    """This process's own."""

    folder = Path()
    environment: Mapping[str, str] = os.environ
    columns = 0  # of the terminal; 0 leaves that to whoever draws

    @property
    def is_piped(self) -> bool:
        """Whether stdin is."""
        return is_piped(0)

    def is_terminal(self, *, err: bool = False) -> bool:
        stream = sys.stderr if err else sys.stdout
        return stream is not None and stream.isatty()

    def write(self, text: str, *, err: bool = False) -> None:
        click.echo(text, nl=False, err=err, color=True)


current = ContextVar("console", default=Console())  # noqa: B039 (it has no state)
console = current.get
