"""The merge policy, and merging: it joins small segments, gives raw ones trigrams and sheds dead files."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from indexer.live.workers import Workers
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.reading import UNSETTLED, FileRecord, read_record
from indexer.sources.worktree.tree import Selection
from indexer.store.chunks import Chunks, merge_chunks
from indexer.store.files import Files, build_files
from indexer.store.segment import FILES, MAX_BYTES, MAX_FILES, LiveSegment, Segment, file_name, new_id

_GROUP = 4  # fewer segments of a size cost a query less than merging them would
_SMALL_BYTES = 128 * 1024  # always worth taking along
_WASTE = 0.25  # the share of dead text at which a segment is rewritten
_IN_PROCESS_BYTES = 2 * 1024 * 1024


def choose(segments: Iterable[LiveSegment]) -> list[LiveSegment]:
    """The next segments to merge, if any.

    A segment joins only those that together come near its size, so a byte is rewritten a
    logarithmic number of times. Segments merge with those that have the same kinds of chunks, so
    that nothing is parsed twice.
    """
    classes = defaultdict(list)
    for each in segments:
        classes[frozenset(each.segment.chunks)].append(each)
    for members in classes.values():
        group = _smallest(members)
        if len(group) >= _GROUP or any(map(_due, group)):
            return group
        if due := next(filter(_due, members), None):
            return [due]
    return []


def _smallest(segments: list[LiveSegment]) -> list[LiveSegment]:
    group: list[LiveSegment] = []
    total = files = 0
    for size, _, each in sorted((each.live_bytes, each.segment.id, each) for each in segments):
        files += int(np.count_nonzero(each.live))
        if group and (size > 2 * total + _SMALL_BYTES or total + size > MAX_BYTES or files > MAX_FILES):
            break
        group.append(each)
        total += size
    return group


def _due(each: LiveSegment) -> bool:
    files = each.segment.files
    mostly_dead = int(np.count_nonzero(each.live)) < len(files) / 2
    return each.segment.is_raw or mostly_dead or each.live_bytes < (1 - _WASTE) * files.offsets[-1]


def merge(group: list[LiveSegment], root: str, selection: Selection, workers: Workers) -> Segment:
    records = [
        _settled(each.segment.files.record(n), root, selection) for each in group for n in each.numbers
    ]
    small = sum(len(record.text) for record in records) < _IN_PROCESS_BYTES

    def run(function: Callable[..., bytes], *args: object) -> bytes:
        return function(*args) if small else workers.run_anywhere(function, *args)

    merged_id = new_id()
    files = Files(run(build_files, file_name(FILES, merged_id), records))
    chunks = {}
    for kind in group[0].segment.chunks:
        tables = [
            (
                segment.chunks[kind].arrays.buffer[:],
                np.where(live, [files.numbers.get(path, -1) for path in segment.files.paths], -1),
            )
            for segment, live in group
        ]
        chunks[kind] = Chunks(run(merge_chunks, file_name(kind, merged_id), tables, len(files)))
    return Segment(merged_id, files, chunks)


def _settled(record: FileRecord, root: str, selection: Selection) -> FileRecord:
    """Gives a file that was read right after a write its stamp, so that the next start can trust it."""
    if record.stamp != UNSETTLED:
        return record
    again = read_record(root, record.path, Found(UNSETTLED, 0, ""), selection)
    return again if again._replace(stamp=UNSETTLED) == record else record
