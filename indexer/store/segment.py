"""A segment: a fixed set of files, and the chunks found in them later."""

import os
from typing import NamedTuple

from indexer.analysis.model import ChunkKind
from indexer.store.arrays import Buffer, Mask
from indexer.store.chunks import Chunks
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


class Segment:
    """Its content never changes. Chunks are added once, and a mapped buffer may replace an equal one."""

    def __init__(self, segment_id: str, files: Buffer) -> None:
        self.id = segment_id
        self.files = Files(files)
        self.chunks: dict[ChunkKind, Chunks] = {}


class Holding(NamedTuple):
    """A segment and which of its files are current. The mask is replaced, never changed."""

    segment: Segment
    live: Mask

    @property
    def live_bytes(self) -> int:
        return int(self.segment.files.sizes[self.live].sum())
