"""What a tool is given: the engine, who is asking, and the limits of this call."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from indexer.api import Deadline, Findings, KartotekaError, Role
from indexer.api.engine import Engine, Progress
from indexer.api.requests import ReportStatus, Request, StreamLines
from indexer.api.results import FileLines
from server.redaction import without_places
from server.settings import Settings

R = TypeVar("R")
Q = TypeVar("Q", bound=Request[Any])

CALL_SECONDS = 10.0
_PACKAGE_CHARS = 250  # of an answer, for the package's name and its other versions


def open_project(settings: Settings, *, watch: bool, lazy: bool = False, rebuild: bool = False) -> Engine:
    from indexer.engine import open_engine

    return open_engine(
        settings.roots,
        roots_in=settings.roots_in,
        index_dir=settings.index_dir,
        notes_dir=settings.data_dir / "libraries",
        selection=settings.selection,
        manifest=settings.manifest,
        own_files=settings.own_files,
        watch=watch,
        lazy=lazy,
        rebuild=rebuild,
    )


@dataclass(frozen=True)
class Caller:
    role: Role
    toolsets: frozenset[str]
    name: str | None = None  # of the token, for the log
    roots: tuple[str, ...] | None = None  # see `Request`
    compact: bool | None = None  # if it has chosen the shape of its answers


@dataclass
class Call:
    engine: Engine
    settings: Settings
    caller: Caller
    progress: Progress | None = None
    patience: float | None = None  # see `Request`
    deadline: Deadline = field(default_factory=lambda: Deadline(CALL_SECONDS))
    full: bool = False  # whatever the settings say, since our own code reads the answer
    # Of the last reply; they go into the answer.
    result: Any = None
    findings: Findings = field(default_factory=dict)
    incomplete: str | None = None

    @property
    def compact(self) -> bool:
        is_chosen = self.settings.compact if self.caller.compact is None else self.caller.compact
        return is_chosen and not self.full

    def ask(self, request: Request[R], package: str | None = None) -> R:
        if package and "chars" in vars(request):
            vars(request)["chars"] -= _PACKAGE_CHARS
        request.package, request.compact = package, self.compact
        return self.relay(request)

    def relay(self, request: Request[R]) -> R:
        """For a request whose question and shape are complete."""
        with self.redacted(request) as redact:
            reply = self.engine.ask(self._limited(request), self.deadline.cancellation, self.progress)
            if isinstance(request, ReportStatus):
                reply = reply._replace(result=redact(reply.result))
            self.result, self.findings, self.incomplete = reply.result, *map(redact, reply[1:])
        return reply.result

    def stream(self, request: StreamLines) -> Iterator[FileLines]:
        with self.redacted(request) as redact:
            replies = self.engine.stream(self._limited(request), self.deadline.cancellation, self.progress)
            for batch, findings, incomplete in replies:
                if batch:
                    yield batch
                else:
                    self.findings, self.incomplete = redact(findings), redact(incomplete)

    def _limited(self, request: Q) -> Q:
        """The caller's rights and limits are set here, so that no tool can forget them."""
        caller = self.caller
        request.role, request.documents_only = caller.role, "code" not in caller.toolsets
        request.roots = None if caller.roots is None else list(caller.roots)
        request.remote, request.patience = caller.name is not None, self.patience
        request.packages_in = list(map(str, self.settings.packages_in))
        request.model = self.settings.embeddings
        request.seconds = self.deadline.seconds if self.deadline.seconds < math.inf else None
        return request

    @contextmanager
    def redacted(self, asked: object) -> Iterator[Callable[[Any], Any]]:
        """Whoever comes with a token is told of no folder of the server, in an error or by the function."""

        def redact(value: Any) -> Any:
            return without_places(self.settings, asked, value) if self.caller.name else value

        try:
            yield redact
        except KartotekaError as error:
            error.message = redact(error.message)
            raise
