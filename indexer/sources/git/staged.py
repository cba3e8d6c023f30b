"""Git's index, which knows the id of a file that is untouched since git last saw it.

That spares reading most files, and covers those that a filter stores in another form.
"""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from indexer.sources.worktree.git import GitLayout, run_git
from indexer.sources.worktree.sandbox import folder_prefix
from kartoteka.stamps import stamp_of
from kartoteka.system import WINDOWS, file_status

_ENTRY = re.compile(
    r"(.) \d+ (\w+) 0\t([^\0]*)\0  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n[^\0]*?  size: (\d+)\t"
)
_SECOND = 10**9


class Entry(NamedTuple):
    id: str
    is_sparse: bool  # it is left out of the work tree on purpose
    size: int  # on disk, modulo 2**32
    changed_at: int
    modified_at: int


class Staged(NamedTuple):
    entries: dict[str, Entry]  # by absolute path
    written_at: int
    has_modes: bool  # whether the disk's executable bits count

    def id_of(self, path: str, status: os.stat_result) -> str | None:
        """None if the file may have changed. One as new as the index may have, within a tick of the clock."""
        entry = self.entries.get(path)
        if entry is None or entry.modified_at >= self.written_at or entry.size != status.st_size % 2**32:
            return None
        is_same = _is_at(entry.modified_at, status.st_mtime_ns) and (
            WINDOWS or _is_at(entry.changed_at, status.st_ctime_ns)
        )
        return entry.id if is_same else None


def _is_at(recorded: int, moment: int) -> bool:
    """Some builds of git keep whole seconds."""
    return recorded in (moment, moment - moment % _SECOND)


def staged_in(layout: GitLayout) -> Staged:
    try:
        status = file_status(os.path.join(layout.own, "index"))
    except OSError:
        return Staged({}, 0, False)
    return _read(layout, stamp_of(status), status.st_mtime_ns)


@lru_cache(maxsize=8)
def _read(layout: GitLayout, _stamp: int, written_at: int) -> Staged:
    listed = run_git(layout.top, "--work-tree=.", "ls-files", "-z", "-t", "--stage", "--debug")
    top, entries = folder_prefix(layout.top), {}
    for tag, name, path, c, c_ns, m, m_ns, size in _ENTRY.findall(os.fsdecode(listed)):
        times = int(c) * _SECOND + int(c_ns), int(m) * _SECOND + int(m_ns)
        entries[top + path] = Entry(name, tag == "S", int(size), *times)
    modes = run_git(layout.top, "config", "--bool", "core.filemode", may_deny=True)
    return Staged(entries, written_at, not WINDOWS and modes.strip() != b"false")
