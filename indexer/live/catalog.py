"""Which segment holds the current version of each path, in this process's view."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from indexer.store.files import Files
from indexer.store.segment import Holding, Segment


class Catalog:
    """Each path is live in at most one segment. The caller holds the workspace's lock."""

    def __init__(self) -> None:
        self.holdings: dict[str, Holding] = {}
        self.places: dict[str, tuple[str, int]] = {}
        self.version = 0

    def find(self, path: str) -> tuple[Files, int] | None:
        place = self.places.get(path)
        return place and (self.holdings[place[0]].segment.files, place[1])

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
        self.holdings[segment.id] = Holding(segment, live)
        self.places.update((paths[number], (segment.id, number)) for number in numbers)
        self.version += 1

    def remove(self, paths: Iterable[str]) -> None:
        dead = defaultdict(list)
        for path in paths:
            if place := self.places.pop(path, None):
                dead[place[0]].append(place[1])
        for segment_id, numbers in dead.items():
            segment, live = self.holdings[segment_id]
            live = live.copy()
            live[numbers] = False
            if np.count_nonzero(live):
                self.holdings[segment_id] = Holding(segment, live)
            else:
                del self.holdings[segment_id]
            self.version += 1

    def drop(self, segment_id: str) -> None:
        """Forgets a segment without reading its buffer, which may be damaged."""
        self.remove([path for path, place in self.places.items() if place[0] == segment_id])

    def names_of(self, inodes: Sequence[int]) -> list[str]:
        """The paths that were read from any of these inodes."""
        wanted = np.array(inodes, np.uint64)
        return [
            segment.files.paths[number]
            for segment, live in self.holdings.values()
            for number in np.flatnonzero(live & np.isin(segment.files.inodes, wanted)).tolist()
        ]
