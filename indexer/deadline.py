"""A time limit that long loops check, and that another thread can cut short."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from indexer.errors import KartotekaError

_current: ContextVar["Deadline"] = ContextVar("deadline")


class Cancellation:
    """Set by another thread, or by a signal handler, so it takes no lock."""

    requested = False


class Deadline:
    def __init__(self, seconds: float = math.inf, cancellation: Cancellation | None = None) -> None:
        self.seconds = seconds
        self.cancellation = cancellation or Cancellation()
        self.restart()

    def sooner(self, seconds: float) -> "Deadline":
        """For one stage: it ends after these seconds or with this one, and is cancelled with it."""
        return Deadline(min(seconds, self.remaining()), self.cancellation)

    @staticmethod
    def current() -> "Deadline":
        """That of the call which this thread is answering. Outside a call there is no limit."""
        return _current.get(None) or Deadline()

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Makes it the current one, which every stage of the call obeys."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def restart(self) -> None:
        self._end = time.monotonic() + self.seconds

    def cancel(self) -> None:
        self.cancellation.requested = True

    @property
    def cancelled(self) -> bool:
        return self.cancellation.requested

    def remaining(self) -> float:
        return 0.0 if self.cancelled else max(0.0, self._end - time.monotonic())

    def check(self) -> None:
        if self.cancellation.requested:
            raise KartotekaError("timeout", "The call was cancelled.")
        if time.monotonic() >= self._end:
            raise KartotekaError(
                "timeout",
                f"The search took more than {self.seconds:g} s. Narrow it with file_glob, add literal "
                "text to the pattern, or remove nested repeats such as (a+)+.",
            )
