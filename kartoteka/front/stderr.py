"""The relay's stderr. A client may never read it, and that must hold up nothing."""

import os
import queue
import sys
import threading

_MOST_WAITING_BATCHES = 200
_LAST_LINES_SECONDS = 0.5


class Stderr:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._dropped = 0
        self._thread = threading.Thread(target=self._write_waiting, daemon=True)
        self._thread.start()

    def write(self, lines: bytes) -> None:
        if self._waiting.qsize() < _MOST_WAITING_BATCHES:
            self._report_dropped()
            self._waiting.put(lines)
        else:
            self._dropped += lines.count(b"\n")

    def close(self) -> None:
        self._report_dropped()
        self._waiting.put(b"")
        self._thread.join(_LAST_LINES_SECONDS)

    def _report_dropped(self) -> None:
        if dropped := self._dropped:
            self._dropped = 0
            notice = f"kartoteka: stderr was not read, so it lacks {dropped} lines. The log file has them.\n"
            self._waiting.put(notice.encode())

    def _write_waiting(self) -> None:
        # If the process began without a stderr, descriptor 2 is by now something else.
        try:
            while sys.stderr and (lines := self._waiting.get()):
                while lines:
                    lines = lines[os.write(2, lines) :]
        except OSError:
            pass
