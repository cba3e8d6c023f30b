"""Merging small segments, giving raw ones their trigrams, and shedding dead files."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from typing import TypeVar

import numpy as np

from indexer.live.mirror import Mirror
from indexer.live.workers import WorkerError, Workers
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.reading import UNSETTLED, FileRecord, read_record
from indexer.store.chunks import Chunks, merge_chunks
from indexer.store.files import build_files
from indexer.store.segment import FILES, MAX_BYTES, MAX_FILES, Holding, Segment, file_name, new_id

R = TypeVar("R")

_GROUP = 4  # fewer segments of a size cost a query less than merging them would
_SMALL_BYTES = 128 * 1024  # always worth taking along
_WASTE = 0.25  # the share of dead text at which a segment is rewritten
_IN_PROCESS_BYTES = 2 * 1024 * 1024


def choose(holdings: Iterable[Holding], busy: Container[str]) -> list[Holding]:
    """The next segments to merge, if any.

    A segment joins only those that together come near its size, so a byte is rewritten a
    logarithmic number of times. Segments merge with those that have the same kinds of chunks, so
    that nothing is parsed twice.
    """
    classes = defaultdict(list)
    for holding in holdings:
        if holding.segment.id not in busy:
            classes[frozenset(holding.segment.chunks)].append(holding)
    for members in classes.values():
        group = _smallest(members)
        if len(group) >= _GROUP or any(map(_due, group)):
            return group
        if due := next(filter(_due, members), None):
            return [due]
    return []


def _smallest(holdings: list[Holding]) -> list[Holding]:
    group: list[Holding] = []
    total = files = 0
    for size, _, holding in sorted((h.live_bytes, h.segment.id, h) for h in holdings):
        files += int(np.count_nonzero(holding.live))
        if group and (size > 2 * total + _SMALL_BYTES or total + size > MAX_BYTES or files > MAX_FILES):
            break
        group.append(holding)
        total += size
    return group


def _due(holding: Holding) -> bool:
    files = holding.segment.files
    mostly_dead = int(np.count_nonzero(holding.live)) < len(files) / 2
    return files.grams is None or mostly_dead or holding.live_bytes < (1 - _WASTE) * files.offsets[-1]


def merge(mirror: Mirror, workers: Workers, group: list[Holding]) -> None:
    sources = {
        segment.files.paths[number]: (segment, number)
        for segment, live in group
        for number in np.flatnonzero(live).tolist()
    }
    records = [_settle(mirror, segment.files.record(number)) for segment, number in sources.values()]
    small = sum(len(record.text) for record in records) < _IN_PROCESS_BYTES

    def run(function: Callable[..., R], *args: object) -> R:
        try:
            return function(*args) if small else workers.run(function, *args)
        except WorkerError:
            return function(*args)

    merged_id = new_id()
    merged = Segment(merged_id, run(build_files, file_name(FILES, merged_id), records))
    for kind in set.intersection(*(set(segment.chunks) for segment, _ in group)):
        pieces = []
        for segment, live in group:
            renumbered = np.array([merged.files.numbers.get(path, -1) for path in segment.files.paths])
            pieces.append((segment.chunks[kind].arrays.buffer[:], np.where(live, renumbered, -1)))
        merged.chunks[kind] = Chunks(run(merge_chunks, file_name(kind, merged_id), pieces, len(merged.files)))
    with mirror.lock:
        mirror.catch_up()  # drops a source that was damaged while we copied from it
        places = mirror.catalog.places
        current = [
            path for path, (segment, number) in sources.items() if places.get(path) == (segment.id, number)
        ]
        mirror.catalog.add(merged, [merged.files.numbers[path] for path in current])
        mirror.unsaved = True


def _settle(mirror: Mirror, record: FileRecord) -> FileRecord:
    """Gives a file that was read right after a write its stamp, so that the next start can trust it."""
    if record.stamp != UNSETTLED:
        return record
    again = read_record(str(mirror.root), record.path, Found(UNSETTLED, 0, ""), mirror.selection)
    return again if again._replace(stamp=UNSETTLED) == record else record
