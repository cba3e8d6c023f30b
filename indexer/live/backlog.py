"""The files that have changed and are not read yet, and which of them a call must wait for.

A large file that soon changes again is *hot*, as a log is. It is read only for a call that needs its
text, and indexed only once it has cooled.
"""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from indexer.sources.worktree.found import Found

LARGE_FILE_BYTES = 256 * 1024
# A hot file has cooled when it has stayed the same for twice as long as it had been changing, within the
# times that its size takes at these two rates. So indexing it costs little, however it goes on changing.
_FASTEST_BYTES_PER_SECOND, _SLOWEST_BYTES_PER_SECOND = 400_000, 10_000
_LEAST_COOLING_SECONDS, _MOST_COOLING_SECONDS = 2.0, 600.0


class Change(NamedTuple):
    found: Found
    tick: int  # of the earliest look at the disk whose result is not in the catalog


class _Heat(NamedTuple):
    stamp: int
    since: float  # its first change
    until: float


Batch = dict[str, Change]


class Backlog:
    def __init__(self) -> None:
        self.tick = 0  # counts the looks at the disk that found changes
        self._expedited_at = 0
        self.changes: Batch = {}
        self.hot: set[str] = set()
        self._cooling: dict[str, _Heat] = {}  # the large files that changed lately, hot or not

    def add(self, changed: Mapping[str, Found], may_wait: Callable[[str], bool] = lambda _: False) -> None:
        """`may_wait` tells whether an old version of a file may stand in for it."""
        self.tick += 1
        for path, found in changed.items():
            earlier = self.changes.get(path)
            self.changes[path] = Change(found, earlier.tick if earlier else self.tick)
            if found.size > LARGE_FILE_BYTES and not found.skip and may_wait(path):
                self._warm(path, found)
            elif path in self._cooling:
                self._chill(path)

    def _warm(self, path: str, found: Found) -> None:
        now, heat = time.monotonic(), self._cooling.get(path)
        most = min(found.size / _SLOWEST_BYTES_PER_SECOND, _MOST_COOLING_SECONDS)
        least = max(found.size / _FASTEST_BYTES_PER_SECOND, _LEAST_COOLING_SECONDS)
        if heat is None:
            self._cooling[path] = _Heat(found.stamp, now, now + most)
        elif heat.stamp != found.stamp:
            rest = max(least, min(most, 2 * (now - heat.since)))
            self._cooling[path] = _Heat(found.stamp, heat.since, now + rest)
            self.hot.add(path)

    def _chill(self, path: str) -> None:
        self._cooling.pop(path, None)
        self.hot.discard(path)

    def cool(self) -> None:
        for path in [path for path, heat in self._cooling.items() if heat.until <= time.monotonic()]:
            self._chill(path)

    @property
    def cools_at(self) -> float:
        return min((heat.until for heat in self._cooling.values()), default=math.inf)

    def expedite(self, paths: Iterable[str]) -> None:
        """Makes every call wait for these changes, even one that waits already, and for a new reading."""
        self._expedited_at = self.tick
        for path in paths:
            self.changes[path] = Change(self.changes[path].found, 0)
            self._chill(path)

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.changes.pop(path, None)
            self._chill(path)

    @property
    def has_cold(self) -> bool:
        return any(path not in self.hot for path in self.changes)

    def awaited(self, tick: int, reads: Callable[[str], bool]) -> Iterable[str]:
        """What a call that came at this tick waits for. Later changes never hold it up."""
        return (
            path
            for path, change in self.changes.items()
            if change.tick <= tick and (path not in self.hot or reads(path))
        )

    def settle(self, path: str, batch: Batch, tick: int) -> bool:
        """Notes that a file of a batch taken at this tick is read. False if it is gone or read anew."""
        change = self.changes.get(path)
        if change is None or change.tick > tick or (change.tick == 0 and tick < self._expedited_at):
            return False
        if change is batch[path]:
            del self.changes[path]
        else:
            self.changes[path] = Change(change.found, tick + 1)
        return True
