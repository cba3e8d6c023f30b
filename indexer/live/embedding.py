"""A model in worker processes: one that stays for questions, and one of low priority for many passages."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from functools import lru_cache
from pathlib import Path

from indexer.analysis.embedding.gist import gist
from indexer.deadline import Deadline
from indexer.live.workers import Workers
from kartoteka.system import cores, lower_priority

READY_SECONDS = 120.0  # how often to ask, so that the pool does not retire the worker for questions

_CACHED_QUESTIONS = 256
_MOST_THREADS = 8
_CHECK_SECONDS = 0.05


class ModelWorkers:
    """A model that crashes, or takes all memory, costs a worker and not the engine."""

    def __init__(self, folder: Path, cache_folder: Path) -> None:
        self._model = folder, cache_folder
        self._standing, self._bulk = Workers(), Workers()
        self._turns = ThreadPoolExecutor(1, "questions")  # two calls at once would load the model twice
        self._asked = lru_cache(_CACHED_QUESTIONS)(self._ask)

    def questions(self, texts: Sequence[str], deadline: Deadline) -> list[bytes] | None:
        """None if the model is not there in time."""
        futures = list(map(self._asked, texts))
        while wait(futures, min(_CHECK_SECONDS, deadline.remaining()), FIRST_EXCEPTION).not_done:
            if any(future.done() and future.exception() for future in futures) or not deadline.remaining():
                break
        if error := next((each.exception() for each in futures if each.done() and each.exception()), None):
            self._asked.cache_clear()
            raise error
        return [future.result()[0] for future in futures] if all(map(Future.done, futures)) else None

    def passages(self, texts: list[tuple[str, str]], *, among_many: bool) -> list[bytes]:
        """A few are not worth another process. They take turns with the questions."""
        if among_many:
            return self._bulk.run(_encode_passages, *self._model, texts, min(cores(), _MOST_THREADS), True)
        return [self._in_turn(_encode_passages, [text], 1, False).result()[0] for text in texts]

    def get_ready(self) -> None:
        self._ask("?").result()

    def rest(self) -> None:
        """Gives back the memory of the worker for passages."""
        self._bulk, done = Workers(), self._bulk
        done.close()

    def close(self) -> None:
        self._standing.close()
        self._bulk.close()
        self._turns.shutdown(wait=False)

    def _ask(self, text: str) -> Future[list[bytes]]:
        return self._in_turn(_encode_question, text)

    def _in_turn(self, job: Callable[..., list[bytes]], *args: object) -> Future[list[bytes]]:
        return self._turns.submit(lambda: self._standing.run(job, *self._model, *args))


def _encode_question(folder: Path, cache_folder: Path, text: str) -> list[bytes]:
    from indexer.analysis.embedding.encoder import encode

    return encode(folder, cache_folder, [text], True, 1)


def _encode_passages(
    folder: Path, cache_folder: Path, texts: list[tuple[str, str]], threads: int, in_background: bool
) -> list[bytes]:
    if in_background:
        lower_priority()
    from indexer.analysis.embedding.encoder import encode

    return encode(folder, cache_folder, [gist(*text) for text in texts], False, threads)
