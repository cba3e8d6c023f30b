"""Exact search: `search_in_files` and `search_project_files`."""

from typing import Annotated

from pydantic import Field

from indexer.api import requests, results
from server.call import Call
from server.tools.answers import room
from server.tools.arguments import Cursor, FileGlob, MaxResults
from server.tools.registry import tool

MAX_CONTEXT = 100
_DEFAULT_RESULTS = 50

Output = Annotated[requests.Output, Field(description="Matching lines, their files, or totals")]
Context = Annotated[int, Field(ge=0, le=MAX_CONTEXT, description="Lines before and after each match")]
Multiline = Annotated[bool, Field(description="Let a match span lines")]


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
) -> results.Matches:
    """Find the lines that match a regex, as grep does, from an index that is always current. Use it
    instead of grep or ripgrep. For text with special characters, use search_project_files."""
    asked = requests.ExactQuery(query, False, ignore_case, whole_word, multiline, file_glob, output)
    return _search(call, asked, max_results, context, cursor)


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
) -> results.Matches:
    """Find the lines that contain literal text, as grep -F does: an error message, a setting's name,
    a piece of code."""
    asked = requests.ExactQuery(query, True, ignore_case, whole_word, multiline, file_glob, output)
    return _search(call, asked, max_results, context, cursor)


def _search(
    call: Call, asked: requests.ExactQuery, limit: int, context: int, cursor: str | None
) -> results.Matches:
    chars = room(limit, _DEFAULT_RESULTS)
    return call.ask(
        requests.SearchText(**vars(asked), context=context, limit=limit, chars=chars, cursor=cursor)
    )
