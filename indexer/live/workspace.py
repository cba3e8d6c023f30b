"""One folder's live index, as queries use it."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from indexer.analysis.model import CHUNK_KINDS, ChunkKind
from indexer.live.analysing import is_quick
from indexer.live.keeper import MOST_RAW_SEGMENTS, SWEEP_SECONDS, Keeper
from indexer.live.mirror import POLL_SECONDS, SWEPT_WITHOUT_EVENTS, Mirror
from indexer.live.views import View
from indexer.live.watcher import Watcher, start_watcher
from indexer.live.workers import Workers
from indexer.sources.library.access import Access, ManifestSetting, Role
from indexer.sources.worktree.sandbox import inside, plain_path
from indexer.sources.worktree.tree import Selection, Tree
from indexer.store.folder import IndexFolder
from indexer.store.location import index_path
from indexer.store.snapshot import SegmentView
from kartoteka.stamps import stamp_of

_ARREARS_BYTES = 4 * 1024 * 1024
_WAIT_STEP_SECONDS = 0.2
_HOLD_STEP_SECONDS = 0.05

Waiting = Callable[[str, float], bool]
"""Told what is awaited and the share of it that is done; returns whether to go on waiting."""

Reads = Callable[[str], bool]
"""Whether a call reads the text of the file at a path, which starts with its root's prefix."""


@dataclass(frozen=True)
class IndexOptions:
    index_dir: Path
    notes_dir: Path  # where libraries are remembered
    selection: Selection
    manifest: ManifestSetting = None
    own_files: Sequence[Path] = ()  # never indexed, wherever they lie
    watch: bool = True  # off for a command that answers once
    rebuild: bool = False


