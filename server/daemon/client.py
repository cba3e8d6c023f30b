"""A front as the engine sees it: its console, and what its command line asks for."""

import hashlib
import logging
import marshal
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import click

from indexer.api import Cancellation
from indexer.api.worktree import config_variables
from kartoteka.front.link import STDERR, STDOUT
from kartoteka.system import find_program
from server.cli.main import cli
from server.cli.place import Whereabouts, find_place
from server.console import Console
from server.settings import load_settings

# The options that make a command no work for a shared engine.
_OWN_WORK = ("http", "sse", "host", "allow_host", "prune", "url")


class Intent(NamedTuple):
    context: click.Context
    place: Whereabouts
    key: str  # of the engine that it needs


class Client(Console):
    is_piped = False

    def __init__(self, hello: bytes) -> None:
        fields = marshal.loads(hello)
        self._arguments, self._terminals = fields["arguments"], fields["terminals"]
        self.folder, self.environment = Path(fields["folder"]), fields["environment"]
        self.columns, self.is_piped = fields["columns"], fields["is_piped"]
        self.cancellation = Cancellation()
        self.log_handlers: dict[object, logging.Handler] = {}  # by where they write
        # Another process may yet do the work and say all this again, so it is held until `send` is set.
        self.held: list[tuple[bytes, bytes]] = []
        self.send: Callable[[bytes, bytes], None] = lambda *frame: self.held.append(frame)

    def is_terminal(self, *, err: bool = False) -> bool:
        return bool(self._terminals[err])

    def write(self, text: str, *, err: bool = False) -> None:
        if text:
            self.send(STDERR if err else STDOUT, text.encode(errors="backslashreplace"))

    def intent(self) -> Intent | None:
        """None if the front is to do this itself. That is also how it learns what is wrong with it."""
        name, *arguments = self._arguments
        try:
            group = click.Context(cli, info_name="kartoteka", **cli.context_settings)
            context = cli.commands[name].make_context(name, arguments, group)
            flags = context.params
            place = Whereabouts(load_settings(flags)) if name == "serve" else find_place(flags)
            if name == "serve" and place.settings.commands:
                from server.ops.allowlist import load_allowlist

                load_allowlist(place.settings.commands)
        except Exception:
            return None
        settings = place.settings
        if settings.no_daemon or any(map(flags.get, _OWN_WORK)) or flags.get("port") is not None:
            return None
        places = settings.roots, settings.roots_in, settings.index_dir, settings.data_dir
        shared = *places, settings.selection, settings.manifest
        identity = ascii((shared, config_variables(self.environment), _has_git(self.environment.get("PATH"))))
        return Intent(context, place, hashlib.sha256(identity.encode()).hexdigest())


@lru_cache
def _has_git(path: str | None) -> bool:
    """Only git knows of the files that are tracked though a rule ignores them."""
    return bool(find_program("git", {} if path is None else {"PATH": path}))
