"""One request while it is being answered: its time, its snapshot, and what it finds out on the way."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from indexer.analysis.model import ChunkKind
from indexer.api import Cancellation, Deadline, Detail, Findings, KartotekaError
from indexer.api.engine import Progress, Reply
from indexer.api.requests import GlobList, Request
from indexer.engine.paths import Resolver
from indexer.engine.roots import Roots
from indexer.engine.sizing import CompactRows, Sizer, full_size
from indexer.engine.source import Source
from indexer.live.workspace import Reads
from indexer.sources.worktree.sandbox import shown
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.globs import Globs, split_globs

if TYPE_CHECKING:
    from indexer.engine.packages import Package

T = TypeVar("T")

_WAITING_SHARE = 0.8  # of the time limit; the rest is for answering from what is there
_UNPARSED = (
    "Some files could not be parsed in time, so they are not covered yet. Asking again goes on from there."
)


class Inquiry:
    def __init__(
        self, engine: Roots, request: Request[Any], cancellation: Cancellation, progress: Progress | None
    ) -> None:
        self.engine, self.request, self._progress = engine, request, progress
        self.roots = engine.set_for(request)
        self.deadline = Deadline(math.inf if request.seconds is None else request.seconds, cancellation)
        waiting = self.deadline.seconds * _WAITING_SHARE if request.patience is None else request.patience
        self.wait = Deadline(waiting, cancellation)
        self.package: Package | None = None
        if request.package:
            request.model = None  # the vectors are those of the project's documents
            with self.deadline.applied():
                self.package = engine.packages().open(self.roots, request, self.waiting)
        self.source: Source = self.package or self.roots
        self.resolver = Resolver(self.source, request.role)
        self.start_over()

    def start_over(self) -> None:
        self.findings: Findings = {}
        self.incomplete: str | None = None
        self.cited: list[File] = []  # those that the result names

    def reply(self, result: T) -> Reply[T]:
        if self.package:
            self.package.answered(self.note)
        return Reply(result, self.findings, self.incomplete)

    def note(self, finding: str, *details: Detail) -> None:
        self.findings[finding] = list(details)

    def cite(self, file: File) -> str:
        """Its path for the result. Where a watcher may lag, the file is checked against the disk."""
        self.cited.append(file)
        return file.path

    def snapshot(self, *kinds: ChunkKind, reads: Reads = lambda path: False, whole: bool = False) -> Snapshot:
        """The index now, within the request's scope. Name the kinds of chunks that will be ranked."""
        role, within = self.request.role, self._scope_reads(reads)
        # A command has no time limit, and wants all of the answer.
        is_patient = self.request.seconds is None and not self.package
        take = partial(self.roots.snapshot, of_all=True) if is_patient else self.source.snapshot
        snapshot, self.incomplete = take(role, kinds, self.waiting, within)
        if self.request.patience is not None:
            self.deadline.restart()
        self.deadline.check()
        self.resolver.complete = self.incomplete is None
        if self.request.documents_only:
            snapshot = snapshot.derived(_for_documents_only)
        return snapshot if whole else self._narrowed(snapshot)

    def globs(self, given: GlobList, searched: Reads = lambda path: True) -> Globs | None:
        """Within the request's scope. A path that the role can see stands for itself, even `app/[id]`."""
        if not (given or self.request.scope):
            return None

        @cache
        def current() -> Snapshot:
            snapshot, gap = self.source.snapshot(self.request.role, (), self.waiting, lambda _: False)
            self.resolver.complete = gap is None
            return snapshot

        def exists(path: str) -> bool:
            self.deadline.check()
            return bool(current().file(path)) or current().has_folder(path)

        patterns = split_globs(given if isinstance(given, str) else ",".join(given or ()), exists)
        scope = (
            shown(self.resolver.scope(current(), self.request.scope, searched)) if self.request.scope else ""
        )
        return Globs(patterns, scope) if patterns or scope else None

    def ran_out(self, error: KartotekaError, gap: str = _UNPARSED) -> None:
        """Out of time, the request goes on to answer with what it has. Any other error ends it."""
        if error.code != "timeout" or self.deadline.cancelled:
            raise error
        self.incomplete = gap

    def sizer(self) -> Sizer:
        """What each row of one page adds to the answer."""
        return CompactRows() if self.request.compact else full_size

    def fitting(self, items: Iterable[T], chars: int) -> list[T]:
        """The first of these, and more for as long as they fit."""
        taken: list[T] = []
        size = self.sizer()
        for item in items:
            if (chars := chars - size(item)) < 0 and taken:
                break
            taken.append(item)
            self.deadline.check()
        return taken

    def waiting(self, what: str, share: float) -> bool:
        if self._progress and self.wait.remaining():
            self._progress(what, share)
        return self.wait.remaining() > 0

    def _scope_reads(self, reads: Reads) -> Reads:
        if not self.request.paths:
            return reads
        starts = _starts(map(self.resolver.whole_path, self.request.paths))
        return lambda path: f"{path}/".startswith(starts) and reads(path)

    def _narrowed(self, snapshot: Snapshot) -> Snapshot:
        paths = [self._indexed(snapshot, given) for given in self.request.paths] or [self.request.folder]
        if not all(paths):
            return snapshot
        starts = _starts(paths)

        def narrowed(view: SegmentView) -> SegmentView:
            inside = np.array([f"{path}/".startswith(starts) for path in view.paths], np.bool_)
            return SegmentView(view.segment, view.known & inside, view.origin)

        return replace(snapshot, views=list(map(narrowed, snapshot.views)), whole=snapshot)

    def _indexed(self, snapshot: Snapshot, given: str) -> str:
        folder = self.resolver.folder(snapshot, given)
        return self.resolver.file(snapshot, given).path if folder is None else folder


def _for_documents_only(snapshot: Snapshot) -> Snapshot:
    return replace(snapshot, documents_only=True)


def _starts(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{shown(path).rstrip('/')}/".lstrip("/") for path in paths)


def chosen_by(globs: Globs | None) -> Reads:
    return lambda path: globs is None or globs.matches(path)
