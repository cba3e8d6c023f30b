"""Listing files and reading their lines."""

from typing import Annotated

from pydantic import Field

from indexer.api import requests, results
from server.call import Call
from server.tools.answers import LARGE_ROOM, ROOM, room
from server.tools.arguments import Cursor, Extension, FileGlob, MaxResults
from server.tools.registry import tool

_DEFAULT_FILES = 200


@tool("code")
def list_project_files(
    call: Call,
    extension: Extension = None,
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_FILES,
    cursor: Cursor = None,
) -> results.FileList:
    """List the project's files, or find one by name with a glob such as *settings*."""
    chars = room(max_results, _DEFAULT_FILES)
    return call.ask(requests.ListFiles(file_glob, extension, limit=max_results, chars=chars, cursor=cursor))


@tool("code")
def read_file_snippet(
    call: Call,
    path: Annotated[str, Field(min_length=1, description="Relative to the project's root")],
    start_line: Annotated[int, Field(ge=1)] = 1,
    end_line: Annotated[int | None, Field(ge=1)] = None,
    symbol: Annotated[
        str | None,
        Field(max_length=requests.LONGEST_SYMBOL, description="name or Class.method, in place of lines"),
    ] = None,
) -> results.Snippet:
    """Read a range of a file's lines, or one definition whole."""
    # A caller who names the end has asked for more than the default, and gets the larger answer.
    return call.ask(requests.ReadSnippet(path, start_line, end_line, symbol, ROOM, LARGE_ROOM))
