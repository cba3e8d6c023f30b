"""Code by its structure: a name's usages, outlines, and ranked search."""

from typing import Annotated

from pydantic import Field

from indexer.api import requests, results
from server.call import Call
from server.tools.answers import ROOM, room
from server.tools.arguments import MAX_RESULTS, Cursor, FileGlob, MaxResults
from server.tools.registry import tool

_DEFAULT_USAGES = 50
_DEFAULT_RESULTS = 10
_LONGEST_QUESTION = 2000


@tool("code")
def find_symbol_usages(
    call: Call,
    symbol: Annotated[
        str, Field(min_length=1, max_length=requests.LONGEST_SYMBOL, description="name or Class.method")
    ],
    file_glob: FileGlob = None,
    kind: Annotated[
        requests.UsageFilter | None, Field(description="Only such usages; call lists the callers")
    ] = None,
    max_results: MaxResults = _DEFAULT_USAGES,
    cursor: Cursor = None,
) -> results.SymbolUsages:
    """Find where a function, class or other name is defined, then its usages, each with its kind and the
    definition around it. It matches names and does not resolve types: Class.method narrows only the
    definitions."""
    chars = room(max_results, _DEFAULT_USAGES)
    return call.ask(
        requests.FindUsages(symbol, file_glob, kind, limit=max_results, chars=chars, cursor=cursor)
    )


@tool("code")
def get_file_outline(
    call: Call,
    path: Annotated[str, Field(min_length=1, description="A file, or a folder; . is the root")],
    cursor: Cursor = None,
) -> results.SymbolList:
    """List a file's definitions with their lines and signatures (a document's headings), to read only
    what you need. For a folder: a map of its most referenced definitions."""
    return call.ask(requests.ListSymbols(path, limit=MAX_RESULTS, chars=ROOM, cursor=cursor))


@tool("code")
def search_code(
    call: Call,
    query: Annotated[
        str, Field(min_length=1, max_length=_LONGEST_QUESTION, description="A question, keywords or a name")
    ],
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
) -> results.CodeResults:
    """Find code by what it does when you don't know its name: "where are failed uploads retried". Returns
    the best definitions with excerpts. It ranks by words, so use those the code is likely to."""
    return call.ask(requests.SearchCode(query, file_glob, max_results, room(max_results, _DEFAULT_RESULTS)))
