"""A role's views of the catalog's segments, which snapshots are made of."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from indexer.live.catalog import Catalog
from indexer.sources.library.access import Access, Role
from indexer.sources.worktree.tree import Tree
from indexer.store.arrays import Mask
from indexer.store.files import SKIPS, Files
from indexer.store.library import GuardedOrigin
from indexer.store.segment import LiveSegment
from indexer.store.snapshot import Origin, SegmentView

_LINK = SKIPS.index("link")


class RoleViews:
    """A view is kept while its segment and its mask stay the same, and with it what is derived from it."""

    def __init__(self, catalog: Catalog, access: Access, role: Role, prefix: str, external: bool) -> None:
        self._catalog, self._access, self._role = catalog, access, role
        self._origin = Origin(prefix, external)
        self.clear()

    def clear(self) -> None:
        self._versions = (-1, -1)
        self._views: dict[str, SegmentView] = {}
        self._hidden_paths: dict[str, Mask] = {}

    def drop_replaced(self) -> None:
        current = {each.segment for each in self._catalog.segments.values()}
        self._views = {key: view for key, view in self._views.items() if view.segment in current}

    def current(self) -> list[SegmentView]:
        versions = self._catalog.version, self._access.version
        if versions[1] != self._versions[1]:
            self.clear()
            self._renew_origin()
        if versions != self._versions:
            self._update(list(self._catalog.segments.values()))
            self._versions = versions
        return list(self._views.values())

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
                f"{view.files.paths[number]} could not be parsed, perhaps for lack of memory, so only its "
                "text is searched. It is tried again."
                for view in self.current()
                for chunks in view.segment.chunks.values()
                for number in np.flatnonzero(view.visible & chunks.failed).tolist()
            )
        return [*problems, *self._access.problems(self._role)]

    def _renew_origin(self) -> None:
        kind = GuardedOrigin if self._access.libraries else Origin
        self._origin = kind(self._origin.prefix, self._origin.external, self._access.rows(self._role))
        self._views = {}

    def _update(self, segments: list[LiveSegment]) -> None:
        if isinstance(self._origin, GuardedOrigin):
            self._mark(self._origin, segments)
        views = {}
        for segment, live in segments:
            view, known = self._views.get(segment.id), self._known(segment.files, live)
            if view is None or view.segment is not segment or not _same(view.known, known):
                view = SegmentView(segment, known, self._origin)
            views[segment.id] = view
        self._views = views

    def _mark(self, origin: GuardedOrigin, segments: list[LiveSegment]) -> None:
        masks = dict(zip((each.segment.files for each in segments), self._private(segments), strict=True))
        if not all(_same(origin.private.get(files, mask), mask) for files, mask in masks.items()):
            self._origin = origin = replace(origin, private=WeakKeyDictionary())
            self._views = {}
        origin.private.update(masks)

    def _known(self, files: Files, live: Mask) -> Mask:
        """The live files that the role may know of."""
        origin = self._origin
        if self._role == "reader" and isinstance(origin, GuardedOrigin):
            return live & ~origin.private[files]
        if origin.external:
            # Outside the root a document is known by its id, so one without a row cannot be named.
            return live & np.array([path in origin.rows for path in files.paths])
        return live

    def _private(self, segments: list[LiveSegment]) -> list[Mask]:
        self._hidden_paths = {
            segment.id: self._hidden_paths[segment.id]
            if segment.id in self._hidden_paths
            else np.array(self._access.hidden(segment.files.paths), np.bool_)
            for segment, _ in segments
        }
        # A hard link to a hidden file is as hidden as the file.
        linked = any(segment.files.has_links and segment.files.linked.any() for segment, _ in segments)
        private_inodes = [
            inode for each in self._access.libraries if linked for inode in each.private_inodes()
        ]
        return [self._hidden(each, private_inodes) for each in segments]

    def _hidden(self, each: LiveSegment, private_inodes: list[int]) -> Mask:
        files, hidden = each.segment.files, self._hidden_paths[each.segment.id]
        if not files.has_links:
            return hidden
        hidden = hidden | (files.linked & np.isin(files.inodes, np.array(private_inodes, np.uint64)))
        for number in np.flatnonzero(each.live & (files.skips == _LINK)).tolist():
            hidden[number] |= self._access.hides_target(files.paths[number])
        return hidden


def _same(old: Mask, new: Mask) -> bool:
    return old is new or np.array_equal(old, new)
