"""Opening the project for one command, and calling its tools."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from indexer.analysis.model import ChunkKind
from indexer.api.requests import Request
from indexer.deadline import Deadline
from indexer.engine.paths import Resolver
from indexer.errors import KartotekaError
from indexer.sources.worktree.sandbox import shown
from indexer.store.snapshot import SegmentView, Snapshot
from server.call import Call, Caller, R, open_project
from server.cli.place import Place
from server.cli.progress import ProgressBar
from server.cli.terminal import print_json, tell

_TOOLSETS = frozenset({"code", "docs"})


@dataclass
class CommandCall(Call):
    """A person can press Ctrl-C, so this call has no time limit."""

    deadline: Deadline = field(default_factory=Deadline)
    bar: ProgressBar = field(default_factory=ProgressBar)
    within: Sequence[str] = ()  # files and folders; if there are any, the rest of the project is masked

    def __post_init__(self) -> None:
        self.progress = self.bar

    def ask(self, request: Request[R]) -> R:
        request.folder = self.within[0] if self.within else ""
        try:
            return super().ask(request)
        finally:
            self.bar.clear()

    def snapshot(self, *kinds: ChunkKind) -> Snapshot:
        try:
            whole = super().snapshot(*kinds)
        finally:
            self.bar.clear()
        if not self.within:
            return whole
        return replace(whole, views=[self._narrowed(view) for view in whole.views])

    def _narrowed(self, view: SegmentView) -> SegmentView:
        starts = tuple(f"{path}/" for path in self.within)
        inside = np.array([f"{path}/".startswith(starts) for path in view.paths], np.bool_)
        return SegmentView(view.segment, view.known & inside, view.origin)

    def narrow(self, paths: Sequence[str]) -> None:
        """Keeps to these files and folders. One that is not indexed is an error that says why."""
        snapshot = self.snapshot()
        found = [self._indexed(snapshot, path) for path in paths]
        self.within = found if all(found) else ()

    def _indexed(self, snapshot: Snapshot, given: str) -> str:
        workspace, below = Resolver(self.project, self.settings.role).locate(given)
        path = (workspace.prefix + below).rstrip("/")
        if not below or snapshot.has_folder(path):
            return shown(path)
        return self.file(snapshot, given).path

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


@contextmanager
def opened(place: Place, *, rebuild: bool = False) -> Iterator[CommandCall]:
    """The project, brought up to date by the first snapshot and saved for the next command."""
    settings = place.settings
    project = open_project(settings, watch=False, rebuild=rebuild)
    try:
        call = CommandCall(project, settings, Caller(settings.role, _TOOLSETS))
        yield call
        project.save()
        tell(call.incomplete)
    finally:
        project.close()


@contextmanager
def errors_as_envelope(as_json: bool) -> Iterator[None]:
    """With --json, stdout holds one envelope whatever goes wrong."""
    try:
        yield
    except KartotekaError as error:
        if not as_json:
            raise
        from server.envelope import failure

        print_json(failure(error))
        sys.exit(2)
