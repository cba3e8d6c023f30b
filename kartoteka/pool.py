"""Threads that many kinds of work share, so that their number follows the load and not the kinds."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any

Job = Callable[[], object]

_IDLE_SECONDS = 20.0
_STALL_SECONDS = 0.05


class Pool:
    """A job must not raise. Past `eager` threads, more are started only while no job finishes."""

    def __init__(self, name: str, eager: float = math.inf) -> None:
        self._name, self._eager = name, eager
        self._lock = threading.Lock()
        self._ready: deque[tuple[Hashable, Job]] = deque()
        self._admitted: dict[Hashable, int] = {}  # those that run or are ready, by kind
        self._held: dict[Hashable, deque[Job]] = {}
        self._idle: list[Any] = []  # a lock for each waiting thread; the last to come is the first to go
        self._threads, self._has_lookout, self._finished_at = 0, False, 0.0

    def submit(self, kind: Hashable, most: int, job: Job) -> None:
        """Jobs of a kind start in order, `most` at once. Raises only if there can be no thread at all."""
        with self._lock:
            if (admitted := self._admitted.get(kind, 0)) >= most:
                self._held.setdefault(kind, deque()).append(job)
                return
            if self._idle:
                self._idle.pop().release()
            elif self._threads < self._eager:
                self._threads += self._start(self._work)
            elif not self._has_lookout:
                self._has_lookout = self._start(self._look_out)
            self._admitted[kind] = admitted + 1
            self._ready.append((kind, job))

    def _start(self, target: Job) -> bool:
        try:
            threading.Thread(target=target, name=self._name, daemon=True).start()
        except RuntimeError:
            if not self._threads:
                raise
            return False
        return True

    def _look_out(self) -> None:
        while True:
            time.sleep(_STALL_SECONDS)
            with self._lock:
                if time.monotonic() - self._finished_at >= _STALL_SECONDS:
                    self._threads += sum(self._start(self._work) for _ in self._ready)
                if not self._ready:
                    self._has_lookout = False
                    return

    def _work(self) -> None:
        call = threading.Lock()
        call.acquire()
        while True:
            self._run_ready(call)
            if not call.acquire(timeout=_IDLE_SECONDS):
                with self._lock:
                    if call in self._idle:
                        self._idle.remove(call)
                        self._threads -= 1
                        return
                call.acquire()

    def _run_ready(self, call: Any) -> None:
        """Returns once this thread is listed as idle."""
        done = None
        while True:
            with self._lock:
                if done:
                    self._finish(done[0])
                if not self._ready:
                    self._idle.append(call)
                    return
                done = self._ready.popleft()
            done[1]()

    def _finish(self, kind: Hashable) -> None:
        self._finished_at = time.monotonic()
        if held := self._held.get(kind):
            self._ready.append((kind, held.popleft()))
            if not held:
                del self._held[kind]
        elif self._admitted[kind] > 1:
            self._admitted[kind] -= 1
        else:
            del self._admitted[kind]
