"""The folders in which git has a `kartoteka.json`, be it on disk or not."""

import contextlib
import mmap
import os
from pathlib import Path

from indexer.sources.library.rules import RULES
from indexer.sources.worktree.git import GitError, GitLayout, git_fields, run_git

_PATTERN = f":(glob)**/{RULES}"
_SPLIT = b"link\0\0"  # the index keeps its names in another file
_MOST_COMMITS = 700  # their names fit a command line on Windows


def tracked(layout: GitLayout) -> set[Path]:
    """In the index or in HEAD."""
    # Before the first commit there is no HEAD to list.
    for tree in (["--with-tree=HEAD"], []):
        with contextlib.suppress(GitError):
            return _folders(layout, git_fields(layout.top, "ls-files", *tree, "--", _PATTERN))
    return set()


def may_track(layout: GitLayout) -> bool:
    """False for most repositories, which spares their start-up a run of git."""
    try:
        with (
            open(os.path.join(layout.own, "index"), "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as index,
        ):
            # A name may share its start with the one before it. The cached top tree counts -1 files once a
            # change is staged, and only then can HEAD have a file that the index lacks.
            tree = index.rfind(b"TREE\0")
            is_staged = tree < 0 or index[tree + 9 : tree + 11] == b"-1"
            return is_staged or index.rfind(_SPLIT) >= 0 or index.find(RULES[4:].encode()) >= 0
    except (OSError, ValueError):
        return False


def incoming(layout: GitLayout) -> set[Path]:
    """Those that a checkout, a merge, a rebase or a clone may be about to write."""
    folders = tracked(layout)
    with contextlib.suppress(GitError):
        others = ("--ignore-missing", "--all", "FETCH_HEAD", "--not", "HEAD", "--")
        if commits := run_git(layout.top, "rev-list", f"-{_MOST_COMMITS}", *others).decode().split():
            # Nothing that the repository's settings name may be run.
            plain = ("--no-walk", "--no-show-signature", "--no-renames", "--root", "--format=", "--name-only")
            folders |= _folders(layout, git_fields(layout.top, "log", *plain, *commits, "--", _PATTERN))
    return folders


def _folders(layout: GitLayout, paths: list[str]) -> set[Path]:
    return {Path(layout.top, path).parent for path in paths if path.endswith(RULES)}
