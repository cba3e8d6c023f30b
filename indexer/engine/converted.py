"""What answers say of the documents that are converted before they are read, and of those that cannot be."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from indexer.analysis.documents.refusals import REASONS, REFUSED, refusal_in
from indexer.api.results import IndexStatus
from indexer.api.sizes import clipped, cut_line
from indexer.engine.citations import name_of
from indexer.engine.inquiry import Inquiry
from indexer.search.symbols.outlines import cell_at
from indexer.store.corpus import StoredChunk
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.formats import is_binary_document
from indexer.text.globs import Globs

_MOST_NAMED = 3
_MOST_LISTED = 20
_JSON_ESCAPES = ('"', "\\", "\t")


def unread_documents(inquiry: Inquiry, snapshot: Snapshot) -> dict[str, str]:
    """By name, the cause for each. Only a project that may have some waits to find out, if not for long."""
    views = [] if any(each.building for each in inquiry.roots.all_workspaces) else snapshot.all_views
    if any("docs" not in view.segment.chunks and view.derived(_may_be_refused) for view in views):
        snapshot = inquiry.snapshot("docs", reads=is_binary_document)
    causes = (
        (name_of(File(view, number)), refusal_in(chunks.structures[number]))
        for view in snapshot.all_views
        if (chunks := view.segment.chunks.get("docs")) is not None
        for number in chunks.files_defining(REFUSED).tolist()
        if view.visible[number]
    )
    return {name: cause for name, cause in sorted(causes) if cause}


def tell_unread(status: IndexStatus, causes: dict[str, str]) -> None:
    status["skipped"] |= Counter(sorted(causes.values()))
    if causes:
        status["unread"] = {
            cut_line(name): REASONS[cause] for name, cause in islice(causes.items(), _MOST_LISTED)
        }


def _may_be_refused(view: SegmentView) -> bool:
    """HTML and manual pages are read however faulty, and are not worth the wait."""
    formats = (File(view, number).format for number in view.visible.nonzero()[0].tolist())
    return any(each in ("pdf", "docx", "notebook", "openapi") for each in formats)


def note_markup(inquiry: Inquiry, snapshot: Snapshot, file: File, line: int) -> None:
    """For lines that are shown as they are on disk."""
    if file.format == "notebook" and (cell := cell_at(snapshot, file, line)):
        inquiry.note("in_cell", cell)
    elif file.format in ("html", "man") and not is_binary_document(file.path):
        inquiry.note("markup_shown")


def note_cells(inquiry: Inquiry, snapshot: Snapshot, chunks: Sequence[StoredChunk]) -> None:
    """Of the first results of a search in code."""
    own = [each for each in chunks[:_MOST_NAMED] if each.file.format == "notebook"]
    cells = ((each, cell_at(snapshot, each.file, each.line)) for each in own if each.label)
    if places := [f"{clipped(each.label)} is in cell {cell}" for each, cell in cells]:
        inquiry.note("cells", places)


def note_unsearched(inquiry: Inquiry, snapshot: Snapshot, globs: Globs | None, query: str) -> None:
    """Why exact search may have missed a text that a reader of a document sees."""
    chosen = [(view, view.select(globs)) for view in snapshot.views]
    if any(sign in query for sign in _JSON_ESCAPES) and any(
        mask[view.derived(_notebooks)].any() for view, mask in chosen
    ):
        inquiry.note("json_escapes")
    if count := sum(int((mask & (view.files.original_sizes > 0)).sum()) for view, mask in chosen):
        inquiry.note("binary_documents", count)


def _notebooks(view: SegmentView) -> list[int]:
    return [number for number, path in enumerate(view.files.paths) if path.endswith(".ipynb")]
