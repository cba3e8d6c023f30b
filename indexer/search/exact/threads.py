"""Threads for scans: RE2 and numpy release the GIL, so these use every core."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from indexer.search.exact.candidates import Run
from kartoteka.system import cores

T = TypeVar("T")

GROUP_BYTES = 1024 * 1024  # a scan shorter than this is over before a thread would help
_PATIENCE_SECONDS = 0.1
_THREADS = min(cores(), 8)
_pool = ThreadPoolExecutor(_THREADS, "scan")


def ahead(task: Callable[[list[Run]], T], runs: Iterator[Run]) -> Iterator[T]:
    """Gives groups of runs to the task, in order, a few ahead of the consumer.

    Few are queued at a time, so scans take turns and an abandoned one stops.
    """
    waiting: deque[tuple[Future[T] | None, Callable[[], T]]] = deque()
    try:
        while group := next_group(runs):
            job = partial(task, group)
            waiting.append((_submitted(job), job))
            if len(waiting) > _THREADS:
                yield _result(*waiting.popleft())
        while waiting:
            yield _result(*waiting.popleft())
    finally:
        for future, _ in waiting:
            if future:
                future.cancel()


def _submitted(job: Callable[[], T]) -> Future[T] | None:
    jobs = [job]
    try:
        return _pool.submit(lambda: jobs.pop()())
    except RuntimeError:  # no thread could start
        jobs.clear()  # the pool has queued it all the same, and would keep its segment alive
        return None


def _result(future: Future[T] | None, job: Callable[[], T]) -> T:
    """The consumer does a job that no thread takes up, so it is never held up by another search."""
    if future is None:
        return job()
    with suppress(TimeoutError):
        return future.result(_PATIENCE_SECONDS)
    return job() if future.cancel() else future.result()


def next_group(runs: Iterator[Run]) -> list[Run]:
    group: list[Run] = []
    size = 0
    while size < GROUP_BYTES and (run := next(runs, None)):
        group.append(run)
        size += run.end - run.start
    return group
