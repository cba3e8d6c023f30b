"""Reading a file's lines: a range, a definition by its name, or the one around a line."""

import re

from indexer.analysis.documents.rendition import Rendition
from indexer.api import KartotekaError
from indexer.api.requests import ReadSnippet
from indexer.api.results import Snippet
from indexer.api.sizes import CUT, clipped, json_chars
from indexer.engine.converted import note_markup
from indexer.engine.endings import find_target
from indexer.engine.folding import members_of, methods_outside
from indexer.engine.frames import frames_of
from indexer.engine.inquiry import Inquiry
from indexer.engine.locating import Enclosures, lines_of_symbol
from indexer.engine.lookup import place_defining
from indexer.engine.paths import Target
from indexer.engine.probes import note_guess
from indexer.engine.sizing import number_chars
from indexer.search.ranking.docs.reading import readable_of
from indexer.search.symbols.outlines import FileOutline, outline_of
from indexer.store.snapshot import File, Readable, Snapshot
from indexer.text.formats import is_binary_document

_IN_FILE = re.compile(r"[^:]+\.[a-z]{1,5}::")  # a test's id, as pytest prints it
_NEAR_LINES = 20  # on each side of a line that has no definition around it, or too long a one
_COMPACT_CHARS = 4500  # about a hundred lines; of a longer definition, what is near the line matters
_SHORTEST_ENCLOSURE = 3  # lines; a field alone shows nothing of its surroundings


def read_snippet(inquiry: Inquiry, request: ReadSnippet) -> Snippet:
    snapshot, target = _target(inquiry, request)
    file, start, end, chars = target.file, request.start_line, request.end_line, request.chars
    members: list[str] = []
    text = readable_of(snapshot, file) if is_binary_document(file.path) else file
    if target.symbol:
        first, end, others = lines_of_symbol(snapshot, file, target.symbol)
        if others and "also_defined_in" not in inquiry.findings:
            inquiry.note("also_defined", others)
        # A start_line inside the definition continues one that did not fit.
        start = start if first < start <= end else first
        if request.compact and start == first and not file.format:
            end, members = _with_members(inquiry, outline_of(snapshot, file), first, end, chars)
            chars -= json_chars(members)
    elif target.start_line and start == 1 and not (end or target.end_line):
        start, end = _around(inquiry, snapshot, target, text, target.start_line, chars)
    else:
        if target.start_line and start == 1:
            start, end = target.start_line, end or target.end_line
        chars = request.range_chars if end else chars
    note_markup(inquiry, snapshot, file, start)
    snippet = _snippet(inquiry, file, text, start, end, chars - 2 * json_chars(inquiry.findings))
    if isinstance(text, Rendition) and text.part_name:
        pages = (text.part_at(snippet["start_line"]), text.part_at(snippet["end_line"]))
        snippet["pages"] = "-".join(map(str, dict.fromkeys(pages)))
    if members:
        snippet["members"] = members
    note_guess(inquiry, file)
    return snippet


def _target(inquiry: Inquiry, request: ReadSnippet) -> tuple[Snapshot, Target]:
    path, symbol = request.path, request.symbol
    if not (path or symbol):
        raise KartotekaError("invalid_argument", "Give path, symbol or both.")
    if symbol and not path and (frames_of(symbol) or _IN_FILE.match(symbol)):
        path, symbol = symbol, None
    if symbol and (folder := inquiry.resolver.folder_if_any(inquiry.snapshot(), path or ".")) is not None:
        snapshot = inquiry.snapshot(reads=lambda path: path.startswith(folder))
        try:
            return snapshot, place_defining(inquiry, snapshot, symbol, folder)
        except KartotekaError as error:
            if inquiry.package and error.code == "timeout" and not inquiry.deadline.cancelled:
                raise inquiry.package.unfinished() from error
            raise
    snapshot, target = find_target(inquiry, path or "", symbol)
    return snapshot, target._replace(symbol=symbol or target.symbol)


def _with_members(
    inquiry: Inquiry, outline: FileOutline, first: int, last: int, chars: int
) -> tuple[int, list[str]]:
    """The last line to show of a definition, and the methods that those lines leave out."""
    if _fits(inquiry, outline.file, outline.file, first, last, chars):
        return last, methods_outside(outline, first, last, chars // 4)
    head, members = members_of(outline, first, last, chars // 2)
    if members:
        inquiry.note("members_only", head + 1)
    return head, members


def _around(
    inquiry: Inquiry, snapshot: Snapshot, target: Target, text: Readable, line: int, chars: int
) -> tuple[int, int | None]:
    file = target.file
    around = Enclosures(snapshot, file, converted=True).around(line)
    if (function := target.function) and not (around and function in around.name.split(".")):
        for moved in list(outline_of(snapshot, file).named(function))[:1]:
            inquiry.note("frame_moved", line, clipped(function), moved.line)
            if line > file.line_count:
                return moved.start_line, moved.end_line
    if line > text.line_count:
        return line, None
    first, last = max(1, line - _NEAR_LINES), line + _NEAR_LINES
    if around and (around.is_function or around.end_line - around.start_line + 1 >= _SHORTEST_ENCLOSURE):
        room = min(chars, _COMPACT_CHARS) if inquiry.request.compact else chars
        if _fits(inquiry, file, text, around.start_line, around.end_line, room):
            return around.start_line, around.end_line
        first, last = max(first, around.start_line), min(last, around.end_line)
        header = clipped("".join(text.lines(around.line, around.line)).strip())
        inquiry.note("part_of", clipped(around.name), around.line, around.end_line, header)
    elif not inquiry.request.compact:
        return line, None
    return first if _fits(inquiry, file, text, first, line, chars // 2) else line, last


def _fits(inquiry: Inquiry, file: File, text: Readable, first: int, last: int, chars: int) -> bool:
    if last - first > chars:
        return False
    lines = text.lines(first, last)
    return _fitting(inquiry, lines, last, chars - json_chars(file.path)) == (lines, False)


def _snippet(
    inquiry: Inquiry, file: File, text: Readable, start: int, end: int | None, chars: int
) -> Snippet:
    total = text.line_count
    if end is not None and end < start:
        raise KartotekaError("invalid_argument", f"end_line {end} is before start_line {start}. Swap them.")
    if start > max(1, total):
        raise KartotekaError(
            "invalid_argument", f"start_line {start} is past the end: the file has {total} lines."
        )
    last = min(end or total, total)
    chars -= json_chars(file.path)
    lines, is_cut = _fitting(inquiry, text.lines(start, min(last, start + chars // 2)), last, chars)
    stop = start + len(lines) - 1
    if is_cut or stop < last:
        inquiry.note("line_cut" if is_cut else "snippet_full")
    if stop < last:
        inquiry.note("snippet_goes_on", stop + 1)
    content = "\n".join(lines)
    return Snippet(
        file=inquiry.cite(file), start_line=start, end_line=stop, total_lines=total, content=content
    )


def _fitting(inquiry: Inquiry, lines: list[str], last: int, chars: int) -> tuple[list[str], bool]:
    numbering = number_chars(last) if inquiry.request.compact else 0
    for number, line in enumerate(lines):
        chars -= numbering
        # The quotes that json_chars counts stand for the escaped line end.
        if (size := json_chars(line[: max(0, chars) + 1])) > chars:
            if number:
                return lines[:number], False
            while json_chars(line := line[:chars]) > chars:
                line = line[: len(line) * 3 // 4]
            return [line + CUT], True
        chars -= size
    return lines, False
