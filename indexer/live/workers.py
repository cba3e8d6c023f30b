"""Worker processes for building and parsing.

A worker takes pickled calls on stdin and exits when stdin closes, so none outlives its parent.
A parser that crashes or hangs takes down one worker and one call.
"""

import contextlib
import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from itertools import islice
from typing import Any, TypeVar

from indexer.deadline import Deadline
from kartoteka.system import NO_WINDOW, cores, keep_freed_memory, lower_priority, widen_pipe

T = TypeVar("T")
R = TypeVar("R")

# Each worker holds a segment while it builds, so their number bounds the memory of a build.
_MOST_WORKERS = 4
_NICENESS = 4  # the engine, which answers calls, gets a core before the builds do
_IDLE_SECONDS = 2.0
_CHECK_SECONDS = 0.1
_START_SECONDS = 120.0  # a virus scanner or a busy machine can make a first call's imports that slow
_LAST_IDLE_SECONDS = 300.0  # one worker stays ready to parse the next edit

# -I keeps the current folder and PYTHONPATH off the path; the parent's own path replaces it.
_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from indexer.live.workers import serve; serve()"


class WorkerError(Exception):
    """The call failed: the worker died, ran out of time or raised."""


class NoWorkerError(WorkerError):
    """The installation or the machine is at fault, not the call."""


class ClosedError(Exception):
    """The pool was closed while work was under way."""


class _Worker:
    def __init__(self) -> None:
        command = [
            sys.executable,
            "-I",
            "-X",
            f"utf8={sys.flags.utf8_mode}",
            "-c",
            _BOOT,
            *filter(None, sys.path),
        ]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=NO_WINDOW
        )
        self.started = False
        self.retirement: threading.Timer | None = None
        # A segment crosses in dozens of reads, not in hundreds that each wait for the GIL.
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            widen_pipe(pipe.fileno())

    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, request: object) -> tuple[bool, Any]:
        assert self._process.stdin
        assert self._process.stdout
        self.started = self.started or pickle.load(self._process.stdout)
        pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()
        succeeded, value = pickle.load(self._process.stdout)
        return succeeded, value

    def kill(self) -> None:
        self._process.kill()

    def end(self) -> None:
        self.kill()
        with contextlib.suppress(OSError, ValueError), self._process:
            pass


class Workers:
    def __init__(self) -> None:
        self.count = min(cores(), _MOST_WORKERS)
        self._slots = threading.Semaphore(self.count)
        self._urgent_slots = threading.Semaphore(self.count)
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._all: set[_Worker] = set()
        self._closed = False

    def run(self, function: Callable[..., R], *args: object, timeout: float = 600, urgent: bool = False) -> R:
        """Calls a module-level function in a worker. An urgent call does not queue behind the others."""
        slots = self._urgent_slots if urgent else self._slots
        while not slots.acquire(timeout=_CHECK_SECONDS):
            Deadline.current().check()
        try:
            succeeded, value = self._call((function, args), timeout)
        finally:
            slots.release()
        if not succeeded:
            raise value
        result: R = value
        return result

    def run_anywhere(self, function: Callable[..., R], *args: object, urgent: bool = False) -> R:
        """For our own code, which may run in this process if no worker can do it."""
        try:
            return self.run(function, *args, urgent=urgent)
        except WorkerError:
            return function(*args)

    def each(self, task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Runs a task that uses a worker on each item, as many at once as there are workers.

        At the call's deadline it stops waiting. The tasks under way are finished, and no other is begun.
        """
        threads, waiting = ThreadPoolExecutor(self.count), iter(items)
        running: set[Future[R]] = set()
        try:
            while running := running | {
                threads.submit(copy_context().run, task, item)
                for item in islice(waiting, self.count + 1 - len(running))
            }:
                Deadline.current().check()
                done, running = wait(running, _CHECK_SECONDS, FIRST_COMPLETED)
                yield from (future.result() for future in done)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _call(self, request: object, timeout: float) -> tuple[bool, Any]:
        worker = self._take()
        limit = _timer(timeout if worker.started else timeout + _START_SECONDS, worker.kill)
        try:
            reply = worker.call(request)
        except (OSError, EOFError, ValueError, MemoryError, pickle.UnpicklingError) as error:
            self._end(worker)
            if self._closed:
                raise ClosedError from error
            raise (WorkerError if worker.started else NoWorkerError)("a worker process ended") from error
        finally:
            limit.cancel()
        self._release(worker)
        return reply

    def _take(self) -> _Worker:
        with self._lock:
            if self._closed:
                raise ClosedError
            while self._idle:
                worker = self._idle.pop()
                if worker.retirement:
                    worker.retirement.cancel()
                if worker.alive():
                    return worker
                self._all.discard(worker)
                worker.end()
            try:
                worker = _Worker()
            except OSError as error:
                raise NoWorkerError(f"cannot start a worker process: {error}") from error
            self._all.add(worker)
            return worker

    def _release(self, worker: _Worker, seconds: float = _IDLE_SECONDS) -> None:
        with self._lock:
            self._idle.append(worker)
            worker.retirement = _timer(seconds, lambda: self._retire(worker, seconds))

    def _retire(self, worker: _Worker, idle: float) -> None:
        with self._lock:
            if worker not in self._idle:
                return
            self._idle.remove(worker)
            last = len(self._all) == 1
            if not last:
                self._all.discard(worker)
        if last and idle < _LAST_IDLE_SECONDS:
            self._release(worker, _LAST_IDLE_SECONDS)
        else:
            self._end(worker)

    def _end(self, worker: _Worker) -> None:
        with self._lock:
            self._all.discard(worker)
        worker.end()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for worker in self._all:
                worker.kill()
        for worker in idle:
            if worker.retirement:
                worker.retirement.cancel()
            worker.end()


def _timer(seconds: float, action: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()
    return timer


def serve() -> None:
    """The worker's side."""
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    lower_priority(_NICENESS)
    keep_freed_memory()
    gc.set_threshold(50_000)  # analysis makes many containers and no cycles, so looking for them is wasted
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        # With `sys.stdin` the interpreter would abort, if it ended while this thread waits.
        try:
            with open(0, "rb", closefd=False) as stdin:
                while True:
                    requests.put(pickle.load(stdin))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with contextlib.suppress(OSError):
        pickle.dump(True, replies)
        replies.flush()
        while True:
            pickle.dump(_answer(*requests.get()), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
    os._exit(0)


def _answer(function: Callable[..., object], args: tuple[object, ...]) -> tuple[bool, object]:
    try:
        return True, function(*args)
    except Exception as error:
        kind = NoWorkerError if isinstance(error, ImportError | OSError) else WorkerError
        return False, kind(f"{type(error).__name__}: {error}")
