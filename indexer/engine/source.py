"""What a request is answered from: the served roots, or one installed package."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from indexer.analysis.model import ChunkKind
from indexer.api import Role
from indexer.live.workspace import Reads, Waiting
from indexer.store.snapshot import Snapshot


class Folder(Protocol):
    """Where paths start. A `Workspace` is one."""

    root: Path
    prefix: str

    def resolve(self, role: Role, given: str) -> str: ...

    def hides(self, role: Role, path: str) -> bool: ...

    def why_not(self, path: str) -> str | None: ...


class Source(Protocol):
    @property
    def folders(self) -> Sequence[Folder]: ...

    def snapshot(
        self, role: Role, kinds: Sequence[ChunkKind], waiting: Waiting, reads: Reads
    ) -> tuple[Snapshot, str | None]: ...
