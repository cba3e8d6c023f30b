"""The documents' table of a package: its pages, and its source read as a reference."""

from collections.abc import Iterator

import numpy as np

from indexer.analysis.code.languages import language_of
from indexer.analysis.reference import Page, analyse_page, read_pages, without_repeats
from indexer.live.analysing import Analyst
from indexer.live.workers import NoWorkerError, WorkerError, Workers
from indexer.store.arrays import Array
from indexer.store.chunks import Chunks, build_chunks, merge_chunks
from indexer.store.files import Files
from indexer.store.segment import Segment, file_name
from indexer.text.formats import is_document

_Text = tuple[int, str, bytes]

_BATCH_BYTES = 128 * 1024  # small, so that even a small package uses every worker
_PAGES_A_BATCH = 40
_SECONDS = 60.0


def documents_of(segment: Segment, sources: frozenset[str], workers: Workers) -> Chunks:
    """Of its source files, those at these paths are read."""
    count = len(segment.files)

    def read(batch: list[_Text]) -> list[Page]:
        """A file that fails its parser costs only its own sections."""
        try:
            return workers.run(read_pages, batch, timeout=_SECONDS)
        except NoWorkerError:
            raise
        except WorkerError:
            return [page for each in batch for page in read([each])] if len(batch) > 1 else []

    pages = without_repeats(
        [page for own in workers.each(read, _batches(segment.files, sources)) for page in own]
    )

    def build(batch: list[Page]) -> tuple[bytes, Array]:
        numbers = np.arange(count)
        own = np.isin(numbers, [page[0] for page in batch])
        return workers.run_anywhere(_build, batch, count), np.where(own, numbers, -1)

    batches = [pages[start : start + _PAGES_A_BATCH] for start in range(0, len(pages), _PAGES_A_BATCH)]
    documents = bytes(Analyst(workers).add_chunks(segment, "docs").arrays.buffer)
    tables = [(documents, np.arange(count)), *workers.each(build, batches)]
    return Chunks(workers.run_anywhere(merge_chunks, file_name("docs", segment.id), tables, count))


def _batches(files: Files, sources: frozenset[str]) -> Iterator[list[_Text]]:
    batch, size = list[_Text](), 0
    for number, path in enumerate(files.paths):
        if path in sources and language_of(path) and not is_document(path):
            batch.append((number, path, files.text_of(number)))
            if (size := size + len(batch[-1][2])) >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    yield from [batch] if batch else ()


def _build(pages: list[Page], count: int) -> bytes:
    return build_chunks("", {number: analyse_page(path, entries) for number, path, entries in pages}, count)
