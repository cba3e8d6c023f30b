"""One file to its chunks. Parsers are imported on first use, which is in a worker."""

from indexer.analysis.code.chunks import analyse_code
from indexer.analysis.code.languages import is_code
from indexer.analysis.documents.chunks import analyse_document
from indexer.analysis.documents.formats import is_document
from indexer.analysis.model import Analysis, ChunkKind


def has_chunks(kind: ChunkKind, path: str) -> bool:
    return is_document(path) if kind == "docs" else is_code(path) and not is_document(path)


def analyse(kind: ChunkKind, path: str, text: bytes, *, parse: bool = True) -> Analysis:
    """With `parse` off, for a file that a parser cannot survive, the text is only cut into chunks.

    A failure that may pass is raised: `TimeoutError` or `MemoryError`.
    """
    return (analyse_document if kind == "docs" else analyse_code)(path, text, parse=parse)
