"""How a result names a stretch of a document."""

from indexer.analysis.documents.parts import part_in
from indexer.api.results import Citation
from indexer.api.sizes import clipped
from indexer.search.ranking.docs.extracts import Extract
from indexer.store.library import is_private, row_of
from indexer.store.snapshot import File

SEPARATOR = " > "


def id_of(file: File) -> str | None:
    return file.view.origin.prefix + row.id if (row := row_of(file)) else None


def name_of(file: File) -> str:
    """What reaches a document: its path, or its id if it lies outside the root."""
    return (file.view.origin.external and id_of(file)) or file.path


def citation_of(extract: Extract) -> Citation:
    file = extract.file
    citation: Citation = {
        "file": None if file.view.origin.external else file.path,
        "heading": clipped("".join(extract.headings[-1:])),
        "line": extract.line,
        "end_line": extract.end_line,
    }
    if file.format in ("pdf", "notebook") and (part := part_in("".join(extract.headings[-1:]))):
        citation["page" if part.name == "page" else "cell"] = part.first
    if row := row_of(file):
        citation["id"], citation["title"] = file.view.origin.prefix + row.id, clipped(row.title)
        citation["url"] = row.url
    if is_private(file):
        citation["public"] = False
    return citation
