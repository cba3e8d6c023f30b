"""How long one file may take to parse."""

import time

# Ordinary code takes about 0.3 s a megabyte, so only a grammar's worst cases reach these.
_BASE_SECONDS = 2.0
_SECONDS_PER_BYTE = 3.0 / 1_000_000
MAX_SECONDS = 20.0


class Unparsable(Exception):
    """The file did not parse within its time budget."""


class Budget:
    """Processor time, so that a busy machine does not make a file unparsable."""

    def __init__(self, size: int) -> None:
        self._seconds = min(_BASE_SECONDS + size * _SECONDS_PER_BYTE, MAX_SECONDS)
        self._earliest_end = time.monotonic() + self._seconds
        self._end = time.thread_time() + self._seconds

    def is_spent(self, *_progress: object) -> bool:
        # The wall clock is much the cheaper one to read, and it never runs behind the other.
        return time.monotonic() >= self._earliest_end and time.thread_time() >= self._end

    def check(self) -> None:
        if self.is_spent():
            raise Unparsable(f"Parsing took more than {self._seconds:.0f} s.")
