"""Keeping the catalog equal to the disk. A hint only says where to look; the disk decides."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from indexer.live.catalog import Catalog
from indexer.live.watcher import Watcher
from indexer.sources.library.access import Access
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.reading import FileRecord, read_record
from indexer.sources.worktree.tree import Selection, Tree
from indexer.store.files import SKIPS, build_files
from indexer.store.folder import IndexFolder
from indexer.store.segment import FILES, MAX_BYTES, Segment, file_name, new_id

# Up to here, reading changed files on the spot takes less time than starting the workers.
_INLINE_FILES = 2000

# Without a barrier, a tree up to this size is compared with the disk before every query.
SWEPT_WITH_EVENTS = 2_000
SWEPT_WITHOUT_EVENTS = 20_000
POLL_SECONDS = 2.0


class Mirror:
    """Every method needs `lock` held."""

    def __init__(
        self, root: Path, selection: Selection, tree: Tree, access: Access, folder: IndexFolder
    ) -> None:
        self.root, self.selection, self.tree, self.access, self.folder = root, selection, tree, access, folder
        self.lock = threading.RLock()
        self.catalog = Catalog()
        self.watcher = Watcher()
        self.pending: dict[str, Found] = {}  # left to the workers; an entry is replaced when its file changes
        self.rounds = 0  # rises whenever something becomes pending
        self.unsaved = False
        self.store_changed = False
        self.changed_at = self.swept_at = 0.0
        self.rescans = 0  # after lost events
        self._folders: set[str] = set()
        self._pinned_version = -1
        self._interrupted = False
        self._root_inode = self._inode_of_root()

    @property
    def root_exists(self) -> bool:
        return self._root_inode is not None

    def begin(self, watcher: Watcher) -> None:
        """Walks the tree and leaves all of it pending, for a saved index to cover what it can."""
        self.watcher.close()  # of a start that failed
        self.watcher = watcher
        self.tree.pin(self.access.pinned())
        self.pending, _ = self._walk([""])
        self.swept_at = time.monotonic()
        self.rounds += 1

    def catch_up(self, *, sweep: bool = False, also: Iterable[str] = ()) -> None:
        """Applies every change known by now, or makes it pending."""
        # If this fails half way the drained hints are gone, and only a sweep can make up for them.
        sweep, self._interrupted = sweep or self._interrupted, True
        hints = self.watcher.drain()
        hinted = set(map(self.tree.scope, hints.paths))
        hinted |= self.tree.changed_rules()
        self.access.refresh()
        if hints.store:
            self.store_changed = True
            for segment_id in self.folder.altered() & self.catalog.holdings.keys():
                self.catalog.drop(segment_id)
                sweep = self.unsaved = True
        if (inode := self._inode_of_root()) != self._root_inode:
            self._root_inode, sweep = inode, True
        self.rescans += hints.lost
        if sweep or hints.lost:
            hinted.add("")
        hinted.update(also)
        self._look_again(hinted)
        self._interrupted = False

    def needs_sweep(self) -> bool:
        """Whether a query must compare the whole tree first, because the watcher may be behind."""
        if self.watcher.barrier:
            return False
        if self.watcher.reports and not self.watcher.problem:
            return len(self.catalog.places) <= SWEPT_WITH_EVENTS
        return (
            len(self.catalog.places) <= SWEPT_WITHOUT_EVENTS
            or time.monotonic() - self.swept_at > POLL_SECONDS
        )

    def _inode_of_root(self) -> int | None:
        try:
            return os.stat(self.root).st_ino
        except OSError:
            return None

    def _look_again(self, hinted: set[str]) -> None:
        while True:
            # A walk may come upon a library, whose listed documents count even if git ignores them.
            if self._pinned_version != self.access.version:
                self._pinned_version = self.access.version
                hinted |= self.tree.pin(self.access.pinned())
            if not hinted:
                return
            self._apply(self._compare(hinted))
            self.access.refresh()  # a library that appeared since the last look has just been read
            hinted = set()

    def _compare(self, hinted: set[str]) -> dict[str, Found]:
        """Removes what is gone, and returns what must be read."""
        folders = _outermost(
            {path for path in hinted if path in self._folders or os.path.isdir(f"{self.root}/{path}")}
        )
        found, known = self._walk(folders)
        self._forget([path for path in known if path not in found])
        stamp, pending = self.catalog.stamp, self.pending
        changed = {
            path: entry
            for path, entry in found.items()
            if (pending[path] != entry if path in pending else stamp(path) != entry.stamp)
        }
        # A named file is read whatever its stamp says: a write through a mapping may not change it.
        for path in hinted:
            if (entry := self.tree.look(path) if path else None) is not None:
                changed[path] = entry
                if entry.skip:
                    self.access.notice(path)
            elif path not in found:
                self._forget([path])
        if "" in folders:
            self.swept_at = time.monotonic()
        return changed

    def _walk(self, folders: list[str]) -> tuple[dict[str, Found], list[str]]:
        """What is below these folders now, and what we held below them."""
        found: dict[str, Found] = {}
        if not folders:
            return found, []
        entered: set[str] = set()

        def enter(folder: str) -> None:
            entered.add(folder)
            self.watcher.enter(folder)
            self.access.notice(folder)

        for folder in folders:
            found |= self.tree.walk(folder, enter)
        for path in [path for path, entry in found.items() if entry.skip]:
            self.access.notice(path)
        known = []
        if old := [folder for folder in folders if folder in self._folders]:
            below = _below(old)
            known = [*filter(below, self.catalog.places), *filter(below, self.pending)]
            for folder in {*old, *filter(below, self._folders)} - entered:
                self._folders.discard(folder)
                self.watcher.leave(folder)
        self._folders |= entered
        return found, known

    def _forget(self, paths: list[str]) -> None:
        version = self.catalog.version
        self.catalog.remove(paths)
        for path in paths:
            self.pending.pop(path, None)
        if self.catalog.version != version:
            self.note_change()

    def note_change(self) -> None:
        self.unsaved, self.changed_at = True, time.monotonic()

    def _apply(self, changed: Mapping[str, Found]) -> None:
        if changed and not self.read_if_few(changed):
            self.pending |= changed
            self.rounds += 1

    def read_if_few(self, changed: Mapping[str, Found]) -> bool:
        """Reads files into a raw segment in memory, unless they are enough to need the workers."""
        if (
            len(changed) > _INLINE_FILES
            or sum(entry.size for entry in changed.values() if not entry.skip) > MAX_BYTES
        ):
            return False
        root = str(self.root)
        records = [read_record(root, path, entry, self.selection) for path, entry in changed.items()]
        # A write through one name of an inode raises no event for its other names.
        if linked := [record.inode for record in records if record.linked]:
            for path in self.catalog.names_of(linked):
                if path not in changed and (entry := self.tree.look(path)):
                    records.append(read_record(root, path, entry, self.selection))
        for record in records:
            self.pending.pop(record.path, None)
        if records := [record for record in records if not self._holds(record)]:
            segment_id = new_id()
            segment = Segment(segment_id, build_files(file_name(FILES, segment_id), records, raw=True))
            self.catalog.add(segment, range(len(records)))
            self.note_change()
        return True

    def _holds(self, record: FileRecord) -> bool:
        if (found := self.catalog.find(record.path)) is None:
            return False
        files, number = found
        held = files.digests[number], SKIPS[files.skips[number]], files.linked[number], files.inodes[number]
        return files.stamps[number] == record.stamp and held == (
            record.digest,
            record.skip,
            record.linked,
            record.inode,
        )


def _outermost(folders: set[str]) -> list[str]:
    if "" in folders:
        return [""]
    kept: list[str] = []
    for folder in sorted(folders, key=lambda folder: folder + "/"):
        if not (kept and folder.startswith(kept[-1] + "/")):
            kept.append(folder)
    return kept


def _below(folders: list[str]) -> Callable[[str], bool]:
    prefixes = tuple(folder + "/" if folder else "" for folder in folders)
    return lambda path: path.startswith(prefixes)
