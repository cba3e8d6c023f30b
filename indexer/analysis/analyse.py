"""One file to its chunks. Parsers are imported on first use, which is in a worker."""

from indexer.analysis.code.chunks import analyse_code, analyse_settings
from indexer.analysis.code.languages import is_code, is_template, settings_format_of
from indexer.analysis.documents.chunks import analyse_document
from indexer.analysis.limits import is_data
from indexer.analysis.model import Analysis, ChunkKind
from indexer.text.formats import format_of, is_document, may_be_document


def has_chunks(kind: ChunkKind, path: str, head: bytes = b"") -> bool:
    """Without the start of its text, whether it may have some."""
    if kind == "docs":
        return is_document(path, head) if head else may_be_document(path)
    return (is_code(path, head) or is_template(path)) and format_of(path, head) in (None, "notebook")


def is_analysed(kind: ChunkKind, path: str, head: bytes, size: int) -> bool:
    """Settings have an outline and no chunks. The start of a text tells a script, and with its size, data."""
    if kind == "code" and (settings := settings_format_of(path)):
        return not is_data(path, settings.name, head, size)
    return has_chunks(kind, path, head)


def analyse(kind: ChunkKind, path: str, text: bytes, *, parse: bool = True) -> Analysis:
    """With `parse` off, for a file that a parser cannot survive, the text is only cut into chunks.

    A failure that may pass is raised: `TimeoutError` or `MemoryError`.
    """
    if kind == "code" and settings_format_of(path):
        return analyse_settings(path, text, parse=parse)
    if kind == "code" and format_of(path) == "notebook":
        from indexer.analysis.code.notebooks import code_of

        code, is_python = code_of(text)
        return analyse_code(path, code, parse=parse and is_python)
    return (analyse_document if kind == "docs" else analyse_code)(path, text, parse=parse)
