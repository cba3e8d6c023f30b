"""Ranked answers from the documents: `get_doc_context` and `search_docs`."""

from typing import Annotated

from pydantic import Field

from indexer.api.requests import GatherContext, SearchDocs
from indexer.api.results import DocContext, DocResults
from server.call import Call
from server.tools.answers import room
from server.tools.arguments import FileGlob, MaxResults
from server.tools.registry import tool

DEFAULT_CHARS = 5000
LEAST_CHARS = 100
MOST_CHARS = 40_000
LONGEST_QUESTION = 4000
_DEFAULT_RESULTS = 8


@tool("docs")
def get_doc_context(
    call: Call,
    topic: Annotated[
        str,
        Field(min_length=1, max_length=LONGEST_QUESTION, description="A question, or a document's name"),
    ],
    max_chars: Annotated[int, Field(ge=LEAST_CHARS, le=MOST_CHARS)] = DEFAULT_CHARS,
) -> DocContext:
    """Get the sections of the project's documentation that answer a question, as Markdown with their
    sources. Use it first for how and why questions. If found is false, the docs do not say."""
    return call.ask(GatherContext(topic, max_chars, room(max_chars, DEFAULT_CHARS)))


@tool("docs")
def search_docs(
    call: Call,
    query: Annotated[
        str, Field(min_length=1, max_length=LONGEST_QUESTION, description="Words or a question")
    ],
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
) -> DocResults:
    """Rank the documentation's sections for a query and return short excerpts, best first. Use it to see
    where a subject is covered; get_doc_context returns the text itself."""
    return call.ask(SearchDocs(query, file_glob, max_results, room(max_results, _DEFAULT_RESULTS)))
