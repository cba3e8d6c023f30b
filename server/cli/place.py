"""Where a command is run: which project that means, and what relative paths start from."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

from indexer.api.settings import check_globs, resolve_root
from indexer.api.worktree import root_for, shown
from server.console import console
from server.settings import Flags, Settings, Sources, load_settings


@dataclass(frozen=True)
class Whereabouts:
    settings: Settings
    folder: str = ""  # the current one, from the root; empty at the top and when a setting names the root

    def from_root(self, typed: str) -> str:
        """A path that the user typed, as a tool takes it."""
        if os.path.isabs(typed) or typed.startswith("file:"):
            return typed
        path = shown(typed)
        return posixpath.normpath(f"{self.folder}/{path.replace(os.sep, '/')}") if self.folder else path

    def from_here(self, path: str) -> str:
        """A path that a tool returned, as the user would type it."""
        if not self.folder or path.startswith(f"{self.folder}/"):
            return path.removeprefix(f"{self.folder}/")
        return posixpath.relpath(f"/{path}", f"/{self.folder}")

    def globs(self, typed: Sequence[str]) -> list[str]:
        return list(check_globs(map(shown, typed), self.folder))


def find_place(flags: Flags) -> Whereabouts:
    """Unless a setting names the root, a subfolder of a git work tree stands for that tree."""
    if Sources(flags).names_a_place or console().environment.get("CLAUDE_PROJECT_DIR"):
        return Whereabouts(load_settings(flags))
    here = resolve_root(str(console().folder), allow_broad=True)
    top = root_for(here)
    return Whereabouts(load_settings(flags, str(top)), shown("/".join(here.relative_to(top).parts)))
