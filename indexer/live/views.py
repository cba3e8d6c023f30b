"""A role's view of a catalog: the views that snapshots are made of."""

from collections.abc import Sequence

import numpy as np

from indexer.live.catalog import Catalog
from indexer.sources.library.access import Access, Role
from indexer.store.arrays import Mask
from indexer.store.files import SKIPS
from indexer.store.segment import Holding
from indexer.store.snapshot import Origin, SegmentView

_LINK = SKIPS.index("link")


class View:
    """Views are kept while their segment and the libraries stay the same, and with them their caches."""

    def __init__(self, catalog: Catalog, access: Access, role: Role, prefix: str, external: bool) -> None:
        self._catalog, self._access, self._role = catalog, access, role
        self._origin = Origin(prefix, external)
        self._versions = (-1, -1)
        self._views: dict[str, SegmentView] = {}
        self._hidden: dict[str, Mask] = {}

    def views(self) -> list[SegmentView]:
        versions = self._catalog.version, self._access.version
        if versions[1] != self._versions[1]:
            self._origin = Origin(self._origin.prefix, self._origin.external, self._access.rows(self._role))
            self._views, self._hidden = {}, {}
        if versions != self._versions:
            self._versions = versions
            self._update(list(self._catalog.holdings.values()))
        return list(self._views.values())

    def _update(self, holdings: list[Holding]) -> None:
        guarded = self._role == "reader" and self._access.libraries
        masks: Sequence[Mask | None] = self._hide(holdings) if guarded else [None] * len(holdings)
        if self._origin.external and not guarded:
            # Outside the root a document is known by its id, so one without a row cannot be named.
            masks = [np.array([p not in self._origin.rows for p in h.segment.files.paths]) for h in holdings]
        views = {}
        for holding, hidden in zip(holdings, masks, strict=True):
            view = self._views.get(holding.segment.id)
            if view is None or view.holding is not holding or not _same(view.hidden, hidden):
                view = SegmentView(holding, hidden, self._origin)
            views[holding.segment.id] = view
        self._views = views

    def _hide(self, holdings: list[Holding]) -> list[Mask]:
        self._hidden = {
            segment.id: self._hidden[segment.id]
            if segment.id in self._hidden
            else np.array(self._access.hidden(segment.files.paths), np.bool_)
            for segment, _ in holdings
        }
        # A hard link to a hidden file is as hidden as the file.
        linked = any(segment.files.has_links and segment.files.linked.any() for segment, _ in holdings)
        private_inodes = [
            inode for each in self._access.libraries if linked for inode in each.private_inodes()
        ]
        return [self._with_links(holding, private_inodes) for holding in holdings]

    def _with_links(self, holding: Holding, private_inodes: list[int]) -> Mask:
        files, hidden = holding.segment.files, self._hidden[holding.segment.id]
        if not files.has_links:
            return hidden
        hidden = hidden | (files.linked & np.isin(files.inodes, np.array(private_inodes, np.uint64)))
        for number in np.flatnonzero(holding.live & (files.skips == _LINK)).tolist():
            hidden[number] |= self._access.hides_target(files.paths[number])
        return hidden


def _same(old: Mask | None, new: Mask | None) -> bool:
    return old is new or (old is not None and new is not None and np.array_equal(old, new))
