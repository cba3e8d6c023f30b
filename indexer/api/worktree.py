"""The engine's view of git and of paths, for what a front does on its own: commands, and finding its root."""

from contextlib import suppress
from pathlib import Path

from indexer.api import KartotekaError
from indexer.sources.worktree.git import SAFE_ENVIRONMENT, GitError, layout_around, run_git
from indexer.sources.worktree.git_config import config_variables
from indexer.sources.worktree.sandbox import inside, resolve_root, shown
from indexer.sources.worktree.secrets import is_secret
from indexer.sources.worktree.tree import Selection, Tree

__all__ = [
    "SAFE_ENVIRONMENT",
    "config_variables",
    "inside",
    "is_secret",
    "is_tracked",
    "root_for",
    "shown",
    "top_of",
]


def top_of(folder: Path) -> Path:
    """The top of the git work tree that holds a folder; outside any, the folder itself."""
    layout = layout_around(str(folder))
    return Path(layout.top) if layout else folder


def root_for(folder: Path) -> Path:
    """The work tree's top, unless it is a home folder under git or its index would leave `folder` out."""
    with suppress(KartotekaError):
        top = resolve_root(str(top_of(folder)), allow_broad=False)
        if top != folder and not Tree(top, Selection(), []).why(folder.relative_to(top).as_posix() + "/"):
            return top
    return folder


def is_tracked(file: Path) -> bool:
    with suppress(GitError):
        if layout := layout_around(str(file.parent)):
            return bool(run_git(layout.top, "--literal-pathspecs", "ls-files", "--", str(file)))
    return False
