"""What a request that names a model gets of it: meaning, and how far embedding has come."""

import time
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from indexer.api import KartotekaError
from indexer.api.results import EmbeddingStatus
from indexer.engine.inquiry import Inquiry
from indexer.search.ranking.docs.meaning import Meaning
from indexer.search.ranking.docs.pages import PageTable
from indexer.store.corpus import Corpus
from indexer.store.snapshot import Snapshot

if TYPE_CHECKING:
    from indexer.engine.embedder import Embedder

_WAITING_SHARE = 0.5  # of the time left, for a model that is loading
_WORTH_TELLING = 0.98  # above it, only the pages that were just saved lack their vectors
_POLL_SECONDS = 0.1


def meaning_of(inquiry: Inquiry, snapshot: Snapshot, text: str) -> Meaning | None:
    """None if ranking is by words alone."""
    if not inquiry.request.model:
        return None
    embedder, status = _progress(inquiry, snapshot)
    found = None
    if status["embedded"]:
        wait = inquiry.deadline.sooner(_WAITING_SHARE * inquiry.deadline.remaining())
        found = Meaning.of(
            snapshot.derived(PageTable), embedder.vectors, partial(embedder.questions, wait=wait), text
        )
    if embedder.failure:
        inquiry.note("model_failed")
    elif status["embedded"] < _WORTH_TELLING * status["passages"]:
        share = 100 * status["embedded"] // status["passages"]
        inquiry.note("embedding" if inquiry.engine.options.watch else "unembedded", share)
    elif found is None and status["embedded"]:
        inquiry.note("model_loading")
    return found


def embedding_status(inquiry: Inquiry, snapshot: Snapshot) -> tuple[EmbeddingStatus, list[str]]:
    """With what is wrong."""
    embedder, status = _progress(inquiry, snapshot)
    problems = [embedder.failure] if embedder.failure else []
    if reason := embedder.vectors.cache.unsaved_reason:
        problems.append(
            f"Vectors cannot be saved ({reason}), so they are kept in memory. "
            "Free some space or choose another --index-dir, and restart."
        )
    return status, problems


def await_vectors(inquiry: Inquiry) -> None:
    while True:
        embedder, status = _progress(inquiry, inquiry.snapshot("docs"), follow=True)
        if embedder.failure:
            raise KartotekaError("unavailable", embedder.failure)
        if status["embedded"] == status["passages"]:
            return
        if not inquiry.waiting("Embedding documents", status["embedded"] / status["passages"]):
            inquiry.wait.check()
        time.sleep(_POLL_SECONDS)


def _progress(
    inquiry: Inquiry, snapshot: Snapshot, *, follow: bool = False
) -> tuple["Embedder", EmbeddingStatus]:
    """A command's own engine ends too soon to embed anything, unless it is told to."""
    assert inquiry.request.model
    embedder, corpus = inquiry.engine.embedder(inquiry.request.model), snapshot.derived(Corpus, "docs")
    embedded = int(np.count_nonzero(embedder.vectors.embedded(corpus)))
    if inquiry.engine.options.watch or (follow and embedded < corpus.count):
        embedder.follow(inquiry.request.role, is_behind=embedded < corpus.count)
    return embedder, EmbeddingStatus(model=embedder.name, embedded=embedded, passages=corpus.count)
