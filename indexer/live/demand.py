"""What a call needs of the index, while it waits for the writer."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from indexer.analysis.model import ChunkKind
from indexer.live.backlog import Backlog
from indexer.sources.library.access import Role
from indexer.store.chunks import Chunks
from indexer.store.segment import Segment
from indexer.store.snapshot import SegmentView

Covered = tuple[list[SegmentView], str | None]
"""A role's views, and a sentence on what they do not cover yet."""


@dataclass(eq=False)
class Demand:
    role: Role
    kinds: Sequence[ChunkKind]
    reads: Callable[[str], bool]  # whether the call reads a file's text
    is_one_of_many: bool = False  # the call covers other folders too, and does not wait out a long build
    tick: int = 0  # of the backlog, after the first look at the disk since the call came
    # Set once the text is there. Only these then need chunks, so later changes cannot starve the call.
    views: list[SegmentView] | None = None
    gap: str | None = None  # what those views leave out
    gives_up: bool = False  # set by the call: it will take what there is
    answer: Future[Covered] = field(default_factory=Future)

    def awaited(self, backlog: Backlog) -> Iterable[str]:
        return backlog.awaited(self.tick, self.reads)

    def lacking(self, views: Iterable[SegmentView] | None = None) -> list[tuple[Segment, ChunkKind]]:
        segments = [view.segment for view in (self.views or () if views is None else views)]
        return [(segment, kind) for kind in self.kinds for segment in segments if kind not in segment.chunks]

    def attach(self, segment_id: str, kind: ChunkKind, chunks: Chunks) -> None:
        self.views = self.views and [
            SegmentView(view.segment.with_chunks(kind, chunks), view.known, view.origin)
            if view.segment.id == segment_id
            else view
            for view in self.views
        ]

    @property
    def missing(self) -> str:
        """What it waits for now."""
        lacking = self.lacking()
        return "files" if not lacking else "documents" if lacking[0][1] == "docs" else "symbols"
