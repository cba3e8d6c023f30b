"""One folder's live index, as queries use it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from indexer.analysis.model import CHUNK_KINDS, ChunkKind
from indexer.live.demand import Covered, Demand
from indexer.live.privacy import Privacy
from indexer.live.reconciler import Reconciler
from indexer.live.runtime import Runtime
from indexer.live.views import RoleViews
from indexer.live.writer import Health, Waiting, Writer
from indexer.sources.library.access import Access, ManifestSetting, Role
from indexer.sources.worktree.sandbox import inside, plain_path, shown
from indexer.sources.worktree.tree import Selection, Tree
from indexer.store.folder import IndexFolder
from indexer.store.location import index_path
from indexer.store.snapshot import Origin
from indexer.text.globs import Globs

__all__ = ["OF_A_PACKAGE", "IndexOptions", "Reads", "Waiting", "Workspace"]

Reads = Callable[[str], bool]
"""Whether a call reads the text of the file at a path, which starts with its root's prefix."""

OF_A_PACKAGE = Origin()
"""That of every package's files, which are in no workspace."""


@dataclass(frozen=True)
class IndexOptions:
    index_dir: Path
    notes_dir: Path  # where libraries are remembered
    selection: Selection
    manifest: ManifestSetting = None
    own_files: Sequence[Path] = ()  # never indexed, wherever they lie
    watch: bool = True  # off for a command that answers once
    lazy: bool = False  # files are parsed only when a call needs that, as they are without `watch`
    rebuild: bool = False
    roots_in: Path | None = None  # each repository below it is a root too


