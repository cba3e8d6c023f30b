"""Whether a folder is being filled, so that its files may be there before their manifest."""

import contextlib
import itertools
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from indexer.text.formats import is_document

# Git keeps the first for as long as it writes files, and the others from a series' first commit to its last.
GIT_LOCK = "index.lock"
GIT_MARKERS = (GIT_LOCK, "rebase-merge/onto", "rebase-apply/last", "sequencer/head")
_GIT_REMEDY = "Finish or abort that command; a lock that a crashed git left can be deleted."

FILLING = "it is being filled."
QUIET_SECONDS = 1.0
_LONGEST_FILLING_SECONDS = 60.0
_MOST_PATHS = 10_000


class Filling:
    """A copy or an unzip leaves no marker, so a folder with new pages counts as one until it is quiet."""

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._ends_by = 0.0

    def goes_on(self, folder: Path, names: set[str]) -> bool:
        """`names` are those in the folder now."""
        now = time.time()
        new = any(not self._names or is_document(name) for name in names - self._names)
        self._names = names
        if new and not self._ends_by and changed_since([folder], now - _LONGEST_FILLING_SECONDS):
            self._ends_by = now + _LONGEST_FILLING_SECONDS
        # The manifest may come beside the folder, after its other neighbours.
        paths = itertools.chain([str(folder.parent)], itertools.islice(_paths_in(folder), _MOST_PATHS))
        if self._ends_by and not changed_since(paths, now - QUIET_SECONDS):
            self._ends_by = 0.0
        return now < self._ends_by


def git_markers(git_folders: Iterable[str]) -> dict[Path, float]:
    """Those that are there, and when each was made."""
    made = {}
    for folder, name in itertools.product(git_folders, GIT_MARKERS):
        with contextlib.suppress(OSError):
            made[Path(folder, name)] = os.stat(os.path.join(folder, name)).st_mtime
    return made


def git_hold(marker: Path) -> str:
    return f"git is changing it ({marker} exists). {_GIT_REMEDY}"


def may_have_changed_since(folder: Path, moment: float) -> bool:
    paths = _paths_in(folder)
    return changed_since(itertools.islice(paths, _MOST_PATHS), moment) or any(paths)


def changed_since(paths: Iterable[str | Path], moment: float) -> bool:
    # An archive can give its files any time of modification, one in the future too.
    latest = time.time() + QUIET_SECONDS
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.lstat(path)
            if moment <= status.st_ctime <= latest or moment <= status.st_mtime <= latest:
                return True
    return False


def _paths_in(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        yield parent
        yield from (os.path.join(parent, name) for name in names)
