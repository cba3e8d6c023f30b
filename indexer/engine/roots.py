"""The served roots and their libraries, and the snapshots gathered from them."""

import gc
import threading
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.analysis.model import ChunkKind
from indexer.errors import KartotekaError
from indexer.live.analysing import Analyst
from indexer.live.linking import LinkReader
from indexer.live.workers import Workers
from indexer.live.workspace import OF_A_PACKAGE, IndexOptions, Reads, Waiting, Workspace
from indexer.sources.library.access import Role
from indexer.sources.worktree.sandbox import shown
from indexer.sources.worktree.tree import Selection
from indexer.store.snapshot import File, SegmentView, Snapshot
from kartoteka.stamps import stamp_of
from kartoteka.system import file_status

if TYPE_CHECKING:
    from indexer.engine.embedder import Embedder
    from indexer.engine.packages import Packages


class Roots:
    def __init__(self, roots: Sequence[Path], options: IndexOptions) -> None:
        _check_roots(roots)
        self.options = options
        self._workers = Workers()
        self.link_reader = LinkReader(self._workers)
        self.workspaces: list[Workspace] = []
        self.outside_libraries: list[Workspace] = []
        self._snapshots: dict[Role, Snapshot] = {}
        self._attaching, self._making = threading.Lock(), threading.Lock()
        self._embedders: dict[str, Embedder] = {}
        self._packages: Packages | None = None
        self._is_closed = False
        try:
            for root in roots:
                self._open(root, f"{shown(root.name)}/" if len(roots) > 1 else "", roots)
        except BaseException:
            self.close()
            raise

    def _open(self, root: Path, prefix: str, roots: Sequence[Path]) -> None:
        options = self.options
        # A manifest given by name belongs to the root that holds it, else to the first.
        if isinstance(manifest := options.manifest, Path):
            owner = next((other for other in roots if manifest.is_relative_to(other)), roots[0])
            options = options if root == owner else replace(options, manifest=None)
        workspace = Workspace(root, options, self._workers, self._saved, prefix)
        self.workspaces.append(workspace)
        self._open_library(workspace)

    def _open_library(self, workspace: Workspace) -> None:
        """The one that is served with a root and lies outside it."""
        prefix, options = workspace.prefix, self.options
        if any(each.prefix == prefix for each in self.outside_libraries):
            return
        if (folder := workspace.access.outside_folder()) and workspace.access.served:
            selection = Selection(
                max_file_size=options.selection.max_file_size, encoding=options.selection.encoding
            )
            options = replace(options, selection=selection, manifest=workspace.access.served.manifest_path)
            self.outside_libraries.append(
                Workspace(folder, options, self._workers, self._saved, prefix, external=True)
            )

    def attach(self, own_files: Sequence[Path], *, parse_ahead: bool, rebuild: bool) -> None:
        with self._attaching:
            for workspace in self.workspaces:
                self._open_library(workspace)
            for workspace in self.all_workspaces:
                workspace.attach(own_files, parse_ahead=parse_ahead, rebuild=rebuild)

    def embedder(self, model: str) -> "Embedder":
        from indexer.engine.embedder import Embedder

        def snapshot_of(role: Role) -> Snapshot:
            return self.snapshot(role, ["docs"], lambda *_: True, lambda _: False)[0]

        with self._making:
            if self._is_closed:
                raise KartotekaError("unavailable", "The server is stopping.")
            if (old := self._embedders.get(model)) is None or old.is_outdated():
                self._embedders[model] = Embedder(Path(model), self.options.index_dir, snapshot_of)
                if old:
                    old.close()
            return self._embedders[model]

    def embed_ahead(self, model: str, role: Role) -> None:
        def start() -> None:
            with suppress(KartotekaError):  # a call meets the same fault, and tells it
                self.embedder(model).follow(role)

        threading.Thread(target=start, daemon=True).start()

    def packages(self) -> "Packages":
        """Made for the first call that needs it, so that no other pays."""
        from indexer.engine.packages import Packages

        with self._making:
            if self._is_closed:
                raise KartotekaError("unavailable", "The server is stopping.")
            self._packages = self._packages or Packages(self, self.workspaces, self.options, self._workers)
            return self._packages

    def _saved(self) -> None:
        self._snapshots.clear()
        for embedder in list(self._embedders.values()):
            embedder.wake()

    @property
    def folders(self) -> list[Workspace]:
        return self.workspaces

    @property
    def all_workspaces(self) -> list[Workspace]:
        return [*self.workspaces, *self.outside_libraries]

    def snapshot(
        self, role: Role, kinds: Sequence[ChunkKind], waiting: Waiting, reads: Reads
    ) -> tuple[Snapshot, str | None]:
        """The index now, with the given kinds of chunks, and a sentence on what it does not cover yet."""
        gaps = []

        def gather(workspaces: list[Workspace]) -> list[SegmentView]:
            views = []
            for workspace in workspaces:
                own, gap = workspace.views(role, kinds, waiting, reads)
                views += own
                gaps.append(gap)
            return views

        views = gather(self.workspaces)
        library_views = gather(self.outside_libraries)
        # A snapshot owns its caches, so it is used again for as long as its views are the same objects.
        snapshot = self._snapshots.get(role)
        if snapshot is None or snapshot.views != views or snapshot.library_views != library_views:
            snapshot = self._snapshots[role] = Snapshot(
                views, library_views, Analyst(self._workers).structures
            )
        return snapshot, next(filter(None, gaps), None)

    def recheck(self, files: Sequence[File]) -> bool:
        """Looks at an answer's files on disk, where a watcher may lag. True if any had changed."""
        changed = False
        for workspace in (each for each in self.all_workspaces if not each.has_barrier):
            own = (file for file in files if file.view.origin is not OF_A_PACKAGE and _in(workspace, file))
            stamps = {view.files.paths[number]: view.files.stamps[number] for view, number in own}
            # The answer's own versions count: the writer may have applied a change since the snapshot.
            if stale := [path for path, stamp in stamps.items() if _stamp(workspace.root / path) != stamp]:
                workspace.recheck(stale)
                changed = True
        return changed

    def save(self) -> None:
        for workspace in self.all_workspaces:
            workspace.save()

    def close(self) -> None:
        with self._making:
            self._is_closed = True
        for embedder in self._embedders.values():
            embedder.close()
        if self._packages:
            self._packages.close()
        for workspace in self.all_workspaces:
            workspace.close()
        self._workers.close()
        self._snapshots.clear()
        gc.collect()  # unmaps the index's files, which Windows could not remove otherwise


def _stamp(path: Path) -> int | None:
    try:
        return stamp_of(file_status(str(path), follow_symlinks=False))
    except OSError:
        return None


def _in(workspace: Workspace, file: File) -> bool:
    return (file.view.origin.prefix, file.view.origin.external) == (workspace.prefix, workspace.external)


def _composed(name: str) -> str:
    """macOS often stores an accent apart from its letter, and people type them as one."""
    return unicodedata.normalize("NFC", name)


def _check_roots(roots: Sequence[Path]) -> None:
    for number, root in enumerate(roots):
        if len(roots) > 1 and not root.name:
            raise KartotekaError(
                "invalid_argument", f"The root {root} has no name for paths to start with. Serve it alone."
            )
        for other in roots[:number]:
            if root.is_relative_to(other) or other.is_relative_to(root):
                raise KartotekaError(
                    "invalid_argument", f"The roots {other} and {root} overlap. Serve the outer one alone."
                )
            if _composed(root.name) == _composed(other.name):
                raise KartotekaError(
                    "invalid_argument",
                    f"The roots {other} and {root} have the same name, and paths start with it. "
                    "Rename one, or serve each with its own server.",
                )
