"""What a tool is given: the served project, who is asking, and the limits of this call."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from indexer.analysis.model import ChunkKind
from indexer.deadline import Deadline
from indexer.live.project import Project
from indexer.live.workspace import IndexOptions
from indexer.sources.library.access import Role
from indexer.store.snapshot import File, Snapshot
from kartoteka.system import allow_many_open_files, keep_freed_memory
from server.settings import Settings

INDEX_WAIT_SECONDS = 10.0
CALL_SECONDS = 10.0


def open_project(settings: Settings, *, watch: bool, rebuild: bool = False) -> Project:
    allow_many_open_files()
    keep_freed_memory()
    own = settings.own_files
    notes = settings.data_dir / "libraries"
    return Project(
        settings.roots,
        IndexOptions(settings.index_dir, notes, settings.selection, settings.manifest, own, watch, rebuild),
    )


@dataclass(frozen=True)
class Caller:
    role: Role
    toolsets: frozenset[str]
    name: str | None = None  # of the token, for the log


@dataclass
class Call:
    project: Project
    settings: Settings
    caller: Caller
    progress: Callable[[str, float], None] | None = None  # what is awaited, and the share that is done
    patience: float = INDEX_WAIT_SECONDS
    deadline: Deadline = field(default_factory=lambda: Deadline(CALL_SECONDS))
    question: object = None  # the tool and its arguments, less those of paging: what a cursor is good for
    incomplete: str | None = None  # goes into the answer
    _began: float = field(default_factory=time.monotonic)

    def snapshot(self, *kinds: ChunkKind) -> Snapshot:
        """The index now, for the caller's role. Name the kinds of chunks that the tool ranks."""
        snapshot, self.incomplete = self.project.snapshot(self.caller.role, kinds, self._waiting)
        self.deadline.restart()
        return snapshot

    def file(self, snapshot: Snapshot, path: str) -> File:
        """The indexed file at a user's path, or an error that says why there is none."""
        return self.project.file(snapshot, self.caller.role, path, complete=self.incomplete is None)

    def _waiting(self, what: str, share: float) -> bool:
        if self.deadline.cancelled or time.monotonic() - self._began >= self.patience:
            return False
        if self.progress:
            self.progress(what, share)
        return True
