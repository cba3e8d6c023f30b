"""A role's views of the catalog's segments, which snapshots are made of."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from indexer.live.catalog import Catalog
from indexer.live.privacy import Privacy
from indexer.sources.library.access import Access, Role
from indexer.sources.library.manifest import Row
from indexer.sources.worktree.sandbox import shown
from indexer.sources.worktree.tree import Tree
from indexer.store.arrays import Mask
from indexer.store.files import Files
from indexer.store.library import GuardedOrigin, is_listed
from indexer.store.snapshot import Origin, SegmentView


class RoleViews:
    """A view is kept while its segment and its mask stay the same, and with it what is derived from it."""

    def __init__(
        self, catalog: Catalog, access: Access, privacy: Privacy, role: Role, origin: Origin
    ) -> None:
        self._catalog, self._access, self._privacy, self._role = catalog, access, privacy, role
        self._origin = origin
        self._rows: dict[str, Row] = {}
        self._rivals: list[str] = []  # the paths of the rows that share an id
        self._losers: set[str] = set()
        self.clear()

    def clear(self) -> None:
        self._versions = (-1, -1)
        self._views: dict[str, SegmentView] = {}

    def drop_replaced(self) -> None:
        current = {each.segment for each in self._catalog.segments.values()}
        self._views = {key: view for key, view in self._views.items() if view.segment in current}

    def current(self) -> list[SegmentView]:
        versions = self._catalog.version, self._access.version
        if versions != self._versions:
            if are_new := versions[1] != self._versions[1]:
                self._read_rows()
            if (losers := self._lost_ids()) != self._losers or are_new:
                self._renew_origin(losers)
            self._update()
            self._versions = versions
        return list(self._views.values())

    def despite(self, unread: Collection[str]) -> list[SegmentView]:
        """For a call that cannot wait until these files are read. Any of them may be a draft by now."""
        folders = self._access.folders_in_place if self._role == "reader" else ()
        if not (doubtful := {path for path in unread if path.startswith(folders)}):
            return self.current()
        return [
            SegmentView(view.segment, view.known & [p not in doubtful for p in view.files.paths], view.origin)
            for view in self.current()
        ]

    def problems(self, tree: Tree) -> list[str]:
        """Those that name a path pass the role's mask, as everything else does."""
        hides = self._access.hides if self._role == "reader" else lambda _: False
        problems = [
            each.message for each in tree.problems if not (each.folder and hides(each.folder + "/.git"))
        ]
        tables = (
            chunks for each in self._catalog.segments.values() for chunks in each.segment.chunks.values()
        )
        if any(chunks.failed.any() for chunks in tables):
            problems += sorted(
                f"{view.files.paths[number]} could not be parsed, perhaps for lack of memory, so it is "
                "covered only in part. It is tried again."
                for view in self.current()
                for chunks in view.segment.chunks.values()
                for number in np.flatnonzero(view.visible & chunks.failed).tolist()
            )
        return [*problems, *self._access.problems(self._role)]

    def _read_rows(self) -> None:
        self._rows = self._access.rows(self._role)
        counts = Counter(row.id for row in {id(row): row for row in self._rows.values()}.values())
        self._rivals = [path for path, row in self._rows.items() if row.id and counts[row.id] > 1]

    def _lost_ids(self) -> set[str]:
        """Public pages choose first: a private one must not take an id away from readers."""
        present = sorted(filter(self._catalog.find, self._rivals), key=self._privacy.hides)
        owners = {self._rows[path].id: path for path in reversed(present)}
        return set(present).difference(owners.values())

    def _renew_origin(self, losers: set[str]) -> None:
        prefix, external = self._origin.prefix, self._origin.external
        rows = {
            path: row if row.id and path not in losers else replace(row, id=shown(path))
            for path, row in self._rows.items()
        }
        self._losers, self._views = losers, {}
        self._origin = (
            GuardedOrigin(prefix, external, rows, self._access.folders_in_place)
            if self._access.libraries
            else Origin(prefix, external, rows)
        )

    def _update(self) -> None:
        if isinstance(self._origin, GuardedOrigin):
            self._mark(self._origin)
        views = {}
        for segment, live in self._catalog.segments.values():
            view, known = self._views.get(segment.id), self._known(segment.files, live)
            if view is None or view.segment is not segment or not _same(view.known, known):
                view = SegmentView(segment, known, self._origin)
            views[segment.id] = view
        self._views = views

    def _mark(self, origin: GuardedOrigin) -> None:
        masks = self._privacy.masks()
        if not all(_same(origin.private.get(files, mask), mask) for files, mask in masks.items()):
            self._origin = origin = replace(origin, private=WeakKeyDictionary())
            self._views = {}
        origin.private.update(masks)

    def _known(self, files: Files, live: Mask) -> Mask:
        """The live files that the role may know of."""
        origin = self._origin
        if self._role == "reader" and isinstance(origin, GuardedOrigin):
            live = live & ~origin.private[files]
        if origin.external:
            # Outside the root a document is known by its id, so a file without one cannot be named.
            live = live & np.array([is_listed(origin, files, number) for number in range(len(files))])
        return live


def _same(old: Mask, new: Mask) -> bool:
    return old is new or np.array_equal(old, new)
