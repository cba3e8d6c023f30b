"""The background work on one root's index: building, parsing, merging and saving."""

import logging
import threading
import time
from collections.abc import Callable

from indexer.analysis.model import CHUNK_KINDS, ChunkKind
from indexer.live import merging
from indexer.live.analysing import Analyst, is_quick
from indexer.live.building import build_pending, cost_of
from indexer.live.mirror import Mirror
from indexer.live.sharing import Sharing
from indexer.live.watcher import Watcher
from indexer.live.workers import ClosedError, Workers
from indexer.store.files import Files
from indexer.store.segment import Segment
from kartoteka.system import release_freed_memory

log = logging.getLogger(__name__)

_QUIET_SECONDS = 0.5  # after the last change, before parsing and saving
_LONGEST_UNSAVED_SECONDS = 30.0
_REST_FACTOR = 10  # following changes that nobody asks about takes at most a tenth of a core
SWEEP_SECONDS = 600.0  # between comparisons with the disk, while queries come
_TEXT_PATIENCE, _CHUNKS_PATIENCE = 8.0, 90.0  # several times what a segment takes
_RETRY_SECONDS = 5.0
MOST_RAW_SEGMENTS = 16
# While no one asks, a large file that grows all day is saved no faster than this.
_UNASKED_BYTES_PER_SECOND = 10_000
_LONGEST_REST_SECONDS = 600.0
_LARGE_FILE_BYTES = 256 * 1024


