"""The files that have changed and are not read yet, and which of them a call must wait for.

A large file that changes again before it has come to rest is *hot*, as a log is. It is read only for
a call that needs its text, and indexed only once it has cooled.
"""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from indexer.sources.worktree.found import Found

LARGE_FILE_BYTES = 256 * 1024
# A file has cooled when it has stayed the same for its size at this rate: indexing it then takes
# a few hundredths of a core, however it goes on changing.
_COOLING_BYTES_PER_SECOND = 400_000
_LEAST_COOLING_SECONDS = 2.0


class Change(NamedTuple):
    found: Found
    tick: int  # of the earliest look at the disk whose result is not in the catalog


Batch = dict[str, Change]


class Backlog:
    def __init__(self) -> None:
        self.tick = 0  # counts the looks at the disk that found changes
        self.changes: Batch = {}
        self.hot: set[str] = set()
        self._cooling: dict[str, tuple[int, float]] = {}  # a large file's stamp, and when it has cooled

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
        stamp, _ = self._cooling.get(path, (None, 0))
        if stamp != found.stamp:
            seconds = max(_LEAST_COOLING_SECONDS, found.size / _COOLING_BYTES_PER_SECOND)
            self._cooling[path] = found.stamp, time.monotonic() + seconds
            if stamp is not None:
                self.hot.add(path)

    def _chill(self, path: str) -> None:
        self._cooling.pop(path, None)
        self.hot.discard(path)

    def cool(self) -> None:
        for path in [path for path, (_, end) in self._cooling.items() if end <= time.monotonic()]:
            self._chill(path)

    @property
    def cools_at(self) -> float:
        return min((end for _, end in self._cooling.values()), default=math.inf)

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
        if change is None or change.tick > tick:
            return False
        if change is batch[path]:
            del self.changes[path]
        else:
            self.changes[path] = Change(change.found, tick + 1)
        return True
