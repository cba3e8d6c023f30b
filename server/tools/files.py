"""Listing files and reading their lines."""

import re
from typing import Annotated

from pydantic import Field, TypeAdapter

from indexer.errors import KartotekaError
from indexer.store.snapshot import File
from indexer.text.globs import Globs, escape
from server.call import Call
from server.tools.answers import (
    ANSWER_CHARS,
    CUT,
    FRAME_CHARS,
    LARGE_ANSWER_CHARS,
    Answer,
    Key,
    json_chars,
    page,
    read_cursor,
    room,
)
from server.tools.arguments import Cursor, Extension, FileGlob, MaxResults, globs_of
from server.tools.hints import why_no_file
from server.tools.locating import LONGEST_SYMBOL, lines_of_symbol
from server.tools.places import place_of
from server.tools.registry import tool

_DEFAULT_FILES = 200
_KEY = TypeAdapter(Key)


class FileList(Answer):
    files: list[str]
    total: int
    next_cursor: str | None


class Snippet(Answer):
    file: str
    start_line: int
    end_line: int
    total_lines: int
    content: str


@tool("code")
def list_project_files(
    call: Call,
    extension: Extension = None,
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_FILES,
    cursor: Cursor = None,
) -> FileList:
    """List the project's files, or find one by name with a glob such as *settings*."""
    filters = [globs for globs in (globs_of(file_glob), _extension_globs(extension)) if globs]
    after = read_cursor(call, cursor, _KEY)
    snapshot = call.snapshot()
    entries = ((file.key, file.path) for file in snapshot.files(*filters, after=after))
    files, next_cursor = page(call, entries, max_results, room(max_results, _DEFAULT_FILES))
    answer = FileList(files=files, total=snapshot.count(*filters), next_cursor=next_cursor)
    if not answer.total:
        answer.hint = why_no_file(snapshot, globs_of(file_glob)) or "No such file has this extension."
    return answer


def _extension_globs(extension: str | None) -> Globs | None:
    names = [name for part in re.split(r"[,\s]+", extension or "") if (name := part.lstrip("*."))]
    either_case = (
        "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else escape(c) for c in name) for name in names
    )
    return Globs([f"*.{name}" for name in either_case]) if names else None


@tool("code")
def read_file_snippet(
    call: Call,
    path: Annotated[str, Field(min_length=1, description="Relative to the project's root")],
    start_line: Annotated[int, Field(ge=1)] = 1,
    end_line: Annotated[int | None, Field(ge=1)] = None,
    symbol: Annotated[
        str | None, Field(max_length=LONGEST_SYMBOL, description="name or Class.method, in place of lines")
    ] = None,
) -> Snippet:
    """Read a range of a file's lines, or one definition whole."""
    snapshot = call.snapshot()
    place = place_of(call, snapshot, path)
    file = place.file
    if symbol := symbol or place.symbol:
        (first, last), others = lines_of_symbol(snapshot, file, symbol)
        # A start_line inside the definition continues one that did not fit.
        snippet = _snippet(file, start_line if first < start_line <= last else first, last, ANSWER_CHARS)
        snippet.hint = " ".join(filter(None, [snippet.hint, others])) or None
        return snippet
    if place.start_line and start_line == 1:
        start_line, end_line = place.start_line, end_line or place.end_line
    # A caller who names the end has asked for more than the default, and gets the larger answer.
    return _snippet(file, start_line, end_line, LARGE_ANSWER_CHARS if end_line else ANSWER_CHARS)


def _snippet(file: File, start: int, end: int | None, most_chars: int) -> Snippet:
    total = file.line_count
    if end is not None and end < start:
        raise KartotekaError("invalid_argument", f"end_line {end} is before start_line {start}. Swap them.")
    if start > max(1, total):
        raise KartotekaError(
            "invalid_argument", f"start_line {start} is past the end: the file has {total} lines."
        )
    last = min(end or total, total)
    chars = most_chars - FRAME_CHARS - json_chars(file.path)
    lines, hint = _fitting(file.lines(start, min(last, start + chars // 2)), chars)
    stop = start + len(lines) - 1
    if stop < last:
        hint = f"{hint or 'The answer is full.'} Continue with start_line={stop + 1}."
    return Snippet(
        file=file.path,
        start_line=start,
        end_line=stop,
        total_lines=total,
        content="\n".join(lines),
        hint=hint,
    )


def _fitting(lines: list[str], chars: int) -> tuple[list[str], str | None]:
    for number, line in enumerate(lines):
        # The quotes that json_chars counts stand for the escaped line end.
        if (size := json_chars(line[: chars + 1])) > chars:
            if number:
                return lines[:number], None
            while json_chars(line := line[:chars]) > chars:
                line = line[: len(line) * 3 // 4]
            return [line + CUT], "The line is too long and is cut; a search shows the text around a match."
        chars -= size
    return lines, None
