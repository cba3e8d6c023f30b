"""Indexing many files at once, in two passes over whole segments.

The first only reads. Its raw segments are scanned, so answers are complete several times sooner than
the trigrams are, which the second adds.
"""

import math
import mmap
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from indexer.live.backlog import Batch, Change
from indexer.live.workers import Workers
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.reading import read_record
from indexer.sources.worktree.tiers import order_key
from indexer.sources.worktree.tree import Selection
from indexer.store.arrays import Buffer
from indexer.store.files import Files, build_files, with_trigrams
from indexer.store.segment import FILES, MAX_BYTES, MAX_FILES, Segment, file_name, new_id

# Opening and listing a file costs about as much as indexing this many bytes of it. Counting it
# also keeps a segment within MAX_FILES.
_FILE_COST = MAX_BYTES // MAX_FILES


def cost_of(changes: Iterable[Change]) -> int:
    return sum(_FILE_COST + (0 if found.skip else found.size) for found, _ in changes)


def read_segments(
    root: str, selection: Selection, batch: Batch, workers: Workers, scratch: Path
) -> Iterator[Segment]:
    def read(files: dict[str, Found]) -> Segment:
        segment_id = new_id()
        buffer = workers.run_anywhere(_read, file_name(FILES, segment_id), root, files, selection)
        return Segment(segment_id, Files(_spilled(buffer, scratch)))

    return workers.each(read, _runs(batch, workers.count))


def add_trigrams(segments: Iterable[Segment], workers: Workers) -> Iterator[Segment]:
    """Each keeps its id and the numbers of its files, so its side tables still fit."""

    def add(raw: Segment) -> Segment:
        return Segment(raw.id, Files(workers.run_anywhere(with_trigrams, raw.files.arrays.buffer[:])))

    return workers.each(add, segments)


def _spilled(buffer: bytes, folder: Path) -> Buffer:
    """Out of the heap, in a file that has no name and goes with its mapping."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(buffer)
            file.flush()
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError:  # saving meets the same fault, and tells it
        return buffer


def _runs(batch: Batch, workers: int) -> list[dict[str, Found]]:
    """Runs of the fixed order, of equal cost, so that a first page reads only the first segments."""
    total = cost_of(batch.values())
    share = total / (workers * max(1, math.ceil(total / (workers * MAX_BYTES))))
    runs: list[dict[str, Found]] = []
    spent = 0.0
    for path in sorted(batch, key=order_key):
        if not runs or spent >= share:
            runs.append({})
            spent = 0
        runs[-1][path] = batch[path].found
        spent += cost_of([batch[path]])
    return runs


def _read(name: str, root: str, files: dict[str, Found], selection: Selection) -> bytes:
    records = (read_record(root, path, found, selection) for path, found in files.items())
    return build_files(name, records, raw=True)