class Workspace:
    def __init__(
        self, root: Path, options: IndexOptions, workers: Workers, prefix: str = "", *, external: bool = False
    ) -> None:
        self.root, self.prefix, self.external = root, prefix, external
        self._watch = options.watch
        settings = (options.selection, str(options.manifest), external)
        self.folder = IndexFolder(index_path(options.index_dir, root, *settings), root)
        own = [self.folder.path, options.index_dir, options.notes_dir, *options.own_files]
        tree = Tree(
            root,
            options.selection,
            [path for path in own if not root.is_relative_to(path)],
            ignore_rules=not external,
        )
        self.access = Access(root, options.manifest, options.notes_dir, options.index_dir / "libraries")
        self._mirror = mirror = Mirror(root, options.selection, tree, self.access, self.folder)
        roles: tuple[Role, ...] = ("reader", "editor")
        self._views = {role: View(mirror.catalog, self.access, role, prefix, external) for role in roles}
        self._keeper = Keeper(mirror, workers, frozenset(CHUNK_KINDS if options.watch else ()))
        self.analyst = self._keeper.analyst
        self._keeper.start(self._start_watcher, rebuild=options.rebuild)

    def _start_watcher(self) -> Watcher:
        return start_watcher(self.root, self.folder.path, self._keeper.wake) if self._watch else Watcher()

    def views(
        self, role: Role, kinds: Sequence[ChunkKind], waiting: Waiting, reads: Reads | None = None
    ) -> tuple[list[SegmentView], str | None]:
        """The role's views with every finished change applied, and what they do not cover yet."""
        if not self._wait_for_text(waiting):
            return self._current(role), "The index is still being built, so some files are not covered yet."
        while (
            (gap := self._library_gap(role))
            and self.access.undecided_for()
            and waiting("Waiting for corpus/", 0)
        ):
            time.sleep(_HOLD_STEP_SECONDS)
            self._wait_for_text(waiting)
        for kind in kinds:
            self._keeper.kinds |= {kind}
            what = "documents" if kind == "docs" else "symbols"
            if not self._wait(partial(self._has_large_chunks, kind), f"Indexing {what}", waiting):
                gap = f"The {what} are still being indexed, so some files are not covered yet."
        views = self._current(role)
        lacking = [
            (view.segment, kind) for kind in kinds for view in views if kind not in view.segment.chunks
        ]
        for segment, kind in lacking:
            if is_quick(segment, kind):
                self._keeper.parse_now(segment, kind)
        if gap or all(kind in segment.chunks for segment, kind in lacking):
            return views, gap
        return self.views(role, kinds, waiting)  # a merge has just made a large segment out of small ones

    def _library_gap(self, role: Role) -> str | None:
        with self._mirror.lock:
            return self.access.gap(role)

    def _has_large_chunks(self, kind: ChunkKind) -> bool:
        return all(is_quick(segment, kind) for segment in self._keeper.lacking(kind))

    def _current(self, role: Role) -> list[SegmentView]:
        if not self._mirror.rounds:  # the first walk holds the lock
            return []
        with self._mirror.lock:
            return self._views[role].views()

    def _wait_for_text(self, waiting: Waiting) -> bool:
        mirror, keeper = self._mirror, self._keeper
        begun = keeper.built_round > 0 or self._wait(
            lambda: keeper.built_round > 0, "Indexing files", waiting
        )
        if not mirror.rounds:
            return False
        with mirror.lock:
            mirror.catch_up(sweep=self._watch and begun and mirror.needs_sweep())
            due = mirror.rounds if mirror.pending else 0
            keeper.queried_at = time.monotonic()
            if mirror.unsaved and keeper.raw_segments() > MOST_RAW_SEGMENTS:
                keeper.hurry()
            elif mirror.unsaved or keeper.queried_at - mirror.swept_at > SWEEP_SECONDS:
                keeper.wake()
        return not due or self._wait(lambda: keeper.built_round >= due, "Indexing files", waiting)

    def _wait(self, done: Callable[[], bool], what: str, waiting: Waiting) -> bool:
        keeper = self._keeper
        while not done():
            keeper.hurry()
            if keeper.closed or keeper.failure or not waiting(what, keeper.share_done):
                return False
            with keeper.news:
                keeper.news.wait_for(done, _WAIT_STEP_SECONDS)
        return True

    @property
    def has_barrier(self) -> bool:
        """Whether a snapshot is known to hold every change that finished before it was asked for."""
        # During the first walk there is nothing to look at again, and the walk holds the lock.
        return not self._watch or not self._mirror.rounds or self._mirror.watcher.barrier

    def recheck(self, paths: Iterable[str]) -> bool:
        """Looks at these files on disk. True if any had changed."""
        mirror = self._mirror
        with mirror.lock:
            version = mirror.catalog.version
            stale = [path for path in paths if self._stamp_on_disk(path) != mirror.catalog.stamp(path)]
            if stale:
                mirror.catch_up(also=stale)
            return mirror.catalog.version != version

    def _stamp_on_disk(self, path: str) -> int | None:
        try:
            return stamp_of(os.lstat(f"{self.root}/{path}"))
        except (OSError, ValueError):
            return None

    def resolve(self, role: Role, given: str) -> str:
        """A user's path below the root. For a reader a hidden link leads nowhere, as if it were absent."""
        if role == "editor" or not self.access.libraries:
            return inside(self.root, given)
        whole = self.root / plain_path(given).replace("\\", "/")
        for step in filter(os.path.islink, [*reversed(whole.parents), whole]):
            link = Path(os.path.realpath(step.parent), step.name)
            with self._mirror.lock:
                if not (link.is_relative_to(self.root) and self.access.hides(self._below(link))):
                    continue
            unfollowed = Path(os.path.normpath(link / whole.relative_to(step)))
            return (
                self._below(unfollowed)
                if unfollowed.is_relative_to(link)
                else self.resolve(role, str(unfollowed))
            )
        return inside(self.root, given)

    def _below(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def hides(self, role: Role, path: str) -> bool:
        """For a path that is not in the role's snapshot: whether the role must not learn if it exists."""
        if role == "editor":
            return False
        with self._mirror.lock:
            return self.access.hides(path) or path in self._mirror.catalog.places

    def why_not(self, path: str) -> str | None:
        """The rule that keeps a path out of the index, if there is one."""
        with self._mirror.lock:
            return self._mirror.tree.why(path)

    @property
    def building(self) -> bool:
        """Chunks of a few edited files are made on demand, so only larger arrears count."""
        keeper = self._keeper
        text_done = keeper.built_round and not self._mirror.pending
        if not (text_done and all(map(self._has_large_chunks, keeper.kinds))):
            return True
        lacking = [
            segment for kind in keeper.kinds for segment in keeper.lacking(kind) if segment.files.grams
        ]
        return sum(segment.files.offsets[-1] for segment in lacking) > _ARREARS_BYTES

    def problems(self, role: Role) -> list[str]:
        mirror = self._mirror
        polled = mirror.watcher.problem
        if polled and len(mirror.catalog.places) > SWEPT_WITHOUT_EVENTS:
            polled += f" A change may take {POLL_SECONDS:g} s to show."
        gone = (
            None
            if mirror.root_exists
            else f"The folder {self.root.name} is gone. It is served again when it is back."
        )
        problems = [gone, polled, self._keeper.failure, self._keeper.sharing.problem]
        problems += [problem.message for problem in mirror.tree.problems]
        return [self.prefix + problem for problem in [*filter(None, problems), *self.access.problems(role)]]

    @property
    def freshness(self) -> str:
        mirror = self._mirror
        method = (
            "events"
            if mirror.watcher.reports and not mirror.watcher.problem
            else "polling"
            if self._watch
            else "scan"
        )
        return f"{method}; rescanned after lost events" if mirror.rescans else method

    def save(self) -> None:
        """Writes down what is only in memory."""
        self._keeper.finish(with_chunks=not self._watch)

    def close(self) -> None:
        self._keeper.close()
        self._mirror.watcher.close()
