"""What all the folders of an engine share: one watcher, one clock, one pool of threads and the workers."""

import gc
import math
import threading
import time
from pathlib import Path
from typing import Literal

from indexer.live.watcher import Watchers
from indexer.live.workers import Workers
from kartoteka.pool import Job, Pool
from kartoteka.system import release_freed_memory

Lane = Literal["build", "trigrams", "hot", "parse", "next parse", "quick parse", "merge", "store"]
Work = Literal["step", "first walk", "search for roots", "collect"] | Lane

# In all, while a folder has at most one task in a lane. So a large build leaves a place for the others, and
# the folders take turns at parsing, a segment each.
_AT_ONCE: dict[Work, int] = {"step": 6, "parse": 1, "next parse": 1, "search for roots": 1}
_USUALLY_AT_ONCE = 2
# Across folders as within one: complete exact answers come first, then quick ones, then symbols.
_READING: tuple[Work, ...] = ("first walk", "build")
_AFTER: dict[Work, tuple[Work, ...]] = {
    "trigrams": _READING,
    "parse": (*_READING, "trigrams"),
    "next parse": (*_READING, "trigrams"),
}
_BETWEEN_SWEEPS_SECONDS = 3.0
_COLLECTING_SECONDS = 10.0  # a call that began before has ended by then


class Runtime:
    def __init__(self, top: Path | None = None) -> None:
        """`top` is a folder that many of the roots lie in."""
        self.workers, self.watchers = Workers(), Watchers(top)
        self.is_crowded, self.started = top is not None, time.monotonic()
        self._pool = Pool("index")
        self._alarms: dict[Job, float] = {}
        self._next, self._clock = math.inf, threading.Condition()
        self._is_closed, self._collect_at, self._next_sweep = False, 0.0, 0.0
        threading.Thread(target=self._keep_time, name="clock", daemon=True).start()

    def start(self, work: Work, job: Job) -> None:
        self._pool.submit(work, _AT_ONCE.get(work, _USUALLY_AT_ONCE), job)

    def hasten(self, work: Work, job: Job) -> None:
        self._pool.hasten(work, job)

    def is_early(self, work: Work) -> bool:
        """Whether other folders have work that comes before this kind."""
        return self.is_crowded and any(map(self._pool.has, _AFTER.get(work, ())))

    def may_sweep(self) -> bool:
        """Folders that were opened together would all be compared with the disk together, and stall calls."""
        if (now := time.monotonic()) < self._next_sweep:
            return False
        self._next_sweep = now + _BETWEEN_SWEEPS_SECONDS
        return True

    def call_by(self, when: float, job: Job) -> None:
        """Once, at the earliest time that has been asked for. The job must return at once."""
        with self._clock:
            if when < self._alarms.get(job, math.inf):
                self._alarms[job] = when
                if when < self._next:
                    self._next = when
                    self._clock.notify()

    def cancel(self, job: Job) -> None:
        with self._clock:
            self._alarms.pop(job, None)

    def collect_soon(self) -> None:
        """A dropped root's files stay mapped until a full collection, which a large heap hardly ever gets."""
        self._collect_at = time.monotonic() + _COLLECTING_SECONDS
        self.call_by(self._collect_at, self._start_collecting)

    def _start_collecting(self) -> None:
        if self._collect_at > time.monotonic():  # another was dropped since
            self.call_by(self._collect_at, self._start_collecting)
        self.start("collect", _collect)

    def _keep_time(self) -> None:
        while not self._is_closed:
            self._ring(self._await_due())

    def _await_due(self) -> list[Job]:
        with self._clock:
            while not self._is_closed and (left := self._next - time.monotonic()) > 0:
                self._clock.wait(None if left == math.inf else left)
            now = time.monotonic()
            due = [job for job, when in self._alarms.items() if when <= now]
            self._alarms = {job: when for job, when in self._alarms.items() if when > now}
            self._next = min(self._alarms.values(), default=math.inf)
        return due

    def _ring(self, jobs: list[Job]) -> None:
        for job in jobs:
            try:
                job()
            except (RuntimeError, MemoryError):  # no thread could start
                self.call_by(time.monotonic() + 1, job)

    def close(self) -> None:
        with self._clock:
            self._is_closed = True
            self._alarms.clear()
            self._clock.notify()
        self.watchers.close()
        self.workers.close()


def _collect() -> None:
    gc.collect()
    release_freed_memory()
