"""The served roots and their libraries, as they come and go."""

import gc
import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indexer.api.requests import Request
from indexer.engine.lineup import Lineup
from indexer.engine.root_set import RootSet
from indexer.errors import KartotekaError
from indexer.live.linking import LinkReader
from indexer.live.root_finder import RootFinder
from indexer.live.runtime import Runtime
from indexer.live.workspace import IndexOptions, Workspace
from indexer.sources.library.access import Role
from indexer.sources.worktree.repositories import Repositories
from indexer.sources.worktree.sandbox import shown
from indexer.sources.worktree.tree import Selection
from indexer.store.snapshot import Snapshot
from indexer.text.decoding import compose

if TYPE_CHECKING:
    from indexer.engine.embedder import Embedder
    from indexer.engine.packages import Packages

log = logging.getLogger(__name__)

_CLOSE_SECONDS = 1.0


class Roots:
    def __init__(self, roots: Sequence[Path], options: IndexOptions) -> None:
        top = options.roots_in
        _check_roots(roots, top)
        self.options, self._given = options, roots
        self._runtime = Runtime(top)
        self.link_reader = LinkReader(self._runtime.workers)
        self._named: list[Workspace] = []
        self._found: dict[str, Workspace] = {}
        self._left_out: dict[str, str] = {}
        self._outside_libraries: list[Workspace] = []
        self._lineup = Lineup((), (), {}, self._runtime, top)
        self._changing, self._making = threading.Lock(), threading.Lock()
        self._embedders: dict[str, Embedder] = {}
        self._packages: Packages | None = None
        self._is_closed = False
        self._finder = top and RootFinder(top, self._runtime, self._serve, watch=options.watch)
        try:
            for root in roots:
                self._named.append(self._open(root, f"{shown(root.name)}/" if top or len(roots) > 1 else ""))
                self._open_library(self._named[-1])
            self._publish()
            self.lineup()
        except BaseException:
            self.close()
            raise
        # A root that comes later has no index to rebuild, or one that is as good as any.
        self.options = replace(options, rebuild=False)

    def lineup(self) -> Lineup:
        """With each repository that came or went before this call."""
        if self._finder:
            self._runtime.watchers.drain()
            self._finder.catch_up()
        return self._lineup

    def set_for(self, request: Request[Any]) -> RootSet:
        return self.lineup().set_for(request)

    @property
    def workspaces(self) -> list[Workspace]:
        return [*self._named, *self._found.values()]

    def _all(self) -> list[Workspace]:
        return [*self.workspaces, *self._outside_libraries]

    def _publish(self) -> None:
        self._lineup = Lineup(
            self.workspaces,
            self._outside_libraries.copy(),
            self._left_out,
            self._runtime,
            self.options.roots_in,
            self._lineup,
        )

    def _open(self, root: Path, prefix: str) -> Workspace:
        options, top = self.options, self.options.roots_in
        # A manifest given by name belongs to the root that holds it, else to the first.
        if isinstance(manifest := options.manifest, Path):
            places = [root, *self._given, *filter(None, [top])]
            owner = next((each for each in [*filter(manifest.is_relative_to, places), *self._given]), None)
            options = options if root == owner else replace(options, manifest=None)
        return Workspace(root, options, self._runtime, self._saved, prefix)

    def _open_library(self, workspace: Workspace) -> None:
        """The one that is served with a named root and lies outside it."""
        prefix, options = workspace.prefix, self.options
        if any(each.prefix == prefix for each in self._outside_libraries):
            return
        if (folder := workspace.access.outside_folder()) and workspace.access.served:
            selection = Selection(
                max_file_size=options.selection.max_file_size, encoding=options.selection.encoding
            )
            options = replace(options, selection=selection, manifest=workspace.access.served.manifest_path)
            self._outside_libraries.append(
                Workspace(folder, options, self._runtime, self._saved, prefix, external=True)
            )

    def _serve(self, repositories: Repositories) -> bool:
        """False if one could not be opened."""
        taken, left_out, is_whole = (
            {compose(each.prefix) for each in self._named},
            repositories.left_out,
            True,
        )
        with self._changing:
            if self._is_closed:
                return True
            before, found = self._found, {}
            for name, root in sorted(repositories.found.items()):
                try:
                    if compose(name.partition("/")[0] + "/") in taken:
                        left_out[name] = "A root of --root has that name. Rename one."
                    else:
                        found[name] = before.get(name) or self._open(root, f"{name}/")
                except KartotekaError as error:
                    left_out[name], is_whole = error.message, False
            if (found, left_out) != (before, self._left_out):
                self._found, self._left_out = found, left_out
                self._publish()
        for name in before.keys() - found.keys():
            before[name].drop()
            self._runtime.collect_soon()
        for what, names in (("added", found.keys() - before), ("dropped", before.keys() - found)):
            for name in sorted(names) if self.options.watch else ():
                log.info("root_%s name=%s", what, name)
        return is_whole

    def attach(self, own_files: Sequence[Path], *, parse_ahead: bool, rebuild: bool) -> None:
        self.lineup()
        with self._changing:
            # For the roots that are yet to come.
            own = list(dict.fromkeys([*self.options.own_files, *own_files]))
            self.options = replace(self.options, own_files=own, lazy=self.options.lazy and not parse_ahead)
            for workspace in self._named:
                self._open_library(workspace)
            if self._outside_libraries != self._lineup.outside_libraries:
                self._publish()
            for workspace in self._all():
                workspace.attach(own_files, parse_ahead=parse_ahead, rebuild=rebuild)

    def embedder(self, model: str) -> "Embedder":
        from indexer.engine.embedder import Embedder

        def snapshot_of(role: Role) -> Snapshot:
            return self.lineup().granted(None).snapshot(role, ["docs"], lambda *_: True, lambda _: False)[0]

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
            self._packages = self._packages or Packages(self.options, self._runtime)
            return self._packages

    def _saved(self, workspace: Workspace) -> None:
        for each in list(self._lineup.sets.values()):
            if workspace in each.members:
                each.snapshots.clear()
        for embedder in list(self._embedders.values()):
            embedder.wake()

    def save(self) -> None:
        for workspace in self._all():
            workspace.save()

    def close(self) -> None:
        with self._making, self._changing:
            self._is_closed = True
        for embedder in self._embedders.values():
            embedder.close()
        if self._packages:
            self._packages.close()
        for workspace in self._all():
            workspace.close()
        until = time.monotonic() + _CLOSE_SECONDS
        for workspace in self._all():
            workspace.await_closed(until)
        self._runtime.close()
        self._lineup.sets.clear()
        gc.collect()  # unmaps the index's files, which Windows could not remove otherwise


def _check_roots(roots: Sequence[Path], top: Path | None) -> None:
    for number, root in enumerate(roots):
        if (top or len(roots) > 1) and not root.name:
            raise KartotekaError(
                "invalid_argument", f"The root {root} has no name for paths to start with. Serve it alone."
            )
        if top and (root.is_relative_to(top) or top.is_relative_to(root)):
            raise KartotekaError(
                "invalid_argument", f"The root {root} and --roots-in {top} overlap. Leave one of them out."
            )
        for other in roots[:number]:
            if root.is_relative_to(other) or other.is_relative_to(root):
                raise KartotekaError(
                    "invalid_argument", f"The roots {other} and {root} overlap. Serve the outer one alone."
                )
            if compose(root.name) == compose(other.name):
                raise KartotekaError(
                    "invalid_argument",
                    f"The roots {other} and {root} have the same name, and paths start with it. "
                    "Rename one, or put both below a folder for --roots-in.",
                )
