"""A server's stderr, which its client may never read."""

import faulthandler
import logging
import os
import queue
import stat
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context

MAX_WAITING_LINES = 2000

_BATCH_SECONDS = 0.05  # waking a thread for each line would slow a quick call
_LAST_LINES_SECONDS = 0.5
_LONGEST_STRAY_LINE = 2000


class QueuedLines(logging.Handler):
    """Never makes its caller wait. What `write` cannot take in time is dropped, and counted in `log`."""

    def __init__(self, log: logging.Logger, write: Callable[[bytes], object]) -> None:
        super().__init__()
        self._log, self._output = log, write
        self._waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._dropped = self._reported = 0
        self._writer = threading.Thread(target=copy_context().run, args=[self._write_waiting], daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        if self._waiting.qsize() < MAX_WAITING_LINES:
            self._waiting.put(self.format(record).encode() + b"\n")
        else:
            self._dropped += 1

    def close(self) -> None:
        self._report_dropped()
        self._waiting.put(b"")
        self._writer.join(_LAST_LINES_SECONDS)

    def _write_waiting(self) -> None:
        while line := self._waiting.get():
            lines = [line, *(self._waiting.get() for _ in range(self._waiting.qsize()))]
            self._write(b"".join(lines))
            if b"" in lines:
                return
            self._report_dropped()
            time.sleep(_BATCH_SECONDS)

    def _write(self, lines: bytes) -> None:
        with suppress(OSError):
            self._output(lines)

    def _report_dropped(self) -> None:
        if count := self._dropped - self._reported:
            self._reported += count
            self._log.warning("stderr was not read, so it lacks %d lines. The log file has them.", count)


class Stderr(QueuedLines):
    """This process's own."""

    def __init__(self, log: logging.Logger) -> None:
        os.open(os.devnull, os.O_WRONLY)  # if there is no stderr, this becomes it
        self._stream = os.fdopen(os.dup(2), "wb")
        self._is_file = stat.S_ISREG(os.fstat(2).st_mode)
        super().__init__(log, self._flushed)
        faulthandler.enable(self._stream)  # no thread is left to pass on the last words of a crash
        log_strays(log)

    def _flushed(self, lines: bytes) -> None:
        self._stream.write(lines)
        self._stream.flush()

    def emit(self, record: logging.LogRecord) -> None:
        if self._is_file:
            self._write(self.format(record).encode() + b"\n")
        else:
            super().emit(record)

    def close(self) -> None:
        """Gives descriptor 2 back."""
        super().close()
        if not self._writer.is_alive():  # on Windows a descriptor is locked for as long as a write waits
            os.dup2(self._stream.fileno(), 2)


def log_strays(log: logging.Logger) -> None:
    """Takes over descriptor 2: what a library or a child process writes there becomes a line of `log`."""
    reading, writing = os.pipe()
    os.dup2(writing, 2)
    os.close(writing)

    def follow() -> None:
        with open(reading, encoding="utf-8", errors="replace") as strays:
            while line := strays.readline(_LONGEST_STRAY_LINE):
                log.warning("stderr %s", line.rstrip())

    threading.Thread(target=follow, daemon=True).start()
