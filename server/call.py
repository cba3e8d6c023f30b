"""What a tool is given: the engine, who is asking, and the limits of this call."""

import math
from dataclasses import dataclass, field
from typing import TypeVar

from indexer.analysis.model import ChunkKind
from indexer.api import Deadline, Role
from indexer.api.engine import Engine, Findings, Progress
from indexer.api.requests import Request
from indexer.engine.inquiry import Inquiry
from indexer.engine.local import LocalEngine
from indexer.engine.paths import Resolver
from indexer.store.snapshot import File, Snapshot
from server.settings import Settings

R = TypeVar("R")

CALL_SECONDS = 10.0


def open_project(settings: Settings, *, watch: bool, rebuild: bool = False) -> Engine:
    from indexer.engine import open_engine

    return open_engine(
        settings.roots,
        index_dir=settings.index_dir,
        notes_dir=settings.data_dir / "libraries",
        selection=settings.selection,
        manifest=settings.manifest,
        own_files=settings.own_files,
        watch=watch,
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
    # Of the last reply; they go into the answer.
    findings: Findings = field(default_factory=dict)
    incomplete: str | None = None
    question: object = None

    def ask(self, request: Request[R]) -> R:
        self.sign(request)
        result, self.findings, self.incomplete = self.engine.ask(
            request, self.deadline.cancellation, self.progress
        )
        return result

    def sign(self, request: Request[R]) -> None:
        """Gives a request the caller's role and limits, so that no tool can forget them."""
        request.role, request.patience = self.caller.role, self.patience
        request.seconds = self.deadline.seconds if self.deadline.seconds < math.inf else None

    @property
    def project(self) -> "LocalEngine":
        assert isinstance(self.engine, LocalEngine)
        return self.engine

    def snapshot(self, *kinds: ChunkKind) -> Snapshot:
        request = Request[None]()
        self.sign(request)
        inquiry = Inquiry(self.project, request, self.deadline.cancellation, self.progress)
        snapshot = inquiry.snapshot(*kinds, reads=lambda path: True)
        self.incomplete = inquiry.incomplete
        self.deadline.restart()
        return snapshot

    def file(self, snapshot: Snapshot, path: str) -> File:
        resolver = Resolver(self.project, self.caller.role)
        resolver.complete = self.incomplete is None
        return resolver.file(snapshot, path)
