"""Threads for scans: RE2 and numpy release the GIL, so these use every core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from kartoteka.system import cores

T = TypeVar("T")
R = TypeVar("R")

_THREADS = min(cores(), 8)
_pool = ThreadPoolExecutor(_THREADS, "scan")


def ahead(task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, in order, a few items ahead of the consumer.

    Few are queued at a time, so scans take turns and an abandoned one stops.
    """
    waiting: deque[Future[R]] = deque()
    try:
        for item in items:
            waiting.append(_pool.submit(task, item))
            if len(waiting) > _THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
