"""Telling from `stat` alone whether a file has changed."""

import os
import time

from kartoteka.system import file_identity, read_regular_file

# Git refuses larger ignore files too.
MAX_CONTROL_FILE = 100 * 2**20

_SECOND = 10**9
# How long two edits can share one timestamp: FAT counts in 2 s, finer file systems in clock ticks.
_COARSE_TICK = 3 * _SECOND
_FINE_TICK = _SECOND // 10
# A file this old is past its tick even if a file server's clock is somewhat behind ours.
_SURELY_SETTLED = 60 * _SECOND


def stamp_of(st: os.stat_result) -> int:
    """A non-zero signed 64-bit digest of a file's size, times and inode, the same in every process."""
    return hash(file_identity(st)) or 1


class Watched:
    """One control file, polled by `stat`. Links are followed."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self._stamp = 0
        # An edit within the timestamp's tick can keep the stamp, so until then the content is compared.
        self._digest: int | None = None
        self._settles_at = 0
        self.changed()

    def changed(self) -> bool:
        """Whether the file appeared, vanished or changed since the last call."""
        try:
            # Most control files never exist, and this says so without the cost of an exception.
            if not self._stamp and not os.access(self.path, os.F_OK):
                return False
            st = os.stat(self.path)
        except (OSError, ValueError):
            existed = self._stamp != 0
            self._stamp, self._digest = 0, None
            return existed
        if stamp_of(st) != self._stamp:
            self._remember(st)
            return True
        return self._digest is not None and self._content_changed()

    def read(self) -> bytes | None:
        """The content, or None unless it is a readable regular file."""
        return read_regular_file(self.path, MAX_CONTROL_FILE)

    def _remember(self, st: os.stat_result) -> None:
        self._stamp = stamp_of(st)
        tick = _FINE_TICK if st.st_mtime_ns % _SECOND else _COARSE_TICK
        self._settles_at = time.monotonic_ns() + tick
        recent = time.time_ns() - max(st.st_mtime_ns, st.st_ctime_ns) < _SURELY_SETTLED
        self._digest = hash(self.read()) if recent else None

    def _content_changed(self) -> bool:
        # The clock is read first: only a read that begins after the tick has seen all of its edits.
        settled = time.monotonic_ns() > self._settles_at
        before, now = self._digest, hash(self.read())
        self._digest = None if settled else now
        return now != before
