"""What git knows of one work tree beyond its `.gitignore` files, kept current by polling."""

import os
import time
from collections.abc import Iterable

from indexer.sources.worktree.git import GitError, Layout, run_git
from indexer.sources.worktree.git_config import read_config, usual_config_files
from indexer.sources.worktree.ignore import Rules
from indexer.sources.worktree.pathset import PathSet
from kartoteka.stamps import Watched

# A failure may pass, as on a busy machine; but a git that hangs must not delay every query.
RETRY_SECONDS = 120.0


class ControlFiles:
    """The files that no watcher covers. Repositories share most of them, so each is polled once."""

    def __init__(self) -> None:
        self._watched: dict[str, Watched] = {}

    def watch(self, paths: Iterable[str]) -> None:
        self._watched.update({path: Watched(path) for path in paths if path not in self._watched})

    def read(self, path: str) -> bytes | None:
        # Watching starts before reading, so no edit falls between the two.
        self.watch([path])
        return self._watched[path].read()

    def changed(self) -> set[str]:
        return {path for path, watched in self._watched.items() if watched.changed()}

    def keep_only(self, paths: set[str]) -> None:
        self._watched = {path: watched for path, watched in self._watched.items() if path in paths}


class Repository:
    """A work tree, or with no layout a plain folder, which has only the user's global rules."""

    def __init__(self, top: str, layout: Layout | None, controls: ControlFiles) -> None:
        self.top = top
        self.layout = layout
        self.failure = ""
        self._controls = controls
        self._index = os.path.join(layout.own, "index") if layout else None
        self._tracked: PathSet | None = None
        self._retry_at = 0.0
        controls.watch(usual_config_files(layout))
        self._read_config()
        self._read_rules()

    @property
    def tracked(self) -> PathSet:
        """Paths from the top. Git is only asked once something is ignored."""
        if self._tracked is None:
            self._tracked = self._list_tracked()
        return self._tracked

    @property
    def control_files(self) -> set[str]:
        return {*self._config.sources, *self._excludes, *filter(None, [self._index])}

    def is_home_of(self, other: Layout) -> bool:
        """Whether `other` is a linked work tree that repeats the files of this one."""
        if not self.layout or not other.is_linked or (self._config.bare and not self.layout.is_linked):
            return False
        return os.path.realpath(other.common) == os.path.realpath(self.layout.common)

    def refresh_rules(self, changed: set[str]) -> bool:
        """Reads the settings again if their files are among `changed`. True if that made a difference."""
        if changed.isdisjoint(self._config.sources) and changed.isdisjoint(self._excludes):
            return False
        before = (self._config.ignore_case, self._config.bare, self._excludes)
        if not changed.isdisjoint(self._config.sources):
            self._read_config()
            self._retry_at = 0.0
        self._read_rules()
        if self._tracked and self._config.ignore_case != before[0]:
            self._tracked = PathSet(self._tracked.paths, self._config.ignore_case)
        return (self._config.ignore_case, self._config.bare, self._excludes) != before

    def refresh_tracked(self, changed: set[str]) -> PathSet | None:
        """Lists the tracked files again if need be, and then returns the earlier list."""
        before = self._tracked
        if before and (self._index in changed or (self.failure and time.monotonic() >= self._retry_at)):
            self._tracked = self._list_tracked()
            return before
        return None

    def _read_config(self) -> None:
        self._config = read_config(self.top, self.layout)
        self._controls.watch(self._config.sources)

    def _read_rules(self) -> None:
        paths = [self._config.excludes_file]
        if self.layout:
            paths.append(os.path.join(self.layout.common, "info", "exclude"))
        self._excludes = {path: self._controls.read(path) or b"" for path in paths}
        self.rules = Rules(self._config.ignore_case)
        for path, content in self._excludes.items():
            self.rules = self.rules.with_file(self._label(path), content)

    def _label(self, path: str) -> str:
        # Messages reach remote readers, who need not learn the server's folders.
        if path == self._config.excludes_file:
            return f"git's global ignore file ({os.path.basename(path)}, set by core.excludesFile)"
        return ".git/info/exclude"

    def _list_tracked(self) -> PathSet:
        self.failure = ""
        if self._index is None:
            return PathSet()
        self._controls.watch([self._index])
        if not os.path.exists(self._index):
            return PathSet()
        try:
            # The option overrides a core.worktree that points elsewhere.
            output = run_git(self.top, "--work-tree=.", "ls-files", "--cached", "-z")
        except GitError as error:
            self.failure, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
            return self._tracked or PathSet()
        return PathSet(output.decode("utf-8", "surrogateescape").split("\0")[:-1], self._config.ignore_case)