class Keeper:
    """Two threads: one for text, and one for chunks, so that exact search never waits for parsing."""

    def __init__(self, mirror: Mirror, workers: Workers, kinds: frozenset[ChunkKind]) -> None:
        self._mirror, self._workers = mirror, workers
        self.kinds = kinds  # the chunks that are built without being asked for
        self.analyst = Analyst(workers)
        self.news = threading.Condition()  # notified whenever something that a query waits for advances
        self.sharing = Sharing(mirror, self._announce)
        self.built_round = 0  # what became pending up to this round is indexed
        self.share_done = 0.0  # of the work under way, from 0 to 1
        self.failure: str | None = None
        self.queried_at = 0.0
        self._closed = threading.Event()
        self._text_wake, self._chunks_wake, self._hurry = (threading.Event() for _ in range(3))
        self._parsing: set[str] = set()
        self._parsing_now: set[str] = set()
        self._merging: set[str] = set()
        self._urgent = threading.Lock()
        self._tidying = threading.Lock()
        self._saved_at = self._rests_until = time.monotonic()

    def start(self, watcher: Callable[[], Watcher], *, rebuild: bool) -> None:
        def begin() -> None:
            if rebuild:
                self.sharing.ignore_saved()
            with self._mirror.lock:
                self._mirror.begin(watcher())
            self.sharing.adopt()
            self._mirror.unsaved |= self.sharing.lists_others()

        self._text_wake.set()
        for name, first, step, wake in (
            ("text", begin, self._keep_text, self._text_wake),
            ("parts", None, self._keep_chunks, self._chunks_wake),
        ):
            threading.Thread(
                target=self._loop, args=(first, step, wake), name=f"keeper-{name}", daemon=True
            ).start()

    def wake(self) -> None:
        """There are hints; they can wait for the keeper's own pace."""
        self._text_wake.set()

    def hurry(self) -> None:
        """A query is waiting."""
        self._hurry.set()
        self._text_wake.set()
        self._chunks_wake.set()

    def close(self) -> None:
        self._closed.set()
        self.hurry()
        self._announce()

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def _announce(self) -> None:
        with self.news:
            self.news.notify_all()

    def _loop(
        self, first: Callable[[], None] | None, step: Callable[[], None], wake: threading.Event
    ) -> None:
        while wake.wait() and not self.closed:
            wake.clear()
            try:
                if first:
                    first()
                    first = None
                step()
            except ClosedError:
                return
            except Exception as error:
                if self.closed:
                    return
                log.exception("Indexing failed")
                self.failure = f"Indexing failed ({type(error).__name__}) and is being retried; see the log."
                self._announce()
                self._closed.wait(_RETRY_SECONDS)
                self.failure = None
                wake.set()

    def _keep_text(self) -> None:
        mirror, began = self._mirror, time.monotonic()
        self._hurry.clear()
        with mirror.lock:
            mirror.catch_up(sweep=self.queried_at - mirror.swept_at > SWEEP_SECONDS)
            store_changed, mirror.store_changed = mirror.store_changed, False
        if store_changed:
            self.sharing.adopt()
        spent = time.monotonic() - began
        self._build()
        quiet = time.monotonic() - mirror.changed_at >= _QUIET_SECONDS
        overdue = time.monotonic() - self._saved_at >= _LONGEST_UNSAVED_SECONDS
        rested = self.queried_at > self._saved_at or time.monotonic() >= self._rests_until
        if mirror.unsaved and (quiet or overdue) and rested:
            self.tidy()
        elif self.raw_segments() > MOST_RAW_SEGMENTS:
            self._merge()
        self._chunks_wake.set()
        if mirror.unsaved:
            self._text_wake.set()
        self._hurry.wait(max(_QUIET_SECONDS / 2, _REST_FACTOR * spent))

    def _build(self) -> None:
        mirror = self._mirror
        while True:
            with mirror.lock:
                if mirror.pending and mirror.read_if_few(dict(mirror.pending)):
                    mirror.pending.clear()
                covered, total = mirror.rounds, sum(map(cost_of, mirror.pending.values()))
            if total:
                self._build_in_workers(total)
            self.built_round = covered
            self._announce()
            if not total:
                return

    def _build_in_workers(self, total: int) -> None:
        mirror = self._mirror

        def needed() -> bool:
            with mirror.lock:
                self.share_done = max(0.0, 1 - sum(map(cost_of, mirror.pending.values())) / total)
                return bool(mirror.pending) and not self.closed

        def done() -> None:
            with mirror.lock:
                if not needed() and not self.closed:
                    self.built_round = mirror.rounds
            self._announce()
            self.sharing.save()

        with self.sharing.turn("text", needed, _TEXT_PATIENCE):
            with mirror.lock:
                if mirror.read_if_few(dict(mirror.pending)):
                    return
            build_pending(mirror, self._workers, done)

    def _raw(self) -> list[Files]:
        holdings = list(self._mirror.catalog.holdings.values())
        return [segment.files for segment, _ in holdings if segment.files.grams is None]

    def raw_segments(self) -> int:
        return len(self._raw())

    def tidy(self) -> None:
        """Merges what is due and saves the result."""
        self.sharing.adopt()
        edited = sum(
            size for files in self._raw() for size in files.sizes.tolist() if size > _LARGE_FILE_BYTES
        )
        self._merge()
        self.sharing.save()
        release_freed_memory()
        self._saved_at = time.monotonic()
        self._rests_until = self._saved_at + min(edited / _UNASKED_BYTES_PER_SECOND, _LONGEST_REST_SECONDS)

    def finish(self, *, with_chunks: bool) -> None:
        """Returns once all that is in memory is saved, if need be with the chunks that were asked for."""
        if not self.built_round:
            return
        with self._tidying, self.sharing.busy:  # lets the background finish what it is at
            due = self._mirror.unsaved or not self._mirror.folder.generations()
        if due:
            self._merge()
            for kind in self.kinds if with_chunks else ():
                for segment in self.lacking(kind):
                    if is_quick(segment, kind):
                        self.parse_now(segment, kind)
            self.tidy()

    def parse_now(self, segment: Segment, kind: ChunkKind) -> None:
        """For a query that needs a small segment's chunks, ahead of the background work."""
        with self._urgent:
            if kind not in segment.chunks:
                self._parsing_now = {segment.id}
                try:
                    self.analyst.add_chunks(segment, kind, urgent=True)
                finally:
                    self._parsing_now = set()
                self._mirror.unsaved = True
                self.wake()

    def _merge(self) -> None:
        mirror = self._mirror
        with self._tidying:
            # New raw segments may come as fast as we merge, so the rounds are counted.
            for _ in range(len(mirror.catalog.holdings)):
                with mirror.lock:
                    group = merging.choose(
                        mirror.catalog.holdings.values(), self._parsing | self._parsing_now
                    )
                    self._merging = {holding.segment.id for holding in group}
                if not group:
                    return
                try:
                    merging.merge(mirror, self._workers, group)
                finally:
                    self._merging = set()
                    self._chunks_wake.set()

    def lacking(self, kind: ChunkKind) -> list[Segment]:
        return [
            h.segment for h in list(self._mirror.catalog.holdings.values()) if kind not in h.segment.chunks
        ]

    def _next_to_parse(self) -> tuple[Segment, ChunkKind] | None:
        """Documents first: they are few, and a raw segment waits until it is merged."""
        mirror = self._mirror
        with mirror.lock:
            if self.closed or self.built_round < max(1, mirror.rounds):
                return None
            for kind in CHUNK_KINDS:
                for segment in self.lacking(kind) if kind in self.kinds else ():
                    if segment.files.grams and segment.id not in self._merging:
                        self._parsing = {segment.id}
                        return segment, kind
        return None

    def _keep_chunks(self) -> None:
        try:
            with self.sharing.turn("parts", lambda: self._next_to_parse() is not None, _CHUNKS_PATIENCE):
                while job := self._next_to_parse():
                    self._parse(*job)
        finally:
            self._parsing = set()

    def _parse(self, segment: Segment, kind: ChunkKind) -> None:
        total = sum(h.segment.files.offsets[-1] for h in list(self._mirror.catalog.holdings.values())) + 1
        self.share_done = max(0.0, 1 - sum(other.files.offsets[-1] for other in self.lacking(kind)) / total)

        def advance(size: int) -> None:
            self.share_done = min(1.0, self.share_done + size / total)

        self.analyst.add_chunks(segment, kind, advance=advance)
        self._announce()
        self.sharing.save()
        self._mirror.unsaved = True  # with its chunks it may now merge with others
        self.wake()
