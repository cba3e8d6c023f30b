"""Indexing many files at once: each worker builds a whole segment."""

import math
from collections.abc import Callable, Mapping

from indexer.live.mirror import Mirror
from indexer.live.workers import WorkerError, Workers
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.reading import read_record
from indexer.sources.worktree.tiers import order_key
from indexer.sources.worktree.tree import Selection
from indexer.store.files import build_files
from indexer.store.segment import FILES, MAX_BYTES, MAX_FILES, Segment, file_name, new_id

Batch = dict[str, Found]

# Opening and listing a file costs about as much as indexing this many bytes of it. Counting it
# also keeps a batch within MAX_FILES.
_FILE_COST = MAX_BYTES // MAX_FILES


def cost_of(found: Found) -> int:
    return _FILE_COST + (0 if found.skip else found.size)


def build_pending(mirror: Mirror, workers: Workers, done: Callable[[], None]) -> None:
    """Indexes what is pending now, calling `done` after each segment."""
    with mirror.lock:
        pending = dict(mirror.pending)

    def build(batch: Batch) -> tuple[Batch, Segment]:
        segment_id = new_id()
        job = (file_name(FILES, segment_id), str(mirror.root), batch, mirror.selection)
        try:
            return batch, Segment(segment_id, workers.run(_build, *job))
        except WorkerError:
            return batch, Segment(segment_id, _build(*job))

    for batch, segment in workers.each(build, _batches(pending, workers.count)):
        with mirror.lock:
            # A path that is no longer pending was deleted or read again meanwhile.
            paths = segment.files.paths
            mirror.catalog.add(segment, [n for n, path in enumerate(paths) if path in mirror.pending])
            for path, found in batch.items():
                if mirror.pending.get(path) is found:
                    del mirror.pending[path]
            mirror.note_change()
        done()


def _batches(pending: Mapping[str, Found], workers: int) -> list[Batch]:
    """Runs of the fixed order, of equal cost, so that a first page reads only the first segments."""
    total = sum(map(cost_of, pending.values()))
    share = total / (workers * max(1, math.ceil(total / (workers * MAX_BYTES))))
    batches: list[Batch] = []
    spent = 0.0
    for path in sorted(pending, key=order_key):
        if not batches or spent >= share:
            batches.append({})
            spent = 0
        batches[-1][path] = pending[path]
        spent += cost_of(pending[path])
    return batches


def _build(name: str, root: str, batch: Batch, selection: Selection) -> bytes:
    return build_files(name, (read_record(root, path, found, selection) for path, found in batch.items()))
