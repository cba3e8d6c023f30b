"""Opening the project for one command, and calling its tools."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import click

from indexer.api import Cancellation, Deadline, KartotekaError
from indexer.api.engine import Engine
from indexer.api.requests import Request, StreamLines
from indexer.api.results import FileLines
from server.call import Call, Caller, R, open_project
from server.cli.options import OWN_PROCESS, refuse_settings_beside_url
from server.cli.place import Whereabouts, find_place
from server.cli.progress import ProgressBar
from server.cli.terminal import print_json, tell
from server.console import console
from server.options import TOKEN_VARIABLE
from server.settings import Flags, Sources, load_settings

_TOOLSETS = frozenset({"code", "docs"})
_YOUNG_OBJECTS = 100_000  # a command is mostly imports, which make no garbage worth collecting


@dataclass
class CommandCall(Call):
    """A person can press Ctrl-C, so it is given no time limit."""

    progress: ProgressBar = field(default_factory=ProgressBar)
    place: Whereabouts = field(kw_only=True)
    folder: str = ""  # see `Request`
    paths: list[str] = field(default_factory=list)
    package: str | None = None

    def ask(self, request: Request[R], package: str | None = None) -> R:
        request.folder, request.paths = self.folder, self.paths
        try:
            return super().ask(request, package or self.package)
        finally:
            self.progress.clear()

    def stream(self, request: StreamLines) -> Iterator[FileLines]:
        request.package = self.package
        try:
            for batch in super().stream(request):
                self.progress.clear()
                yield batch
        finally:
            self.progress.clear()

    def envelope(self, tool: str, **arguments: object) -> dict[str, Any]:
        from server.envelope import invoke
        from server.tools.registry import tools_of

        return invoke(tools_of(_TOOLSETS)[tool], self, arguments)

    def pages(self, tool: str, arguments: dict[str, Any], cursor: str | None) -> Iterator[dict[str, Any]]:
        """The envelope of each page in turn."""
        while True:
            envelope = self.envelope(tool, **arguments, **({"cursor": cursor} if cursor else {}))
            yield envelope
            if not (cursor := data_of(envelope).get("next_cursor")):
                return


def data_of(envelope: dict[str, Any]) -> dict[str, Any]:
    if error := envelope["error"]:
        raise KartotekaError(error["code"], error["message"])
    data: dict[str, Any] = envelope["data"]
    return data


class Lent(NamedTuple):
    """The context's `obj` for a command that runs in a resident engine."""

    engine: Engine
    place: Whereabouts
    cancellation: Cancellation


@contextmanager
def opened(flags: Flags, *, rebuild: bool = False) -> Iterator[CommandCall]:
    """The project, up to date."""
    lent = click.get_current_context().obj
    with _errors_as_envelope(bool(flags.get("as_json"))), ExitStack() as stack:
        if isinstance(lent, Lent):
            lent.engine.attach(lent.place.settings.own_files, parse_ahead=False, rebuild=rebuild)
        elif flags.get("url") is not None:
            lent = _team_server(flags)
        else:
            lent = stack.enter_context(_own_engine(flags, rebuild))
        settings, deadline = lent.place.settings, Deadline(cancellation=lent.cancellation)
        caller, full = Caller(settings.role, _TOOLSETS), not flags.get("as_json")
        # In a package, paths start at its top, wherever the command is run.
        package = str(flags.get("package") or "") or None
        place = Whereabouts(settings) if package else lent.place
        call = CommandCall(
            lent.engine, settings, caller, deadline=deadline, full=full, place=place, package=package
        )
        yield call
        tell(call.incomplete)


def _team_server(flags: Flags) -> Lent:
    """No project is opened here, so the current folder plays no part."""
    from server.cli.team_server import TeamServer

    refuse_settings_beside_url(flags)
    own = {name: flags.get(name) for name in ("answers", "env_file")}
    own |= {"root": [os.curdir], "allow_broad_root": True, "embeddings": "none", "manifest": "none"}
    token = console().environment.get(TOKEN_VARIABLE) or Sources(flags).in_file.get(TOKEN_VARIABLE)
    server = TeamServer(str(flags["url"]), token or "")
    return Lent(server, Whereabouts(load_settings(own)), Cancellation())


@contextmanager
def _own_engine(flags: Flags, rebuild: bool) -> Iterator[Lent]:
    """It looks at the disk once, and saves what it found for the next command."""
    gc.set_threshold(_YOUNG_OBJECTS)
    place = find_place(flags)
    engine = open_project(place.settings, watch=False, rebuild=rebuild)
    try:
        yield Lent(engine, place, Cancellation())
        engine.save()
    finally:
        if click.get_current_context().obj is OWN_PROCESS:
            gc.freeze()  # closing and exiting would each search the whole heap for garbage
        engine.close()


@contextmanager
def _errors_as_envelope(as_json: bool) -> Iterator[None]:
    """With --json, stdout holds one envelope whatever goes wrong."""
    try:
        yield
    except KartotekaError as error:
        if not as_json:
            raise
        from server.envelope import failure

        print_json(failure(error))
        sys.exit(2)
