"""Sharing one index folder with other processes.

Each process keeps its own catalog true to the disk, and treats the folder as a cache: it adopts a
saved file only if that is the version it needs. So no process can make another one stale, and
any of them may die at any moment.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

import numpy as np

from indexer.analysis.model import CHUNK_KINDS
from indexer.live.mirror import Mirror
from indexer.store.chunks import Chunks
from indexer.store.files import Files
from indexer.store.folder import Listing
from indexer.store.segment import FILES, Segment

_WRITE_WAIT_SECONDS = 5.0
_TURN_POLL_SECONDS = 0.1


class Sharing:
    def __init__(self, mirror: Mirror, announce: Callable[[], None]) -> None:
        self._mirror, self._folder = mirror, mirror.folder
        self._announce = announce
        self._adopted: dict[str, int] | None = None
        self._listed: Listing = {FILES: {}}
        self._ignored: set[str] = set()
        self.busy = threading.RLock()
        self.problem: str | None = None

    def ignore_saved(self) -> None:
        """For a rebuild: nothing that is saved now will be adopted."""
        self._ignored = set(self._folder.listing()[FILES])

    def adopt(self) -> bool:
        """Takes over what others have saved since we last looked. True if there was a new commit."""
        with self.busy:
            generations = self._folder.generations()
            if generations == self._adopted:
                return False
            self._adopted = generations
            self._listed = self._folder.listing()
            self._adopt(self._listed)
        self._announce()
        return True

    def lists_others(self) -> bool:
        """Whether the last commit that we adopted has files live that we do not."""
        with self._mirror.lock:
            holdings = self._mirror.catalog.holdings
            return any(
                segment_id not in holdings or len(deleted) != np.count_nonzero(~holdings[segment_id].live)
                for segment_id, deleted in self._listed[FILES].items()
            )

    def _adopt(self, listing: Listing) -> None:
        mirror = self._mirror
        for segment_id, deleted in listing[FILES].items():
            if holding := mirror.catalog.holdings.get(segment_id):
                self._adopt_chunks(holding.segment, listing)
            elif segment_id not in self._ignored and (buffer := self._folder.open(FILES, segment_id)):
                segment = Segment(segment_id, buffer)
                self._adopt_chunks(segment, listing)
                with mirror.lock:
                    mirror.catalog.add(segment, self._wanted(segment.files, deleted))

    def _adopt_chunks(self, segment: Segment, listing: Listing) -> None:
        for kind in CHUNK_KINDS:
            if (
                kind not in segment.chunks
                and segment.id in listing[kind]
                and (buffer := self._folder.open(kind, segment.id))
            ):
                segment.chunks[kind] = Chunks(buffer)

    def _wanted(self, files: Files, deleted: set[int]) -> list[int]:
        pending, catalog = self._mirror.pending, self._mirror.catalog
        wanted = []
        for number, path in enumerate(files.paths):
            if number in deleted:
                continue
            if entry := pending.get(path):
                if entry.stamp == files.stamps[number]:
                    del pending[path]
                    wanted.append(number)
            elif (held := catalog.find(path)) and held[0].identity(held[1]) == files.identity(number):
                wanted.append(number)
        return wanted

    def save(self) -> None:
        """Commits our catalog. If that fails we go on from memory, and try again after the next change."""
        mirror = self._mirror
        try:
            self._folder.prepare()
            with self.busy, self._folder.lock("write").acquire(_WRITE_WAIT_SECONDS):
                self.adopt()
                with mirror.lock:
                    holdings = [h for h in mirror.catalog.holdings.values() if h.segment.files.grams]
                    mirror.unsaved = len(holdings) < len(mirror.catalog.holdings)
                self._folder.commit(holdings)
                self._adopted = self._folder.generations()
            self.problem = None
        except TimeoutError:
            mirror.note_change()  # busy, not broken
        except OSError as error:
            mirror.unsaved = False
            self.problem = (
                f"The index cannot be saved ({error.strerror or error}), so it is kept in memory. "
                "Free some space, or choose another --index-dir."
            )

    @contextlib.contextmanager
    def turn(self, work: str, needed: Callable[[], bool], patience: float) -> Iterator[None]:
        """Waits while another process does this work, adopting its results.

        The lock only avoids double work, so a holder that commits nothing for `patience` seconds
        is not waited for.
        """
        with contextlib.ExitStack() as held:
            last_news = time.monotonic()
            while needed() and time.monotonic() - last_news < patience:
                try:
                    held.enter_context(self._folder.lock(work).acquire(_TURN_POLL_SECONDS))
                    break
                except TimeoutError:
                    if self.adopt():
                        last_news = time.monotonic()
                except OSError:
                    break
            self.adopt()
            yield
