"""Threads for scans: RE2 and numpy release the GIL, so these use every core."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from kartoteka.system import cores

J = TypeVar("J")
T = TypeVar("T")

_PATIENCE_SECONDS = 0.1
_THREADS = min(cores(), 8)
_pool = ThreadPoolExecutor(_THREADS, "scan")


def ahead(task: Callable[[J], T], items: Iterator[J]) -> Iterator[T]:
    """Gives the items to the task, in order, a few ahead of the consumer.

    Few are queued at a time, so scans take turns and an abandoned one stops.
    """
    if len(first := list(islice(items, 2))) < 2:
        yield from map(task, first)
        return
    waiting: deque[tuple[Future[T] | None, Callable[[], T]]] = deque()
    try:
        for item in chain(first, items):
            job = partial(task, item)
            waiting.append((_submitted(job), job))
            if len(waiting) > 2 * _THREADS:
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
