"""Keeping one model's vectors up with the documents, in the background."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from indexer.analysis.embedding.model import cache_folder, name_of, stamps_of
from indexer.api import Deadline, KartotekaError, Role
from indexer.live.embedding import READY_SECONDS, ModelWorkers
from indexer.live.workers import ClosedError, WorkerError
from indexer.search.ranking.docs.editions.choice import Choice
from indexer.search.ranking.docs.neutral import NEUTRAL_QUESTIONS
from indexer.search.ranking.docs.pages import PageTable
from indexer.store.arrays import Array
from indexer.store.corpus import Corpus
from indexer.store.snapshot import Snapshot
from indexer.store.vector_cache import VectorCache
from indexer.store.vectors import Vectors

log = logging.getLogger(__name__)

_BATCH = 32  # passages: about a second's work
_FEW = 32  # in all; they take less time than loading the model again
_ROUND_SECONDS = 10.0  # then the documents are looked at again, so that a saved page does not wait for all
_RETRY_SECONDS = 30.0  # but the first failure, such as a killed worker, is followed by another try at once
_ROLES: tuple[Role, ...] = ("reader", "editor")  # in this order: no public page waits for a private one


class Embedder:
    def __init__(self, folder: Path, index_dir: Path, snapshot_of: Callable[[Role], Snapshot]) -> None:
        self.name, self._snapshot_of = name_of(folder), snapshot_of
        self._folder, self._stamps = folder, stamps_of(folder)
        own = cache_folder(index_dir, folder)
        self.vectors, self._workers = Vectors(VectorCache(own)), ModelWorkers(folder, own)
        self.failure: str | None = None
        self._roles: frozenset[Role] = frozenset()
        self._due, self._closed = threading.Event(), threading.Event()
        threading.Thread(target=self._run, name="embedder", daemon=True).start()

    def is_outdated(self) -> bool:
        """Whether a new worker would load another model than the one that these vectors are of."""
        return self._closed.is_set() or stamps_of(self._folder) not in (self._stamps, [])

    def follow(self, role: Role, *, is_behind: bool = True) -> None:
        """From now on, the documents that this role sees are embedded."""
        if is_behind or role not in self._roles:
            self._roles |= {role}
            self.wake()

    def wake(self) -> None:
        self._due.set()

    def questions(self, texts: Sequence[str], wait: Deadline) -> list[bytes] | None:
        """None while the model is loading, or if it fails."""
        try:
            return None if self.failure else self._workers.questions(texts, wait)
        except WorkerError as error:
            self._fail(error)
            self.wake()
        except (ClosedError, RuntimeError):
            if not self._closed.is_set():
                raise
        return None

    def close(self) -> None:
        self._closed.set()
        self.wake()
        self._workers.close()
        self.vectors.cache.close()

    def _run(self) -> None:
        has_expired = has_failed = False
        while not self._closed.is_set():
            self._due.wait(READY_SECONDS)
            self._due.clear()
            try:
                self._catch_up()
                if self._roles and not has_expired:
                    self.vectors.cache.expire()
                    has_expired = True
                has_failed = False
            except Exception as error:
                if not self._closed.is_set():
                    self._fail(error)
                    self._closed.wait(_RETRY_SECONDS * has_failed)
                    has_failed = True
                    self.wake()
        self.vectors.cache.close()  # the last batch may have opened it again

    def _catch_up(self) -> None:
        if self._roles and not self._closed.is_set():
            self._workers.get_ready()
            self.failure = None
            self.questions([text for texts in NEUTRAL_QUESTIONS.values() for text in texts], Deadline())
            try:
                while any(self._round(role) for role in _ROLES if role in self._roles):
                    pass
            finally:
                self._workers.rest()

    def _round(self, role: Role) -> bool:
        """Whether there was anything to do."""
        snapshot, end = self._snapshot_of(role), time.monotonic() + _ROUND_SECONDS
        corpus = snapshot.derived(Corpus, "docs")
        numbers = np.flatnonzero(corpus.visible & ~self.vectors.embedded(corpus))
        numbers = _by_urgency(snapshot, numbers) if len(numbers) > _FEW else numbers
        for start in range(0, len(numbers), _BATCH):
            if self._closed.is_set() or time.monotonic() > end:
                break
            if texts := self.vectors.lacking(corpus, batch := numbers[start : start + _BATCH]):
                made = self._workers.passages(list(texts.values()), among_many=len(numbers) > _FEW)
                if self.is_outdated():
                    self.close()  # the next call makes its successor
                    break
                self.vectors.add(corpus, batch, dict(zip(texts, made, strict=True)))
        return len(numbers) > 0 and not self._closed.is_set()

    def _fail(self, error: Exception) -> None:
        if self.failure is None:
            log.error("The model %s failed: %s", self.name, error)
        self.failure = (
            error.message
            if isinstance(error, KartotekaError)
            else f"The model {self.name} failed, so ranking goes by words; the log has the cause. "
            "It is tried again. `kartoteka model get --again` replaces a damaged download."
        )


def _by_urgency(snapshot: Snapshot, numbers: Array) -> Array:
    """Each page's opening first; release notes and old versions last."""
    priors = Choice(snapshot, "").priors(wants_history=False)[numbers]
    ordered: Array = numbers[np.lexsort((~snapshot.derived(PageTable).opens_page[numbers], -priors))]
    return ordered
