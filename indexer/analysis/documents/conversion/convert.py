"""From a document to its packed rendition, if it needs one."""

from importlib import import_module
from pathlib import PurePosixPath

from indexer.analysis.documents.conversion.draft import Draft
from indexer.analysis.documents.payloads import has_payload
from indexer.analysis.documents.refusals import RefusedError
from indexer.analysis.limits import is_parsable_document
from indexer.text.formats import CONVERTED, format_of

_LFS_POINTER = b"version https://git-lfs."


def convert(path: str, content: bytes) -> bytes | None:
    """None if the text is read as it is. Raises `RefusedError`."""
    kind = format_of(path, content) or "text"
    if kind not in CONVERTED and not (
        (kind == "mdx" or has_payload(content)) and is_parsable_document(content)
    ):
        return None
    if content.startswith(_LFS_POINTER):
        raise RefusedError("not_downloaded")
    converter = import_module(f"{__package__}.{kind if kind in CONVERTED else 'markup'}")
    try:
        draft: Draft = converter.convert(path, content)
    except RecursionError:
        raise RefusedError("damaged") from None
    return draft.packed(PurePosixPath(path).stem)
