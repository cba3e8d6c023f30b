"""The state of the index, and why a path is not in it."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from indexer.api import requests, results
from server.call import Call
from server.tools.answers import lacking_tools
from server.tools.registry import tool
from server.tools.wording import without


def _compact(result: Mapping[str, Any]) -> dict[str, Any]:
    told = ((name, value) for name, value in result.items() if value not in (None, [], {}))
    return {name: _compact(value) if isinstance(value, dict) else value for name, value in told}


@tool("code", "docs", compact=_compact)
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
