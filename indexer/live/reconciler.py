"""Keeping the catalog equal to the disk. A hint only says where to look; the disk decides."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable
from itertools import takewhile
from pathlib import Path

from indexer.live.backlog import LARGE_FILE_BYTES, Backlog, Batch
from indexer.live.catalog import Catalog, raw_segment
from indexer.live.hints import Watcher
from indexer.sources.library.access import Access
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.reading import FileRecord, read_record
from indexer.sources.worktree.tree import Selection, Tree
from indexer.store.folder import IndexFolder
from indexer.store.segment import MAX_BYTES, LiveSegment, Segment
from indexer.text.formats import is_document

# Up to here, reading changed files on the spot takes less time than starting the workers.
_INLINE_FILES = 2000
_INLINE_SECONDS = 0.5  # guessing encodings can make even a few files slow

# Without a barrier, a tree up to this size is compared with the disk before every query.
SWEPT_WITH_EVENTS = 2_000
SWEPT_WITHOUT_EVENTS = 20_000
POLL_SECONDS = 2.0


class Reconciler:
    def __init__(
        self, root: Path, selection: Selection, tree: Tree, access: Access, folder: IndexFolder
    ) -> None:
        self.root, self.selection, self.tree, self.access, self.folder = root, selection, tree, access, folder
        self.catalog, self.backlog = Catalog(), Backlog()
        self.watcher = Watcher()
        self.changed_at = self.swept_at = 0.0
        self.rescans = 0  # after lost events
        self.hinted: set[str] = set()  # kept until they are looked at, so that a failure loses none
        self._orders: deque[Callable[[], Iterable[str]]] = deque()
        self._folders: set[str] = set()
        self._pinned_version = -1
        self._root_inode = self._inode_of_root()

    def begin(self, watcher: Watcher) -> None:
        """Walks the tree and leaves all of it unread, for a saved index to cover what it can."""
        self.watcher.close()  # of a start that failed
        self.watcher = watcher
        self.tree.pin(self.access.pinned())
        found, _, entered = self._walk([""])
        self.access.survey(entered, found)
        self.backlog.add(found)
        self.swept_at = time.monotonic()

    def poll(self) -> bool:
        """Gathers the hints of every change that has finished. False if there is none: a few system calls."""
        # The rules come first: a page that was redacted and then published must not show its old text.
        self.access.refresh()
        hints = self.watcher.drain()
        self.hinted.update(map(self.tree.scope, hints.paths))
        if hints.lost:
            self.rescans += 1
            self.hinted.add("")
        self.hinted |= self.tree.changed_rules()
        if hints.store:
            self._check_store()
        while self._orders:
            self.hinted.update(self._orders.popleft()())
        if (inode := self._inode_of_root()) != self._root_inode:
            self._root_inode = inode
            self.hinted.add("")
        return bool(self.hinted) or self._pinned_version != self.access.version

    def order(self, job: Callable[[], Iterable[str]]) -> None:
        """Any thread may add one. It runs before the next answer, and returns the paths to look at."""
        self._orders.append(job)
        self.watcher.tripwire.trip()

    def polled(self) -> set[str] | None:
        """The paths that `poll` looks at. None while time alone may change what it finds."""
        libraries, rules = self.access.polled(), self.tree.polled()
        return None if libraries is None or rules is None else libraries | rules

    def _check_store(self) -> None:
        altered, discarded = self.folder.altered(), self.folder.was_discarded()
        for segment_id in list(self.catalog.segments):
            if discarded or altered.get(segment_id):
                self.catalog.drop(segment_id)
                self.hinted.add("")
            elif segment_id in altered:  # the folder is being cleared, and is filled again after a pause
                self.catalog.version += 1
                self.changed_at = time.monotonic()

    def look(self) -> None:
        """Removes the hinted files that are gone, and puts those that changed in the backlog."""
        # A walk may come upon a library, whose listed documents count even if git ignores them.
        while self.hinted or self._pinned_version != self.access.version:
            version = self.access.version
            self.hinted |= self.tree.pin(self.access.pinned())
            self.backlog.add(self._compare(self.hinted), self._may_wait)
            if version != self._pinned_version:
                # An old text may stand in for an unread file only under the rules that it was read under.
                outdated = self.backlog.changes.keys() & self.catalog.places.keys()
                self.catalog.remove(outdated)
                self.backlog.expedite(outdated)
            self.hinted, self._pinned_version = set(), version

    def needs_sweep(self) -> bool:
        """Whether a query must compare the whole tree first, because the watcher may be behind."""
        if self.watcher.barrier:
            return False
        files = len(self.catalog.places) + len(self.backlog.changes)
        if self.watcher.reports and not self.watcher.problem:
            return files <= SWEPT_WITH_EVENTS
        return files <= SWEPT_WITHOUT_EVENTS or time.monotonic() - self.swept_at > POLL_SECONDS

    def read_if_few(self, batch: Batch) -> None:
        """Reads files into raw segments in memory. If they are many or slow, they are left to the workers."""
        sizes = (found.size for found, _ in batch.values() if not found.skip)
        if len(batch) > _INLINE_FILES or sum(sizes) > MAX_BYTES:
            return
        end = time.monotonic() + _INLINE_SECONDS
        in_time = takewhile(lambda _: time.monotonic() < end, batch.items())
        records = [read_record(str(self.root), path, found, self.selection) for path, (found, _) in in_time]
        self.add_raw([record for record in records if not self._holds(record)])
        for record in records:
            del self.backlog.changes[record.path]
        self._follow_links([record.inode for record in records if record.linked], batch)

    def _follow_links(self, inodes: list[int], read: Batch) -> None:
        """A write through one name of an inode raises no event for its other names."""
        others = [path for path in self.catalog.names_of(inodes) if path not in read] if inodes else []
        records = [
            read_record(str(self.root), path, found, self.selection)
            for path in others
            if (found := self.tree.look(path)) and found.stamp != self.catalog.stamp(path)
        ]
        self.add_raw([record for record in records if not self._holds(record)])

    def add_raw(self, records: list[FileRecord]) -> None:
        """A large file gets a segment of its own, so that small ones never wait for it to be parsed."""
        large = [[record] for record in records if len(record.text) > LARGE_FILE_BYTES]
        small = [record for record in records if len(record.text) <= LARGE_FILE_BYTES]
        for group in filter(None, [small, *large]):
            self.catalog.add(raw_segment(group), range(len(group)))
            self.changed_at = time.monotonic()

    def add_built(self, segment: Segment, batch: Batch, tick: int) -> None:
        """Takes a segment that a task made of a batch of the backlog, taken at this tick."""
        paths = enumerate(segment.files.paths)
        self.catalog.add(
            segment, [number for number, path in paths if self.backlog.settle(path, batch, tick)]
        )
        self._follow_links(segment.files.inodes[segment.files.linked].tolist(), batch)

    def adopt(self, saved: LiveSegment) -> None:
        """Takes the files of a saved segment whose stamps are those on disk."""
        files, unread, current = saved.segment.files, self.backlog.changes, []
        for number in saved.numbers:
            if (change := unread.get(files.paths[number])) and change.found.stamp == files.stamps[number]:
                del unread[files.paths[number]]
                current.append(number)
        self.catalog.add(saved.segment, current)

    def problems(self) -> list[str]:
        polled = self.watcher.problem
        if polled and len(self.catalog.places) > SWEPT_WITHOUT_EVENTS:
            polled += f" A change may take {POLL_SECONDS:g} s to show."
        gone = f"The folder {self.root.name} is gone. It is served again when it is back."
        return [*[gone] * (self._root_inode is None), *filter(None, [polled])]

    def _inode_of_root(self) -> int | None:
        try:
            return os.stat(self.root).st_ino
        except OSError:
            return None

    def _may_wait(self, path: str) -> bool:
        """Only reading a file shows that its other names have changed too, or that it is a draft now."""
        if is_document(path) and path.startswith(self.access.folders_in_place):
            return False
        held = self.catalog.find(path)
        return held is not None and not held[0].linked[held[1]]

    def _compare(self, hinted: set[str]) -> dict[str, Found]:
        """Removes what is gone, and returns what must be read."""
        folders = _outermost(
            {path for path in hinted if path in self._folders or os.path.isdir(f"{self.root}/{path}")}
        )
        found, known, entered = self._walk(folders)
        gone = [path for path in known if path not in found]
        stamp, unread = self.catalog.stamp, self.backlog.changes
        changed = {
            path: entry
            for path, entry in found.items()
            if (unread[path].found != entry if path in unread else stamp(path) != entry.stamp)
        }
        # A named file is read whatever its stamp says: a write through a mapping may not change it.
        for path in hinted:
            if (entry := self.tree.look(path) if path else None) is not None:
                changed[path] = entry
                if entry.skip:
                    self.access.notice(path)
            elif path not in found:
                gone.append(path)
        self.access.survey(entered, changed.keys() | (hinted - {""}))
        if any(path in self.catalog.places for path in gone):
            self.changed_at = time.monotonic()
        self.catalog.remove(gone)
        self.backlog.forget(gone)
        if "" in folders:
            self.swept_at = time.monotonic()
        return changed

    def _walk(self, folders: list[str]) -> tuple[dict[str, Found], list[str], set[str]]:
        """What is below these folders now, what we held below them, and the folders that were entered."""
        found: dict[str, Found] = {}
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
            known = [*filter(below, self.catalog.places), *filter(below, self.backlog.changes)]
            for folder in {*old, *filter(below, self._folders)} - entered:
                self._folders.discard(folder)
                self.watcher.leave(folder)
        self._folders |= entered
        return found, known, entered

    def _holds(self, record: FileRecord) -> bool:
        held = self.catalog.find(record.path)
        return (
            held is not None and held[0].stamps[held[1]] == record.stamp and held[0].record(held[1]) == record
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
