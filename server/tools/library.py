"""Listing and reading the library's documents."""

from typing import Annotated

from pydantic import Field

from indexer.api import requests, results
from server.call import Call
from server.tools.answers import ROOM, room
from server.tools.arguments import Cursor, MaxResults
from server.tools.registry import tool

_DEFAULT_RESULTS = 50
_LONGEST_NAME = 1000


@tool("docs")
def list_documents(
    call: Call,
    featured: Annotated[bool | None, Field(description="Only the featured ones, or only the others")] = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
    cursor: Cursor = None,
) -> results.DocumentList:
    """List the documents of the library (corpus/ and its manifest) with their ids, titles and urls."""
    chars = room(max_results, _DEFAULT_RESULTS)
    return call.ask(requests.ListDocuments(featured, limit=max_results, chars=chars, cursor=cursor))


@tool("docs")
def read_document(
    call: Call,
    id: Annotated[
        str, Field(min_length=1, max_length=_LONGEST_NAME, description="From list_documents or a source")
    ],
    section: Annotated[
        str | None,
        Field(max_length=_LONGEST_NAME, description="A heading: only that section and its subsections"),
    ] = None,
    cursor: Cursor = None,
) -> results.DocumentPage:
    """Read a library document, or one section of it, by id."""
    return call.ask(requests.ReadDocument(id, section, chars=ROOM, cursor=cursor))
