"""Which files of each segment are hidden from readers: by path, by front matter, or as a link to such a file.

A segment's paths are judged once for each version of the rules, and its texts once. So a save costs only the
saved file's own small segment.
"""

import os
from weakref import WeakKeyDictionary

import numpy as np

from indexer.live.catalog import Catalog
from indexer.sources.library.access import Access
from indexer.sources.library.drafts import (
    HEAD_BYTES,
    draft_reason,
    may_have_front_matter,
    may_hide_front_matter,
)
from indexer.sources.library.rules import ANY_PAGE
from indexer.store.arrays import Mask
from indexer.store.files import SKIPS, Files
from indexer.store.segment import LiveSegment

_LINK = SKIPS.index("link")


class Privacy:
    def __init__(self, catalog: Catalog, access: Access) -> None:
        self._catalog, self._access = catalog, access
        self._versions = (-1, -1)
        self._own: WeakKeyDictionary[Files, Mask] = WeakKeyDictionary()
        self._masks: WeakKeyDictionary[Files, Mask] = WeakKeyDictionary()

    def masks(self) -> WeakKeyDictionary[Files, Mask]:
        versions = self._catalog.version, self._access.version
        if versions[1] != self._versions[1]:
            self._own.clear()
        if versions != self._versions:
            segments = list(self._catalog.segments.values())
            inodes = self._private_inodes(segments)
            self._masks = WeakKeyDictionary(
                {each.segment.files: self._with_links(each, inodes) for each in segments}
            )
            self._versions = versions
        return self._masks

    def hides(self, path: str) -> bool:
        """Whether a reader finds nothing at this path."""
        found = self._catalog.find(path)
        return found is None or bool(self.masks()[found[0]][found[1]])

    def _by_itself(self, files: Files) -> Mask:
        if files not in self._own:
            hidden, folders = self._access.hidden(files.paths), self._access.folders_in_place
            for number, path in enumerate(files.paths if folders else ()):
                if not hidden[number] and path.startswith(folders):
                    hidden[number] = self._by_content(files, number)
            self._own[files] = np.array(hidden, np.bool_)
        return self._own[files]

    def _by_content(self, files: Files, number: int) -> bool:
        path = files.paths[number]
        if skip := SKIPS[files.skips[number]]:
            # A link may stand for a whole folder.
            as_folder = skip == "link" and self._access.hidden([f"{path}/{ANY_PAGE}"])[0]
            return as_folder or may_hide_front_matter(path, skip)
        return may_have_front_matter(path, files.head_of(number, HEAD_BYTES)) and bool(
            draft_reason(path, files.text_of(number))
        )

    def _private_inodes(self, segments: list[LiveSegment]) -> list[int]:
        """A hard link to a hidden file is as hidden as the file."""
        linked = [(each.files, live & each.files.linked) for each, live in segments if each.files.has_links]
        if not any(mask.any() for _, mask in linked):
            return []
        indexed = (files.inodes[mask & self._by_itself(files)].tolist() for files, mask in linked)
        return [*self._access.private_inodes(), *(inode for inodes in indexed for inode in inodes)]

    def _with_links(self, each: LiveSegment, private_inodes: list[int]) -> Mask:
        files = each.segment.files
        hidden = self._by_itself(files)
        if not files.has_links:
            return hidden
        hidden = hidden | (files.linked & np.isin(files.inodes, np.array(private_inodes, np.uint64)))
        for number in np.flatnonzero(each.live & (files.skips == _LINK)).tolist():
            hidden[number] |= self._hides_target(files.paths[number])
        return hidden

    def _hides_target(self, link: str) -> bool:
        """Whether a link leads to something hidden, be it there or not."""
        target = self._access.target_of(link)
        if self._access.hides_whole(target):
            return True
        if not self._access.is_in_place(target):
            return False
        if os.path.isdir(target):
            return self._access.hides_whole(f"{target}/{ANY_PAGE}")
        # Only the index knows a page's front matter.
        found = self._catalog.find(target.removeprefix(self._access.prefix))
        return found is None or bool(self._by_itself(found[0])[found[1]])
