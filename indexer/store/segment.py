"""A segment: a fixed set of files, and the side tables that analysis has made of them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from indexer.analysis.model import ChunkKind
from indexer.store.arrays import Mask
from indexer.store.chunks import Chunks
from indexer.store.derived import Immutable
from indexer.store.files import Files

FILES = "files"
EXTENSION = ".arr"

# A segment is built in one worker's memory, and its blocks are numbered in 16 bits.
MAX_BYTES = 40 * 1024 * 1024
MAX_FILES = 20_000


def new_id() -> str:
    return os.urandom(8).hex()


def file_name(index: str, segment_id: str) -> str:
    """Whoosh's own form for the name of a segment's file."""
    return f"{index}_{segment_id}{EXTENSION}"


@dataclass(frozen=True, eq=False)
class Segment(Immutable):
    """Segments with one id hold the same files. They differ in their side tables, and in being mapped."""

    id: str
    files: Files
    chunks: Mapping[ChunkKind, Chunks] = field(default_factory=dict)

    @property
    def is_raw(self) -> bool:
        """Whether it lacks trigrams. It is then scanned, and never saved."""
        return self.files.grams is None

    def with_chunks(self, kind: ChunkKind, chunks: Chunks) -> "Segment":
        return self if kind in self.chunks else Segment(self.id, self.files, {**self.chunks, kind: chunks})


class LiveSegment(NamedTuple):
    """A segment and which of its files are current. The mask is replaced, never changed."""

    segment: Segment
    live: Mask

    @property
    def live_bytes(self) -> int:
        return int(self.segment.files.sizes[self.live].sum())

    @property
    def numbers(self) -> list[int]:
        numbers: list[int] = np.flatnonzero(self.live).tolist()
        return numbers
