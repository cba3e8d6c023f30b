"""The roots that one request is answered from. It can reach no other, so for it no other exists."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from indexer.analysis.model import ChunkKind
from indexer.api import Role
from indexer.api.sizes import some_of
from indexer.live.analysing import Analyst
from indexer.live.runtime import Runtime
from indexer.live.workspace import OF_A_PACKAGE, Reads, Waiting, Workspace
from indexer.sources.library.rules import RULES
from indexer.sources.worktree.sandbox import folder_prefix
from indexer.store.snapshot import File, SegmentView, Snapshot
from kartoteka.stamps import stamp_of
from kartoteka.system import file_status


class RootSet:
    def __init__(
        self,
        workspaces: Sequence[Workspace],
        outside_libraries: Sequence[Workspace],
        runtime: Runtime,
        *,
        closed: Sequence[Path] = (),
        are_found: bool = False,
    ) -> None:
        """Inside `closed`, only the set's own roots may be read. `are_found`: by --roots-in."""
        self.workspaces = self.folders = workspaces
        self._runtime, self._are_found = runtime, are_found
        self._closed = tuple(map(folder_prefix, closed))
        self.outside_libraries = [each for each in outside_libraries if not self.hides(each.root.as_posix())]
        self.all_workspaces = [*workspaces, *self.outside_libraries]
        self.snapshots: dict[Role, Snapshot] = {}
        self.used_at = 0.0

    @cached_property
    def members(self) -> frozenset[Workspace]:
        return frozenset(self.all_workspaces)

    @cached_property
    def identity(self) -> int:
        """Equal for the sets that hide the same places."""
        return hash((self._own, self._closed))

    @cached_property
    def _own(self) -> tuple[str, ...]:
        return tuple(folder_prefix(each.root) for each in self.workspaces)

    def hides(self, place: str) -> bool:
        """Whether an absolute path may be another root's."""
        return (place := f"{place}/").startswith(self._closed) and not place.startswith(self._own)

    def leads_astray(self, workspace: Workspace, *, or_up: bool = True) -> bool:
        """Whether a library of it, or a manifest, is a link to a hidden place, or lies above it in one."""
        libraries = workspace.access.libraries if self._closed else ()
        named = (path for each in libraries for path in (each.folder, each.manifest_path) if path)
        if not or_up:
            above = {path for each in workspace.root.parents for path in (each, each / RULES)}
            named = (path for path in named if path not in above or path.is_symlink())
        linked = (real for path in named if not (real := path.resolve()).is_relative_to(workspace.root))
        return any(self.hides(path.as_posix()) for path in linked)

    def snapshot(
        self, role: Role, kinds: Sequence[ChunkKind], waiting: Waiting, reads: Reads, *, of_all: bool = False
    ) -> tuple[Snapshot, str | None]:
        """The index now, with the given kinds of chunks, and a sentence on what it does not cover yet.

        Of several found roots, one that has been building for long is awaited only with `of_all`.
        """
        gaps: dict[Workspace, str] = {}
        may_skip = self._are_found and len(self.workspaces) > 1 and not of_all

        def gather(workspaces: Sequence[Workspace]) -> list[SegmentView]:
            views = []
            for workspace in workspaces:
                if (own := workspace.resting(role, kinds)) is None:
                    own, gap = workspace.views(role, kinds, waiting, reads, is_one_of_many=may_skip)
                    if gap and not workspace.is_dropped:
                        gaps[workspace] = gap
                views += own
            return views

        self._runtime.watchers.drain()
        views, library_views = gather(self.workspaces), gather(self.outside_libraries)
        # A snapshot owns its caches, so it is used again for as long as its views are the same objects.
        snapshot = self.snapshots.get(role)
        if snapshot is None or snapshot.views != views or snapshot.library_views != library_views:
            analyse = Analyst(self._runtime.workers).structures
            snapshot = self.snapshots[role] = Snapshot(views, library_views, analyse)
        gap = next(iter(gaps.values()), None)
        if gap and self._are_found:
            gap += f" That concerns {some_of([each.name for each in gaps])}."
        return snapshot, gap

    def recheck(self, files: Sequence[File]) -> bool:
        """Looks at an answer's files on disk, where a watcher may lag. True if any had changed."""
        origins, changed = {file.view.origin for file in files} - {OF_A_PACKAGE}, False
        for origin in origins:
            workspace = self._by_origin.get((origin.prefix, origin.external))
            if workspace and not workspace.has_barrier:
                own = (file for file in files if file.view.origin is origin)
                stamps = {view.files.paths[number]: view.files.stamps[number] for view, number in own}
                # The answer's own versions count: the writer may have applied a change since the snapshot.
                if stale := [path for path in stamps if _stamp(workspace.root / path) != stamps[path]]:
                    workspace.recheck(stale)
                    changed = True
        return changed

    @cached_property
    def _by_origin(self) -> dict[tuple[str, bool], Workspace]:
        return {(each.prefix, each.external): each for each in self.all_workspaces}


def _stamp(path: Path) -> int | None:
    try:
        return stamp_of(file_status(str(path), follow_symlinks=False))
    except OSError:
        return None
