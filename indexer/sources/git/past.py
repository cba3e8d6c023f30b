"""The files of a base commit, with those of its submodules. Paths here are absolute, with "/"."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from indexer.deadline import Deadline
from indexer.sources.worktree.git import GitError, GitLayout, git_fields, layout_at, run_git
from indexer.sources.worktree.sandbox import folder_prefix

EXECUTABLE, LINK, _SUBMODULE = "100755", "120000", "160000"

_KEPT_TREES = 16
_BATCH_BYTES = 32 * 2**20


class Blob(NamedTuple):
    id: str
    mode: str
    layout: GitLayout


class _Tree(NamedTuple):
    blobs: dict[str, Blob]
    submodules: dict[str, str]  # the commit of each


def folders_above(path: str) -> Iterator[str]:
    """Each with its final slash, the outermost first."""
    end = 0
    while end := path.find("/", end) + 1:
        yield path[:end]


@lru_cache(_KEPT_TREES)
def _tree(layout: GitLayout, commit: str | None) -> _Tree:
    tree, top = _Tree({}, {}), folder_prefix(layout.top)
    for row in git_fields(layout.top, "ls-tree", "-r", "--full-tree", commit) if commit else ():
        fields, _, path = row.partition("\t")
        mode, _, name = fields.split(" ")
        # Git checks out no such path, but a tree can be made to hold one.
        if "/../" in f"/{path}/".replace(os.sep, "/"):
            continue
        if mode == _SUBMODULE:
            tree.submodules[top + path] = name
        else:
            tree.blobs[top + path] = Blob(name, mode, layout)
    return tree


def past_of(layout: GitLayout, commit: str | None, root: Path) -> "Past":
    """A submodule counts if it is checked out below the root and has the commit that the base names."""
    commits = [(layout, commit)]
    for outer in commits:
        for folder, own in _tree(*outer).submodules.items():
            is_inside = Path(folder).is_relative_to(root) and Path(os.path.realpath(folder)) == Path(folder)
            if inner := is_inside and layout_at(folder):
                with suppress(GitError):
                    _tree(inner, own)
                    commits.append((inner, own))
    return _past(tuple(commits))


class Past:
    def __init__(self, commits: tuple[tuple[GitLayout, str | None], ...]) -> None:
        self._commits = {folder_prefix(layout.top): commit for layout, commit in commits}
        self.blobs = {path: blob for each in commits for path, blob in _tree(*each).blobs.items()}
        self.links = {path for path, blob in self.blobs.items() if blob.mode == LINK}
        self._earlier: dict[str, bool] = {}

    def has_repository(self, prefix: str) -> bool:
        return prefix in self._commits

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        names = defaultdict(set)
        for path in self.blobs:
            while path:
                path, _, name = path.rpartition("/")
                is_known = path + "/" in names
                names[path + "/"].add(name)
                path = "" if is_known else path
        return dict(names)

    def names_in(self, prefix: str) -> set[str]:
        """Of a folder's files and folders."""
        return self._names.get(prefix, set())

    def read(self, path: str, limit: int) -> bytes | None:
        """A small file that holds rules. None if it is absent or cannot be read; of a link, its target."""
        with suppress(LookupError):
            return _small(self.blobs[path], limit)
        return None

    def had_earlier(self, path: str) -> bool:
        """Whether any commit up to the base has the path."""
        if path not in self._earlier:
            top = max(filter(path.startswith, self._commits), key=len, default="")
            commit, only = self._commits.get(top), f":(literal){path.removeprefix(top)}"
            found = commit and run_git(top, "rev-list", "-1", "--full-history", commit, "--", only)
            self._earlier[path] = bool(found)
        return self._earlier[path]


_past = lru_cache(_KEPT_TREES)(Past)


@lru_cache(maxsize=256)
def _small(blob: Blob, limit: int) -> bytes:
    """It raises for a missing one, so that this is not remembered: a partial clone may yet fetch it."""
    for _, content in contents([blob], limit):
        if content is not None:
            return content
    raise LookupError


def contents(blobs: Iterable[Blob], limit: int) -> Iterator[tuple[Blob, bytes | None]]:
    """Each once, with None if it is over the limit. Those that the repository lacks are left out."""
    by_layout: dict[GitLayout, list[Blob]] = defaultdict(list)
    for blob in dict.fromkeys(blobs):
        by_layout[blob.layout].append(blob)
    for layout, own in by_layout.items():
        batch: list[tuple[Blob, int]] = []
        total = 0
        for blob, size in _sizes(layout, own):
            if size > limit:
                yield blob, None
                continue
            batch.append((blob, size))
            if (total := total + size) > _BATCH_BYTES:
                yield from _read(layout, batch)
                batch, total = [], 0
        yield from _read(layout, batch) if batch else ()


def _ask(layout: GitLayout, option: str, blobs: Iterable[Blob]) -> bytes:
    Deadline.current().check()
    asked = "".join(f"{blob.id}\n" for blob in blobs).encode()
    return run_git(layout.top, "cat-file", "--buffer", option, given=asked)


def _sizes(layout: GitLayout, blobs: list[Blob]) -> list[tuple[Blob, int]]:
    try:
        lines = _ask(layout, "--batch-check=%(objectsize)", blobs).splitlines()
    except GitError:
        # In a partial clone git gives up at the first one that it may not fetch.
        held = run_git(layout.top, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
        wanted = {blob.id for blob in blobs}.intersection(held.decode().split())
        blobs = [blob for blob in blobs if blob.id in wanted]
        lines = _ask(layout, "--batch-check=%(objectsize)", blobs).splitlines()
    return [(blob, int(line)) for blob, line in zip(blobs, lines, strict=True) if line.isdigit()]


def _read(layout: GitLayout, batch: list[tuple[Blob, int]]) -> Iterator[tuple[Blob, bytes]]:
    output, start = _ask(layout, "--batch", (blob for blob, _ in batch)), 0
    for blob, size in batch:
        start = output.index(b"\n", start) + 1
        yield blob, output[start : start + size]
        start += size + 1
