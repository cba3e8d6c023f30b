"""The state of the index, and why a path is not in it."""

from typing import Annotated

from pydantic import Field

from indexer.api import requests, results
from server.call import Call
from server.tools.answers import lacking_tools
from server.tools.registry import tool
from server.tools.wording import without


@tool("code", "docs")
def index_status(
    call: Call,
    path: Annotated[str | None, Field(description="Is this file indexed, and if not, why?")] = None,
) -> results.IndexStatus:
    """Tell whether the index is ready, what it skipped and what is wrong.
    Use it when a file you expect is missing."""
    status = call.ask(requests.ReportStatus(path))
    if (own := status.get("path")) and own["reason"]:
        own["reason"] = without(lacking_tools(call.caller.toolsets), own["reason"])
    return status
