"""`search_code`: ranked search by a question or a name."""

from typing import Annotated

from pydantic import Field

from indexer.api.requests import SearchCode
from indexer.api.results import CodeResults
from server.call import Call
from server.tools.answers import room
from server.tools.arguments import FileGlob, MaxResults
from server.tools.registry import tool

_DEFAULT_RESULTS = 10
_LONGEST_QUESTION = 2000


@tool("code")
def search_code(
    call: Call,
    query: Annotated[
        str, Field(min_length=1, max_length=_LONGEST_QUESTION, description="A question, keywords or a name")
    ],
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
) -> CodeResults:
    """Find code by what it does when you don't know its name: "where are failed uploads retried". Returns
    the best definitions with excerpts. It ranks by words, so use those the code is likely to."""
    return call.ask(SearchCode(query, file_glob, max_results, room(max_results, _DEFAULT_RESULTS)))
