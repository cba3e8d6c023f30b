"""Indexing many files at once: each worker builds a whole segment."""

import math
from collections.abc import Iterable, Iterator

from indexer.live.backlog import Batch, Change
from indexer.live.workers import Workers
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.reading import read_record
from indexer.sources.worktree.tiers import order_key
from indexer.sources.worktree.tree import Selection
from indexer.store.files import Files, build_files
from indexer.store.segment import FILES, MAX_BYTES, MAX_FILES, Segment, file_name, new_id

# Opening and listing a file costs about as much as indexing this many bytes of it. Counting it
# also keeps a segment within MAX_FILES.
_FILE_COST = MAX_BYTES // MAX_FILES


def cost_of(changes: Iterable[Change]) -> int:
    return sum(_FILE_COST + (0 if found.skip else found.size) for found, _ in changes)


def build_segments(root: str, selection: Selection, batch: Batch, workers: Workers) -> Iterator[Segment]:
    def build(files: dict[str, Found]) -> Segment:
        segment_id = new_id()
        name = file_name(FILES, segment_id)
        return Segment(segment_id, Files(workers.run_anywhere(_build, name, root, files, selection)))

    return workers.each(build, _runs(batch, workers.count))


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


def _build(name: str, root: str, files: dict[str, Found], selection: Selection) -> bytes:
    return build_files(name, (read_record(root, path, found, selection) for path, found in files.items()))
