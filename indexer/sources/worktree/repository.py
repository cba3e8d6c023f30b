"""What git knows of one work tree beyond its `.gitignore` files, kept current by polling."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from indexer.sources.worktree.git import GitError, GitLayout, git_fields, run_git
from indexer.sources.worktree.git_config import read_config
from indexer.sources.worktree.ignore import IgnoreStack
from indexer.sources.worktree.pathset import PathSet
from kartoteka.stamps import Watched

# A failure may pass, as on a busy machine; but a git that hangs must not delay every query.
RETRY_SECONDS = 120.0


class ControlFiles(dict[str, Watched]):
    """The files that no watcher covers. Repositories share most of them, so each is polled once."""

    def watch(self, paths: Iterable[str]) -> None:
        self.update({path: Watched(path) for path in paths if path not in self})

    def changed(self) -> set[str]:
        return {path for path, watched in self.items() if watched.changed()}


class Repository:
    """A work tree, or with no layout a plain folder, which has only the user's global rules."""

    def __init__(self, top: str, layout: GitLayout | None, controls: ControlFiles) -> None:
        self.top, self.layout, self._controls = top, layout, controls
        self.failure = ""
        self.index = os.path.join(layout.own, "index") if layout else ""
        self._tracked: PathSet | None = None
        self._retry_at = 0.0
        self._read_settings()

    def tracks(self, path: str, is_folder: bool = False) -> bool:
        """Whether a path from the top is tracked, or a folder holds a file that is."""
        if self._tracked is None:  # Git is only asked once something is ignored.
            self._tracked = self._list_tracked()
        return self._tracked.holds(self.rules.dialect.key(path), is_folder)

    def absent_rules(self, folder: str) -> bytes | None:
        """A folder's `.gitignore` that a sparse checkout left out. Git still obeys it."""
        if name := self._absent.get(folder + ".gitignore"):
            with suppress(GitError):
                return _blob(self.top, name)
        return None

    def is_home_of(self, other: GitLayout) -> bool:
        """Whether `other` is a linked work tree that repeats the files of this one."""
        if not self.layout or not other.is_linked or (self._config.bare and not self.layout.is_linked):
            return False
        return os.path.realpath(other.common) == os.path.realpath(self.layout.common)

    def refresh_rules(self, changed: set[str]) -> bool:
        """Reads the settings again if their files are among `changed`. True if that made a difference."""
        before = self._config, self._excludes, self._absent
        if not changed.isdisjoint(self.control_files):
            self._read_settings()
            self._retry_at = 0.0
        if self._config != before[0]:
            self._tracked = None
        return (self._config, self._excludes, self._absent) != before

    def refresh_tracked(self, changed: set[str]) -> set[str]:
        """The paths from the top that have become tracked or untracked."""
        before = self._tracked
        if before and (self.index in changed or (self.failure and time.monotonic() >= self._retry_at)):
            self._tracked = self._list_tracked()
            return {os.fsdecode(key.encode("latin-1")) for key in before.differences(self._tracked)}
        return set()

    def _read_settings(self) -> None:
        config, sources = read_config(self.top, self.layout)
        # Messages reach remote readers, who need not learn the server's folders.
        name = os.path.basename(config.excludes_file)
        labels = {config.excludes_file: f"git's global ignore file ({name}, set by core.excludesFile)"}
        if self.layout:
            labels[os.path.join(self.layout.common, "info", "exclude")] = ".git/info/exclude"
        self.control_files = {*sources, *labels, *[self.index] * config.sparse}
        # Watching starts before reading, so that no edit falls between the two.
        self._controls.watch(self.control_files)
        self._config, self._absent = config, self._list_absent() if config.sparse else {}
        self._excludes = {label: self._controls[path].read() or b"" for path, label in labels.items()}
        self.rules = IgnoreStack(config.dialect)
        for label, content in self._excludes.items():
            self.rules = self.rules.with_file(label, content)

    def _list_tracked(self) -> PathSet:
        self._controls.watch([self.index])
        paths = self._ls_files("--cached")
        if self.failure:
            return self._tracked or PathSet()
        return PathSet(map(self.rules.dialect.key, paths))

    def _list_absent(self) -> dict[str, str]:
        """The hash of each `.gitignore` that is marked as not checked out."""
        rows = (row.partition("\t") for row in self._ls_files("-t", "--stage", ":(glob)**/.gitignore"))
        return {path: fields.split()[2] for fields, _, path in rows if fields.startswith("S 100")}

    def _ls_files(self, *arguments: str) -> list[str]:
        self.failure = ""
        try:
            return git_fields(self.top, "ls-files", *arguments) if os.path.exists(self.index) else []
        except GitError as error:
            self.failure, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
            return []


@lru_cache(maxsize=1024)
def _blob(top: str, name: str) -> bytes:
    return run_git(top, "cat-file", "blob", name)
