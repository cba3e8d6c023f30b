"""Listing files."""

import re

from indexer.api.requests import ListFiles
from indexer.api.results import FileList
from indexer.engine.inquiry import Inquiry
from indexer.engine.paging import Pager
from indexer.engine.probes import why_no_file
from indexer.engine.spread import spread_of
from indexer.text.globs import Globs, escape


def list_files(inquiry: Inquiry, request: ListFiles) -> FileList:
    filters = inquiry.globs(request.globs), _extension_globs(request.extensions)
    pager, snapshot = Pager(inquiry, request), inquiry.snapshot()
    listed = snapshot.files(*filters, after=tuple(pager.stored) or None)
    files, cursor = pager.take(snapshot, ((file.key, inquiry.cite(file)) for file in listed), request.chars)
    if not (total := snapshot.count(*filters)) and not why_no_file(inquiry, snapshot, filters[0]):
        inquiry.note("no_such_extension")
    if request.compact and cursor and not request.cursor:
        inquiry.note("files_by_folder", spread_of(snapshot.paths(*filters)))
    return FileList(files=files, total=total, next_cursor=cursor)


def _extension_globs(extension: str | None) -> Globs | None:
    names = [name for part in re.split(r"[,\s]+", extension or "") if (name := part.lstrip("*."))]
    either_case = (
        "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else escape(c) for c in name) for name in names
    )
    return Globs([f"*.{name}" for name in either_case]) if names else None
