"""The documents: ranked sections, and the library's pages."""

from typing import Annotated

from pydantic import Field

from indexer.api import KartotekaError, requests, results
from server.call import Call
from server.tools.answers import ROOM, room
from server.tools.arguments import Cursor, FileGlob, MaxResults, Package, Scope
from server.tools.compact import docs as compact
from server.tools.compact.lines import without
from server.tools.registry import tool
from server.unanswered import log_unanswered

DEFAULT_CHARS = 5000
LEAST_CHARS = 100
MOST_CHARS = 40_000
LONGEST_QUESTION = 4000
_DEFAULT_RESULTS = 8
_DEFAULT_DOCUMENTS = 50
_LONGEST_NAME = 1000

_WHERE = (
    'Only documents that match, as in title:install AND (lang:ru OR "a phrase") NOT draft* word~. '
    "Fields: text title heading tag path lang version public"
)


@tool("docs", compact=compact.context)
def get_doc_context(
    call: Call,
    topic: Annotated[
        str,
        Field(min_length=1, max_length=LONGEST_QUESTION, description="A question, or a document's name"),
    ],
    path: Scope = None,
    file_glob: FileGlob = None,
    max_chars: Annotated[int, Field(ge=LEAST_CHARS, le=MOST_CHARS)] = DEFAULT_CHARS,
    where: Annotated[str | None, Field(max_length=LONGEST_QUESTION, description="As in search_docs")] = None,
    package: Package = None,
) -> results.DocContext:
    """Get the sections of the project's documentation that answer a question, as Markdown with their
    sources. Use it first for how and why questions. The docs' own language and words work best.
    If found is false, try other words before concluding that no section says. With package: a
    dependency's signatures, docstrings and README, at the installed version."""
    chars = room(max_chars, DEFAULT_CHARS)
    brief = call.compact and max_chars <= DEFAULT_CHARS
    context = call.ask(
        requests.GatherContext(topic, file_glob, max_chars, chars, brief, where, scope=path), package
    )
    if not context["found"] and not (call.incomplete or call.findings.get("package")):
        log_unanswered(call.settings.places[0], topic)
    return context


@tool("docs", compact=compact.sections)
def search_docs(
    call: Call,
    query: Annotated[
        str | None, Field(max_length=LONGEST_QUESTION, description="Words or a question; optional with where")
    ] = None,
    path: Scope = None,
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
    where: Annotated[str | None, Field(max_length=LONGEST_QUESTION, description=_WHERE)] = None,
    package: Package = None,
) -> results.DocResults:
    """Rank the documentation's sections for a query and return short excerpts, best first. Use it to see
    where a subject is covered; get_doc_context returns the text itself."""
    if not query and not (where and where.strip()):
        raise KartotekaError("invalid_argument", "Give query, where or both: search_docs(query?, where?).")
    chars = room(max_results, _DEFAULT_RESULTS)
    brief = call.compact and max_results <= _DEFAULT_RESULTS
    return call.ask(
        requests.SearchDocs(query or "", file_glob, max_results, chars, brief, where, scope=path), package
    )


@tool("docs", compact=compact.documents)
def list_documents(
    call: Call,
    featured: Annotated[bool | None, Field(description="Only the featured ones, or only the others")] = None,
    max_results: MaxResults = _DEFAULT_DOCUMENTS,
    cursor: Cursor = None,
) -> results.DocumentList:
    """List the library's documents with their ids, titles and urls."""
    chars = room(max_results, _DEFAULT_DOCUMENTS)
    return call.ask(requests.ListDocuments(featured, limit=max_results, chars=chars, cursor=cursor))


@tool("docs", compact=lambda result: without(result, "id"))
def read_document(
    call: Call,
    id: Annotated[
        str, Field(min_length=1, max_length=_LONGEST_NAME, description="An id from list_documents, or a path")
    ],
    section: Annotated[
        str | None,
        Field(max_length=_LONGEST_NAME, description="A heading: only that section and its subsections"),
    ] = None,
    cursor: Cursor = None,
) -> results.DocumentPage:
    """Read a document of any format as text, whole or one section."""
    return call.ask(requests.ReadDocument(id, section, chars=ROOM, cursor=cursor))
