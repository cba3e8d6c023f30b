"""Reading pages for their links: in workers, when a call first asks, and once for each text."""

import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from indexer.analysis.documents.links.model import Page, PageFormat
from indexer.deadline import Deadline
from indexer.errors import KartotekaError
from indexer.live.workers import NoWorkerError, WorkerError, Workers
from indexer.store.snapshot import File

Key = tuple[PageFormat, int]  # with the digest of a text
Batch = list[tuple[Key, bytes]]

_CHECK_SECONDS = 0.05
_MOST_ASKERS = 32
_BATCH_BYTES = 1024 * 1024
# A scan manages megabytes a second; one that needs this long has hung.
_BASE_SECONDS = 20.0
_SECONDS_PER_BYTE = 2e-6


class LinkReader:
    """It keeps the pages that the latest askers last wanted, whichever segment holds them by now."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._kept: dict[Hashable, dict[Key, Page]] = {}
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1)

    def pages(self, asker: Hashable, files: Sequence[tuple[PageFormat, File]]) -> list[Page]:
        """At the call's deadline it raises, and the reading goes on for the next call."""
        keys = [(kind, file.digest) for kind, file in files]
        wanted = {key: file for key, (_, file) in zip(keys, files, strict=True)}
        if len(known := self._known(asker, wanted)) < len(wanted):
            reading = self._thread.submit(self._completed, asker, wanted)
            while not wait([reading], _CHECK_SECONDS).done:
                Deadline.current().check()
            known = reading.result()
        return [known.get(key, Page(whole=False)) for key in keys]

    def _known(self, asker: Hashable, wanted: dict[Key, File]) -> dict[Key, Page]:
        with self._lock:
            known = {key: kept[key] for kept in self._kept.values() for key in wanted if key in kept}
            self._kept.pop(asker, None)
            self._kept = dict(list(self._kept.items())[-_MOST_ASKERS:]) | {asker: known.copy()}
        return known

    def _completed(self, asker: Hashable, wanted: dict[Key, File]) -> dict[Key, Page]:
        known = self._known(asker, wanted)
        missing = [(key, file) for key, file in wanted.items() if key not in known]
        for pages in self._workers.each(self._read, _batches(missing)):
            known |= pages
            with self._lock:
                self._kept.setdefault(asker, {}).update(pages)
        return known

    def _read(self, batch: Batch) -> dict[Key, Page]:
        """A page that fails its worker is left out, and so is tried again after the next change."""
        seconds = _BASE_SECONDS + _SECONDS_PER_BYTE * sum(len(text) for _, text in batch)
        try:
            return self._workers.run(_read_batch, batch, timeout=seconds, urgent=True)
        except NoWorkerError as error:
            raise KartotekaError(
                "unavailable",
                f"Links cannot be read now: {error}. If it lasts, restart the engine (`kartoteka stop`).",
            ) from error
        except WorkerError:
            half = len(batch) // 2
            return self._read(batch[:half]) | self._read(batch[half:]) if half else {}


def _batches(files: Iterable[tuple[Key, File]]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for key, file in files:
        batch.append((key, file.text()))
        if (size := size + file.size) >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read_batch(batch: Batch) -> dict[Key, Page]:
    from indexer.analysis.documents.links.page import read_page

    return {key: read_page(key[0], text) for key, text in batch}
