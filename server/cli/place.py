"""Where a command is run: which project that means, and what relative paths start from."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import KartotekaError
from indexer.sources.worktree.git import layout_around
from indexer.sources.worktree.sandbox import resolve_root, shown
from indexer.sources.worktree.tree import Selection, Tree
from indexer.text.globs import escape, split_globs
from server.settings import Flags, Settings, Sources, load_settings


@dataclass(frozen=True)
class Place:
    settings: Settings
    folder: str = ""  # the current one, from the root; empty at the top and when a setting names the root

    def from_root(self, typed: str) -> str:
        """A path that the user typed, as a tool takes it."""
        if not self.folder or os.path.isabs(typed) or typed.startswith("file:"):
            return typed
        return posixpath.normpath(f"{self.folder}/{typed.replace(os.sep, '/')}")

    def from_here(self, path: str) -> str:
        """A path that a tool returned, as the user would type it."""
        return posixpath.relpath(f"/{path}", f"/{self.folder}") if self.folder else path

    def globs(self, typed: Sequence[str]) -> list[str]:
        """As in ripgrep, a glob with a slash inside it starts at the current folder."""
        return [self._anchored(glob) for text in typed for glob in split_globs(text)]

    def _anchored(self, glob: str) -> str:
        body = glob.removeprefix("!")
        if not self.folder or "/" not in body.rstrip("/") or body.startswith("**/"):
            return glob
        return f"{'!' * (body != glob)}/{escape(self.folder)}/{body.removeprefix('./').lstrip('/')}"


def find_place(flags: Flags) -> Place:
    """Unless a setting names the root, a subfolder of a git work tree stands for that tree."""
    if Sources(flags).roots() or os.environ.get("CLAUDE_PROJECT_DIR"):
        return Place(load_settings(flags))
    here = resolve_root(os.curdir, allow_broad=True)
    top = _work_tree(here) or here
    return Place(load_settings(flags, str(top)), shown("/".join(here.relative_to(top).parts)))


def _work_tree(here: Path) -> Path | None:
    """The work tree above, unless it is a home folder under git or its index would leave `here` out."""
    layout = layout_around(str(here))
    if layout is None or Path(layout.top) == here:
        return None
    try:
        top = resolve_root(layout.top, allow_broad=False)
    except KartotekaError:
        return None
    return None if Tree(top, Selection(), []).why(here.relative_to(top).as_posix() + "/") else top