class Workspace:
    """Indexing starts in the background as soon as it is made."""

    def __init__(
        self,
        root: Path,
        options: IndexOptions,
        runtime: Runtime,
        drop_snapshots: Callable[["Workspace"], None],
        prefix: str = "",
        *,
        external: bool = False,
    ) -> None:
        self.root, self.prefix, self.external = root, prefix, external
        self.name = prefix[:-1] or shown(root.name)
        self.is_found = bool(options.roots_in and root.is_relative_to(options.roots_in)) and not external
        self.is_dropped = False
        self._watch = options.watch
        settings = (options.selection, str(options.manifest), external)
        self.folder = IndexFolder(index_path(options.index_dir, root, *settings), root)
        if options.rebuild:
            self.folder.discard()
        self._own_files = set(options.own_files)
        own = [self.folder.path, options.index_dir, options.notes_dir, *options.own_files]
        self._own_places = _places(own, root)
        self._excluded = Globs(options.selection.exclude) if options.selection.exclude else None
        tree = Tree(
            root,
            options.selection,
            [path for path in own if not root.is_relative_to(path)],
            ignore_rules=not external,
        )
        self.access = Access(root, options.manifest, options.notes_dir, options.index_dir / "libraries")
        self._disk = disk = Reconciler(root, options.selection, tree, self.access, self.folder)
        roles: tuple[Role, ...] = ("reader", "editor")
        privacy = Privacy(disk.catalog, self.access)
        self._writer = Writer(
            disk,
            {
                role: RoleViews(disk.catalog, self.access, privacy, role, Origin(prefix, external))
                for role in roles
            },
            runtime,
            CHUNK_KINDS if options.watch and not options.lazy else (),
            partial(runtime.watchers.start, root, self.folder.path) if options.watch else None,
            partial(drop_snapshots, self),
        )
        self.resting = self._writer.resting

    def views(
        self,
        role: Role,
        kinds: Sequence[ChunkKind],
        waiting: Waiting,
        reads: Reads | None = None,
        *,
        is_one_of_many: bool = False,
    ) -> Covered:
        """Of a file that changes all the time and that the call does not read, they may hold an old text."""
        demand = Demand(
            role, kinds, lambda path: reads is None or reads(self.prefix + shown(path)), is_one_of_many
        )
        return self._writer.views(demand, waiting)

    def attach(self, own_files: Iterable[Path], *, parse_ahead: bool, rebuild: bool) -> None:
        """Makes the index what a further client would have found if it had opened it itself."""
        if own := [path for path in own_files if path not in self._own_files]:
            hidden = [path for path in own if not self.root.is_relative_to(path)]
            self._disk.order(partial(self._disk.tree.add_own, hidden))
            self._own_files.update(own)
            self._own_places += _places(own, self.root)
        if not self.has_barrier:
            self._disk.order(lambda: [""])
        self.access.forget_if_told()
        if parse_ahead:
            self._writer.parse_ahead()
        if rebuild:
            self.folder.discard()

    @property
    def has_barrier(self) -> bool:
        """Whether a snapshot is known to hold every change that finished before it was asked for."""
        # During the first walk there is nothing to look at again.
        return not self._watch or not self._writer.begun or self._disk.watcher.barrier

    def recheck(self, paths: Iterable[str]) -> None:
        """Has these files looked at again, as a hint from the watcher would."""
        self._writer.call(lambda: self._disk.hinted.update(paths))

    def resolve(self, role: Role, given: str) -> str:
        """A user's path below the root. For a reader a hidden link leads nowhere, as if it were absent."""
        if role == "editor":
            return inside(self.root, given)
        whole = self.root / plain_path(given).replace("\\", "/")
        for step in filter(os.path.islink, [*reversed(whole.parents), whole]):
            link = Path(os.path.realpath(step.parent), step.name)
            if link.is_relative_to(self.root) and self._writer.call(
                partial(self.access.hides, self._below(link))
            ):
                unfollowed = Path(os.path.normpath(link / whole.relative_to(step)))
                if unfollowed.is_relative_to(link):
                    return self._below(unfollowed)
                return self.resolve(role, str(unfollowed))
        return inside(self.root, given)

    def _below(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def hides(self, role: Role, path: str) -> bool:
        """For a path that is not in the role's snapshot: whether the role must not learn if it exists."""
        if role == "editor":
            return False
        # During the first walk a reader is told of no path.
        return not self._writer.begun or self._writer.call(
            lambda: self.access.may_hide(path) or path in self._disk.catalog.places
        )

    def keeps_out(self, place: str) -> bool:
        """Whether what is at an absolute path is closed to readers, though no walk may have come there."""
        if f"{place}/".startswith(self._own_places) or self.access.hides_whole(place):
            return True
        if not (self._excluded and place.startswith(self.access.prefix)):
            return False
        path = place.removeprefix(self.access.prefix)
        folders = (path[:at] for at, letter in enumerate(path) if letter == "/")
        named = (self._excluded.naming(folder, True) for folder in folders)
        return any(named) or bool(self._excluded.naming(path, os.path.isdir(place)))

    @property
    def rules_version(self) -> tuple[int, int]:
        """It changes whenever an answer of `keeps_out` may."""
        return self.access.version, len(self._own_places)

    def why_not(self, path: str) -> str | None:
        """The rule that keeps a path out of the index, if there is one."""
        return self._writer.call(partial(self._disk.tree.why, path)) if self._writer.begun else None

    def admits(self, paths: Sequence[str]) -> list[bool]:
        """For each path, whether no rule would keep a file there out of the index."""
        if not (paths and self._writer.begun):
            return [False] * len(paths)
        return self._writer.call(lambda: [self._disk.tree.why(path) is None for path in paths])

    @property
    def building(self) -> bool:
        return self.health.building_since is not None

    @property
    def health(self) -> Health:
        return self._writer.health

    def problems(self, role: Role) -> list[str]:
        return self.health.problems[role]

    def library_problems(self) -> list[str]:
        has_any = self._writer.begun and self.access.libraries
        return self._writer.call(partial(self.access.problems, "editor")) if has_any else []

    @property
    def freshness(self) -> str:
        watcher = self._disk.watcher
        return "events" if watcher.reports and not watcher.problem else "polling" if self._watch else "scan"

    @property
    def has_lost_events(self) -> bool:
        return self._disk.rescans > 0

    def save(self) -> None:
        """Writes down what is only in memory."""
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()

    def drop(self) -> None:
        """It is served no more, while the engine goes on."""
        self.is_dropped = True
        self.close()

    def await_closed(self, until: float) -> None:
        """Then its files are unmapped and its lock is free."""
        self._writer.await_closed(until)


def _places(own: Iterable[Path], root: Path) -> tuple[str, ...]:
    """How the paths at and below our own files start. A log has rotations."""
    real = (Path(os.path.realpath(path)) for path in own if not root.is_relative_to(path))
    return tuple(path.as_posix() + end for path in real for end in ("/" if path.is_dir() else "/."))
