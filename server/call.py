"""What a tool is given: the engine, who is asking, and the limits of this call."""

import math
from dataclasses import dataclass, field
from typing import Any, TypeVar

from indexer.api import Deadline, Findings, Role
from indexer.api.engine import Engine, Progress
from indexer.api.requests import Request
from server.settings import Settings

R = TypeVar("R")

CALL_SECONDS = 10.0
_PACKAGE_CHARS = 250  # of an answer, for the package's name and its other versions


def open_project(settings: Settings, *, watch: bool, lazy: bool = False, rebuild: bool = False) -> Engine:
    from indexer.engine import open_engine

    return open_engine(
        settings.roots,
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
        return self.settings.compact and not self.full

    def ask(self, request: Request[R], package: str | None = None) -> R:
        """The caller's role and limits are set here, so that no tool can forget them."""
        request.role, request.patience, request.compact = self.caller.role, self.patience, self.compact
        request.documents_only = "code" not in self.caller.toolsets
        request.package, request.packages_in = package, list(map(str, self.settings.packages_in))
        if package and "chars" in vars(request):
            vars(request)["chars"] -= _PACKAGE_CHARS
        request.model = self.settings.embeddings
        request.seconds = self.deadline.seconds if self.deadline.seconds < math.inf else None
        result, self.findings, self.incomplete = self.engine.ask(
            request, self.deadline.cancellation, self.progress
        )
        self.result = result
        return result
