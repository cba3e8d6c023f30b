"""A server's stderr, which its client may never read."""

import faulthandler
import logging
import os
import queue
import stat
import threading
import time
from contextlib import suppress

MAX_WAITING_LINES = 2000

_BATCH_SECONDS = 0.05  # waking a thread for each line would slow a quick call
_LAST_LINES_SECONDS = 0.5
_LONGEST_STRAY_LINE = 2000


class Stderr(logging.Handler):
    """Never makes its caller wait. It takes over descriptor 2, so that no library or child process
    waits either: what they write there becomes a line of `log`."""

    def __init__(self, log: logging.Logger) -> None:
        super().__init__()
        os.open(os.devnull, os.O_WRONLY)  # if there is no stderr, this becomes it
        self._log, self._stream = log, os.fdopen(os.dup(2), "wb")
        self._is_file = stat.S_ISREG(os.fstat(2).st_mode)
        self._waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._dropped = self._reported = 0
        faulthandler.enable(self._stream)  # no thread is left to pass on the last words of a crash
        reading, writing = os.pipe()
        os.dup2(writing, 2)
        os.close(writing)
        threading.Thread(target=self._log_strays, args=[reading], daemon=True).start()
        self._writer = threading.Thread(target=self._write_waiting, daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        line = self.format(record).encode() + b"\n"
        if self._is_file:
            self._write(line)
        elif self._waiting.qsize() < MAX_WAITING_LINES:
            self._waiting.put(line)
        else:
            self._dropped += 1

    def close(self) -> None:
        """Gives descriptor 2 back."""
        self._report_dropped()
        self._waiting.put(b"")
        self._writer.join(_LAST_LINES_SECONDS)
        if not self._writer.is_alive():  # on Windows a descriptor is locked for as long as a write waits
            os.dup2(self._stream.fileno(), 2)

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
            self._stream.write(lines)
            self._stream.flush()

    def _report_dropped(self) -> None:
        if count := self._dropped - self._reported:
            self._reported += count
            self._log.warning("stderr was not read, so it lacks %d lines. The log file has them.", count)

    def _log_strays(self, descriptor: int) -> None:
        with open(descriptor, encoding="utf-8", errors="replace") as strays:
            while line := strays.readline(_LONGEST_STRAY_LINE):
                self._log.warning("stderr %s", line.rstrip())
