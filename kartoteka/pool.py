"""Threads that many kinds of work share, so that their number follows the load and not the kinds."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

Job = Callable[[], object]

_IDLE_SECONDS = 20.0
_YOUNG_SECONDS = 0.25
_LOOK_SECONDS = 0.02
_BUSY_SHARE = 0.3  # of a core; with less, the jobs that run are waiting for something


class Pool:
    """A job must not raise.

    Threads that all want the GIL mostly hand it to and fro. So only `abreast` young jobs run at once, unless
    the process is idle. One that has run for a while no longer counts, and holds up no other. That while
    grows with their number, or slow jobs would gather until each is too slow to finish.
    """

    def __init__(self, name: str, abreast: float = math.inf) -> None:
        self._name, self._abreast = name, abreast
        self._lock = threading.Lock()
        self._ready: deque[tuple[Hashable, Job]] = deque()
        self._admitted: dict[Hashable, int] = {}  # those that run or are ready, by kind
        self._held: dict[Hashable, deque[Job]] = {}
        # A thread is known by the lock that it waits on.
        self._idle: list[Any] = []  # the last to come is the first to go
        self._busy: dict[Any, float] = {}  # since when
        self._has_lookout = False

    def submit(self, kind: Hashable, most: int, job: Job) -> None:
        """Jobs of a kind start in order, `most` at once. Raises only if there can be no thread at all."""
        with self._lock:
            if (admitted := self._admitted.get(kind, 0)) >= most:
                self._held.setdefault(kind, deque()).append(job)
                return
            if self._has_room():
                self._call_thread()
            elif not self._has_lookout:
                self._has_lookout = self._start(self._look_out)
            self._admitted[kind] = admitted + 1
            self._ready.append((kind, job))

    def hasten(self, kind: Hashable, job: Job) -> None:
        """If the job is still held, it is the next of its kind."""
        with self._lock:
            if job in (held := self._held.get(kind, deque())):
                held.remove(job)
                held.appendleft(job)

    def has(self, kind: Hashable) -> bool:
        """Whether a job of this kind runs or waits."""
        return kind in self._admitted

    def _has_room(self) -> bool:
        if (extra := len(self._busy) - self._abreast) < 0:
            return True
        young_since = time.monotonic() - _YOUNG_SECONDS * (extra + 1)
        return sum(since > young_since for since in self._busy.values()) < self._abreast

    def _call_thread(self) -> bool:
        """It takes the first job that is ready, if one still is."""
        if self._idle:
            (call := self._idle.pop()).release()
        elif not self._start(partial(self._work, call := threading.Lock())):
            return False
        self._busy[call] = time.monotonic()
        return True

    def _start(self, target: Job) -> bool:
        try:
            threading.Thread(target=target, name=self._name, daemon=True).start()
        except RuntimeError:
            if not self._busy:
                raise
            return False
        return True

    def _look_out(self) -> None:
        while True:
            used = time.process_time()
            time.sleep(_LOOK_SECONDS)
            is_idle = time.process_time() - used < _BUSY_SHARE * _LOOK_SECONDS
            with self._lock:
                if not self._ready:
                    self._has_lookout = False
                    return
                for number in range(len(self._ready)):
                    if (
                        not (self._has_room() or (is_idle and number < self._abreast))
                        or not self._call_thread()
                    ):
                        break

    def _work(self, call: Any) -> None:
        call.acquire()
        while True:
            self._run_ready(call)
            if not call.acquire(timeout=_IDLE_SECONDS):
                with self._lock:
                    if call in self._idle:
                        self._idle.remove(call)
                        return
                call.acquire()

    def _run_ready(self, call: Any) -> None:
        """Returns once this thread is listed as idle."""
        done = None
        while True:
            with self._lock:
                del self._busy[call]
                if done:
                    self._finish(done[0])
                if not self._ready or (done and self._has_lookout and not self._has_room()):
                    self._idle.append(call)
                    return
                done, self._busy[call] = self._ready.popleft(), time.monotonic()
            done[1]()

    def _finish(self, kind: Hashable) -> None:
        if held := self._held.get(kind):
            self._ready.append((kind, held.popleft()))
            if not held:
                del self._held[kind]
        elif self._admitted[kind] > 1:
            self._admitted[kind] -= 1
        else:
            del self._admitted[kind]
