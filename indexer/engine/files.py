"""Listing files and reading their lines."""

import re

from indexer.api import KartotekaError
from indexer.api.requests import ListFiles, ReadSnippet
from indexer.api.results import FileList, Snippet
from indexer.api.sizes import CUT, json_chars
from indexer.engine.inquiry import Inquiry
from indexer.engine.locating import lines_of_symbol
from indexer.engine.paging import Pager
from indexer.engine.probes import note_guess, why_no_file
from indexer.store.snapshot import File
from indexer.text.globs import Globs, escape


def list_files(inquiry: Inquiry, request: ListFiles) -> FileList:
    filters = inquiry.globs(request.globs), _extension_globs(request.extensions)
    pager, snapshot = Pager(inquiry, request), inquiry.snapshot()
    listed = snapshot.files(*filters, after=tuple(pager.stored) or None)
    files, cursor = pager.take(snapshot, ((file.key, inquiry.cite(file)) for file in listed), request.chars)
    if not (total := snapshot.count(*filters)) and not why_no_file(inquiry, snapshot, filters[0]):
        inquiry.note("no_such_extension")
    return FileList(files=files, total=total, next_cursor=cursor)


def _extension_globs(extension: str | None) -> Globs | None:
    names = [name for part in re.split(r"[,\s]+", extension or "") if (name := part.lstrip("*."))]
    either_case = (
        "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else escape(c) for c in name) for name in names
    )
    return Globs([f"*.{name}" for name in either_case]) if names else None


def read_snippet(inquiry: Inquiry, request: ReadSnippet) -> Snippet:
    snapshot = inquiry.snapshot(reads=inquiry.resolver.reads(request.path))
    target = inquiry.resolver.target(snapshot, request.path)
    start, end, others = request.start_line, request.end_line, list[str]()
    if symbol := request.symbol or target.symbol:
        first, end, others = lines_of_symbol(snapshot, target.file, symbol)
        # A start_line inside the definition continues one that did not fit.
        start = start if first < start <= end else first
    elif target.start_line and start == 1:
        start, end = target.start_line, end or target.end_line
    chars = request.range_chars if end and not symbol else request.chars
    snippet = _snippet(inquiry, target.file, start, end, chars)
    if others:
        inquiry.note("also_defined", others)
    note_guess(inquiry, target.file)
    return snippet


def _snippet(inquiry: Inquiry, file: File, start: int, end: int | None, chars: int) -> Snippet:
    total = file.line_count
    if end is not None and end < start:
        raise KartotekaError("invalid_argument", f"end_line {end} is before start_line {start}. Swap them.")
    if start > max(1, total):
        raise KartotekaError(
            "invalid_argument", f"start_line {start} is past the end: the file has {total} lines."
        )
    last = min(end or total, total)
    chars -= json_chars(file.path)
    lines, is_cut = _fitting(file.lines(start, min(last, start + chars // 2)), chars)
    stop = start + len(lines) - 1
    if is_cut or stop < last:
        inquiry.note("line_cut" if is_cut else "snippet_full")
    if stop < last:
        inquiry.note("snippet_goes_on", stop + 1)
    content = "\n".join(lines)
    return Snippet(
        file=inquiry.cite(file), start_line=start, end_line=stop, total_lines=total, content=content
    )


def _fitting(lines: list[str], chars: int) -> tuple[list[str], bool]:
    for number, line in enumerate(lines):
        # The quotes that json_chars counts stand for the escaped line end.
        if (size := json_chars(line[: chars + 1])) > chars:
            if number:
                return lines[:number], False
            while json_chars(line := line[:chars]) > chars:
                line = line[: len(line) * 3 // 4]
            return [line + CUT], True
        chars -= size
    return lines, False
