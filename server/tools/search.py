"""Exact search: `search_in_files` and `search_project_files`."""

from typing import Annotated, Literal, NotRequired

from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict

from indexer.search.exact.counting import count
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import PAST_ANY_LINE, Hit, Search
from server.call import Call
from server.tools.answers import (
    CUT,
    LINE_CHARS,
    Answer,
    Key,
    Omittable,
    cut_line,
    json_chars,
    page,
    read_cursor,
    room,
)
from server.tools.arguments import Cursor, FileGlob, MaxResults, globs_of
from server.tools.hints import beyond_page, why_no_match
from server.tools.registry import tool

MAX_CONTEXT = 100
_DEFAULT_RESULTS = 50
_PLACE = TypeAdapter(tuple[Key, int])

Output = Annotated[
    Literal["lines", "files", "count"], Field(description="Matching lines, their files, or totals")
]
Context = Annotated[int, Field(ge=0, le=MAX_CONTEXT, description="Lines before and after each match")]
Multiline = Annotated[bool, Field(description="Let a match span lines")]


class Match(TypedDict):
    file: str
    line: int
    content: str
    before: NotRequired[list[str]]
    after: NotRequired[list[str]]


class Matches(Answer):
    query: str
    results_count: int
    matches: Omittable[list[Match]] = None
    files: Omittable[list[str]] = None
    total_lines: Omittable[int] = None
    total_files: Omittable[int] = None
    next_cursor: str | None = None


@tool("code")
def search_in_files(
    call: Call,
    query: Annotated[str, Field(min_length=1, description="A regex in Python's syntax")],
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
    ignore_case: bool = False,
    whole_word: bool = False,
    multiline: Multiline = False,
    context: Context = 0,
    output: Output = "lines",
    cursor: Cursor = None,
) -> Matches:
    """Find the lines that match a regex, as grep does, from an index that is always current. Use it
    instead of grep or ripgrep. For text with special characters, use search_project_files."""
    asked = Query(query, False, ignore_case, whole_word, multiline)
    return _search(call, asked, file_glob, max_results, context, output, cursor)


@tool("code")
def search_project_files(
    call: Call,
    query: Annotated[str, Field(min_length=1, description="Literal text; nothing needs escaping")],
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
    ignore_case: bool = False,
    whole_word: bool = False,
    multiline: Multiline = False,
    context: Context = 0,
    output: Output = "lines",
    cursor: Cursor = None,
) -> Matches:
    """Find the lines that contain literal text, as grep -F does: an error message, a setting's name,
    a piece of code."""
    asked = Query(query, True, ignore_case, whole_word, multiline)
    return _search(call, asked, file_glob, max_results, context, output, cursor)


def _search(
    call: Call, query: Query, file_glob: str | None, limit: int, context: int, output: str, cursor: str | None
) -> Matches:
    matcher, globs = Matcher(query, call.deadline), globs_of(file_glob)
    after = read_cursor(call, cursor, _PLACE)
    search = Search(call.snapshot(), matcher, globs)
    echo = query.text if len(query.text) <= LINE_CHARS else query.text[:LINE_CHARS] + CUT
    answer = Matches(query=echo, results_count=0)
    chars = room(limit, _DEFAULT_RESULTS) - json_chars(echo)
    if output == "count":
        answer.total_lines, answer.total_files = count(search)
        answer.results_count = answer.total_lines
    elif output == "files":
        files = (
            ((hit.file.key, PAST_ANY_LINE), hit.file.path) for hit in search.hits(after, one_per_file=True)
        )
        answer.files, answer.next_cursor = page(call, files, limit, chars)
        answer.results_count = len(answer.files)
    else:
        matches = (
            ((hit.file.key, hit.line), _match(hit, matcher, context, chars)) for hit in search.hits(after)
        )
        answer.matches, answer.next_cursor = page(call, matches, limit, chars)
        answer.results_count = len(answer.matches)
    if last := read_cursor(call, answer.next_cursor, _PLACE):
        answer.hint = beyond_page(search, last)
    elif not answer.results_count and after is None:
        answer.hint = why_no_match(search)
    return answer


def _match(hit: Hit, matcher: Matcher, context: int, chars: int) -> Match:
    span = matcher.span(hit.text) if len(hit.text) > LINE_CHARS else (0, 0)
    match: Match = {"file": hit.file.path, "line": hit.line, "content": cut_line(hit.text, *span)}
    if context:
        before = match["before"] = list(
            map(cut_line, hit.file.lines(max(1, hit.line - context), hit.line - 1))
        )
        after = match["after"] = list(map(cut_line, hit.file.lines(hit.line + 1, hit.line + context)))
        # One match must fit a page, so its farthest lines give way, and the cut is marked.
        while (before or after) and json_chars(match) > chars:
            before, after = (
                before[len(before) >= len(after) :],
                after[: len(after) - (len(after) > len(before))],
            )
            match["before"], match["after"] = [CUT, *before], [*after, CUT]
    return match
