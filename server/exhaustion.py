"""A machine that is short of memory or threads is no fault of the call or of the program."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from indexer.api import KartotekaError


@contextmanager
def unavailable_when_exhausted() -> Iterator[None]:
    try:
        yield
    except (MemoryError, OSError, RuntimeError) as error:
        # Python has no class of its own for a thread or a lock that it could not make.
        no_thread = str(error) in ("can't start new thread", "can't allocate lock")
        if not (no_thread or isinstance(error, MemoryError) or getattr(error, "errno", 0) == errno.ENOMEM):
            raise
        raise KartotekaError(
            "unavailable",
            "The server is short of memory or threads. Try again with fewer calls at once, "
            "or raise its limits.",
        ) from None
