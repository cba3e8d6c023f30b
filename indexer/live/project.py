"""The served roots and their libraries: the engine's front door."""

import contextlib
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from indexer.analysis.model import ChunkKind
from indexer.errors import KartotekaError
from indexer.live.workers import ClosedError, Workers
from indexer.live.workspace import IndexOptions, Waiting, Workspace
from indexer.sources.library.access import Role
from indexer.sources.worktree.found import SKIP_REASONS
from indexer.sources.worktree.sandbox import shown
from indexer.sources.worktree.tree import Selection
from indexer.store.snapshot import File, SegmentView, Snapshot

_FIRST_NAME = re.compile(r"(?:\.[/\\]+)*([^/\\]+)[/\\]*(.*)", re.DOTALL)


class Project:
    """Indexing starts in the background as soon as it is made."""

    def __init__(self, roots: Sequence[Path], options: IndexOptions) -> None:
        _check_roots(roots)
        self.options = options
        self._workers = Workers()
        self.workspaces: list[Workspace] = []
        self.outside_libraries: list[Workspace] = []
        self._snapshots: dict[Role, Snapshot] = {}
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
        workspace = Workspace(root, options, self._workers, prefix)
        self.workspaces.append(workspace)
        if (folder := workspace.access.outside_folder()) and workspace.access.served:
            selection = Selection(
                max_file_size=options.selection.max_file_size, encoding=options.selection.encoding
            )
            options = replace(options, selection=selection, manifest=workspace.access.served.manifest_path)
            self.outside_libraries.append(Workspace(folder, options, self._workers, prefix, external=True))

    @property
    def all_workspaces(self) -> list[Workspace]:
        return [*self.workspaces, *self.outside_libraries]

    def snapshot(
        self, role: Role, kinds: Sequence[ChunkKind], waiting: Waiting
    ) -> tuple[Snapshot, str | None]:
        """The index now, with the given kinds of chunks, and a sentence on what it does not cover yet."""
        gaps = []

        def gather(workspaces: list[Workspace]) -> list[SegmentView]:
            views = []
            for workspace in workspaces:
                own, gap = workspace.views(role, kinds, waiting)
                views += own
                gaps.append(gap)
            return views

        views = gather(self.workspaces)
        library_views = gather(self.outside_libraries)
        snapshot = self._snapshots.get(role)
        if snapshot is None or snapshot.views != views or snapshot.library_views != library_views:
            snapshot = self._snapshots[role] = Snapshot(
                views, library_views, self.workspaces[0].analyst.structures
            )
        return snapshot, next(filter(None, gaps), None)

    def locate(self, role: Role, given: str) -> tuple[Workspace, str]:
        """A user's path as its root and the path below it, or `path_outside_project`."""
        if len(self.workspaces) == 1:
            return self.workspaces[0], self.workspaces[0].resolve(role, given)
        if (chunks := _FIRST_NAME.fullmatch(given)) and (named := self._named(chunks[1])):
            return named, named.resolve(role, chunks[2] or ".")
        if os.path.isabs(given) or given.startswith("file:"):
            for workspace in self.workspaces:
                try:
                    return workspace, workspace.resolve(role, given)
                except KartotekaError:
                    continue
        names = ", ".join(workspace.prefix for workspace in self.workspaces)
        outside = os.path.isabs(given) or given.startswith(("..", "file:"))
        raise KartotekaError(
            "path_outside_project" if outside else "not_found",
            f"{given!r} is in none of the served roots. Start the path with a root's name: {names}",
        )

    def _named(self, name: str) -> Workspace | None:
        return next(
            (each for each in self.workspaces if _composed(each.prefix) == _composed(f"{name}/")), None
        )

    def file(self, snapshot: Snapshot, role: Role, given: str, *, complete: bool) -> File:
        """The indexed file at a user's path, or the reason why there is none."""
        workspace, path = self.locate(role, given)
        if file := snapshot.file(workspace.prefix + path):
            return file
        if skip := snapshot.skip_reason(workspace.prefix + path):
            raise KartotekaError("not_indexed", f"{given!r} is not indexed. {SKIP_REASONS[skip]}")
        if snapshot.has_folder(workspace.prefix + path):
            raise KartotekaError(
                "invalid_argument", f"{given!r} is a folder. List its files with list_project_files."
            )
        # The answer names the path as given: where a link to a hidden file leads is hidden too.
        if (
            not workspace.hides(role, path)
            and os.path.lexists(workspace.root / path)
            and (rule := workspace.why_not(path + "/" * os.path.isdir(workspace.root / path)))
        ):
            raise KartotekaError("not_indexed", f"{given!r} is not indexed. {rule}")
        if not os.path.isdir(workspace.root):
            raise KartotekaError(
                "not_found",
                f"The folder {shown(workspace.root.name)} is gone. It is served again when it is back.",
            )
        if not complete:
            raise KartotekaError(
                "not_indexed", f"The index is still being built and has no {given!r} yet. Try again shortly."
            )
        raise KartotekaError(
            "not_found", f"There is no file {given!r}. Find its path with list_project_files."
        )

    @property
    def has_barrier(self) -> bool:
        """Whether no watcher can lag, so that an answer needs no `recheck`."""
        return all(workspace.has_barrier for workspace in self.workspaces)

    def recheck(self, paths: Iterable[str]) -> bool:
        """Looks at an answer's files on disk. True if any had changed."""
        named = set(paths)
        changed = [
            workspace.recheck(
                path.removeprefix(workspace.prefix) for path in named if path.startswith(workspace.prefix)
            )
            for workspace in self.workspaces
        ]
        return any(changed)

    def save(self) -> None:
        with contextlib.suppress(ClosedError):
            for workspace in self.all_workspaces:
                workspace.save()

    def close(self) -> None:
        for workspace in self.all_workspaces:
            workspace.close()
        self._workers.close()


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
