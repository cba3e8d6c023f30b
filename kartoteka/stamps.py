"""Telling from `stat` alone whether a file has changed."""

import os
import time

from kartoteka.system import WINDOWS, file_identity, file_status, read_regular_file

# Git refuses larger ignore files too.
MAX_CONTROL_FILE = 100 * 2**20

# How long two edits can share one timestamp: FAT counts in 2 s, finer file systems in clock ticks.
_COARSE_TICK_NS, _FINE_TICK_NS = 2 * 10**9, 30 * 10**6
# Only the change time is not set back by copying, and FAT keeps none. So on Windows small files are compared.
_ALWAYS_COMPARED_BYTES = 2**18


def stamp_of(st: os.stat_result) -> int:
    """A non-zero signed 64-bit digest of a file's size, times and inode, the same in every process."""
    return hash(file_identity(st)) or 1


def has_settled(st: os.stat_result, seen_at_ns: int = 0) -> bool:
    """Whether an edit from now on must change the stamp. Ask before reading the file.

    Counting also from when the stamp was first seen allows for a file server whose clock is behind ours.
    """
    # Windows brings the times in a folder's listing up to date late.
    tick = _FINE_TICK_NS if st.st_mtime_ns % 10**7 and not WINDOWS else _COARSE_TICK_NS
    now = time.time_ns()
    return min(abs(now - st.st_mtime_ns), abs(now - st.st_ctime_ns), abs(now - seen_at_ns)) > tick


class Watched:
    """One control file, polled by `stat`, and by content until it has settled. Links are followed."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self._stamp = self._digest = self._seen_at = 0
        self._settled = False
        self.changed()

    def changed(self) -> bool:
        """Whether the file appeared, vanished or changed since the last call."""
        before = self._stamp, self._digest
        try:
            # Most control files never exist, and this says so without the cost of an exception.
            if not self._stamp and not os.access(self.path, os.F_OK):
                return False
            st = file_status(self.path)
        except (OSError, ValueError):
            self._stamp = 0
            return before[0] != 0
        if (stamp := stamp_of(st)) != self._stamp:
            self._stamp, self._seen_at, self._settled = stamp, time.time_ns(), False
        if not self._settled or (WINDOWS and st.st_size <= _ALWAYS_COMPARED_BYTES):
            self._settled, self._digest = has_settled(st, self._seen_at), hash(self.read())
        return (stamp, self._digest) != before

    def read(self) -> bytes | None:
        """The content, or None unless it is a readable regular file."""
        if (content := self._content()) is None and self._stamp:
            # A folder above may have been moved away for a moment, which leaves the stamp as it was.
            if os.access(self.path, os.F_OK):
                return self._content()
            self._stamp = -1
        return content

    def _content(self) -> bytes | None:
        return read_regular_file(self.path, MAX_CONTROL_FILE)
