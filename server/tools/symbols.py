"""`find_symbol_usages`: where a name is defined, then where it is used."""

from typing import Annotated

from pydantic import Field

from indexer.api import requests, results
from server.call import Call
from server.tools.answers import room
from server.tools.arguments import Cursor, FileGlob, MaxResults
from server.tools.registry import tool

_DEFAULT_RESULTS = 50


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
    max_results: MaxResults = _DEFAULT_RESULTS,
    cursor: Cursor = None,
) -> results.SymbolUsages:
    """Find where a function, class or other name is defined, then its usages, each with its kind and the
    definition around it. It matches names and does not resolve types: Class.method narrows only the
    definitions."""
    chars = room(max_results, _DEFAULT_RESULTS)
    return call.ask(
        requests.FindUsages(symbol, file_glob, kind, limit=max_results, chars=chars, cursor=cursor)
    )
