"""The memory of processes, as Linux tells it."""

import contextlib
import re
import threading
from pathlib import Path

import psutil

from benchmarks.wire import engines

MB = 1e6


def memory(processes, field):
    total = 0
    for process in processes:
        with contextlib.suppress(OSError, TypeError):
            total += int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
    return total * 1024


class PeakHeap(threading.Thread):
    """Samples the heap of a root's front, engine and workers, until the block ends."""

    def __init__(self, root):
        super().__init__()
        self._root = root

    def __enter__(self):
        self.bytes, self._done = 0, threading.Event()
        self.start()
        return self

    def run(self):
        while not self._done.wait(0.2):
            with contextlib.suppress(psutil.Error):
                resident = engines(self._root)
                below = [
                    each for one in (psutil.Process(), *resident) for each in one.children(recursive=True)
                ]
                self.bytes = max(self.bytes, memory(resident + below, "RssAnon"))

    def __exit__(self, *_):
        self._done.set()
        self.join()
