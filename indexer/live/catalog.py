"""Which segment holds the current version of each path."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from indexer.sources.worktree.reading import FileRecord
from indexer.store.files import Files, build_files
from indexer.store.segment import FILES, LiveSegment, Segment, file_name, new_id


class Catalog:
    """Each path is live in at most one segment."""

    def __init__(self) -> None:
        self.segments: dict[str, LiveSegment] = {}
        self.places: dict[str, tuple[str, int]] = {}
        self.version = 0

    def find(self, path: str) -> tuple[Files, int] | None:
        place = self.places.get(path)
        return place and (self.segments[place[0]].segment.files, place[1])

    def stamp(self, path: str) -> int | None:
        found = self.find(path)
        return found and found[0].stamps[found[1]]

    def add(self, segment: Segment, numbers: Sequence[int]) -> None:
        """Makes these files of a new segment the current versions of their paths."""
        if not numbers:
            return
        paths = segment.files.paths
        self.remove(paths[number] for number in numbers)
        live = np.zeros(len(paths), np.bool_)
        live[numbers] = True
        self.segments[segment.id] = LiveSegment(segment, live)
        self.places.update((paths[number], (segment.id, number)) for number in numbers)
        self.version += 1

    def update(self, newer: Segment) -> None:
        """Takes another form of a segment, if it is still live. No side table is lost."""
        if (old := self.segments.get(newer.id)) and old.segment is not newer:
            merged = Segment(newer.id, newer.files, {**old.segment.chunks, **newer.chunks})
            self.segments[newer.id] = LiveSegment(merged, old.live)
            self.version += 1

    def remove(self, paths: Iterable[str]) -> None:
        dead = defaultdict(list)
        for path in paths:
            if place := self.places.pop(path, None):
                dead[place[0]].append(place[1])
        for segment_id, numbers in dead.items():
            segment, live = self.segments[segment_id]
            live = live.copy()
            live[numbers] = False
            if np.count_nonzero(live):
                self.segments[segment_id] = LiveSegment(segment, live)
            else:
                del self.segments[segment_id]
            self.version += 1

    def drop(self, segment_id: str) -> None:
        """Forgets a segment without reading its buffer, which may be damaged."""
        self.remove([path for path, place in self.places.items() if place[0] == segment_id])

    def names_of(self, inodes: Sequence[int]) -> list[str]:
        """The paths that were read from any of these inodes."""
        wanted = np.array(inodes, np.uint64)
        return [
            segment.files.paths[number]
            for segment, live in self.segments.values()
            for number in np.flatnonzero(live & np.isin(segment.files.inodes, wanted)).tolist()
        ]


def raw_segment(records: Sequence[FileRecord]) -> Segment:
    segment_id = new_id()
    return Segment(segment_id, Files(build_files(file_name(FILES, segment_id), records, raw=True)))
