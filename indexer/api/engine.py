"""The protocol. Requests and replies are JSON data; progress and cancellation travel beside them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from indexer.api import Cancellation, Findings, Role
from indexer.api.requests import Request, StreamLines
from indexer.api.results import FileLines

R = TypeVar("R")

Progress = Callable[[str, float], None]
"""Told what is awaited, and the share of it that is done."""


class Reply(NamedTuple, Generic[R]):
    result: R
    findings: Findings
    incomplete: str | None  # what the result does not cover


class Engine(Protocol):
    """Any thread may ask. A fault that the user can mend is a `KartotekaError`."""

    def ask(self, request: Request[R], cancellation: Cancellation, progress: Progress | None) -> Reply[R]: ...

    def stream(
        self, request: StreamLines, cancellation: Cancellation, progress: Progress | None
    ) -> Iterator[Reply[FileLines | None]]:
        """Batches as they are found. The last reply has none, only the findings and what is not covered."""

    def attach(self, own_files: Sequence[Path], *, parse_ahead: bool, rebuild: bool) -> None:
        """Takes on a further client. Its own files are hidden from now on, and it finds the index fresh."""

    def embed_ahead(self, model: str, role: Role) -> None:
        """From now on the role's documents are embedded before a call needs them."""

    def save(self) -> None:
        """Writes down what is only in memory."""

    def close(self) -> None: ...
