"""`get_file_outline`: a file's definitions, a document's headings, or a map of a folder."""

from typing import Annotated

from pydantic import Field

from indexer.api import requests, results
from server.call import Call
from server.tools.answers import ROOM
from server.tools.arguments import MAX_RESULTS, Cursor
from server.tools.registry import tool


@tool("code")
def get_file_outline(
    call: Call,
    path: Annotated[str, Field(min_length=1, description="A file, or a folder; . is the root")],
    cursor: Cursor = None,
) -> results.SymbolList:
    """List a file's definitions with their lines and signatures (a document's headings), to read only
    what you need. For a folder: a map of its most referenced definitions."""
    return call.ask(requests.ListSymbols(path, limit=MAX_RESULTS, chars=ROOM, cursor=cursor))
