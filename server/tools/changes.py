"""What a branch has changed."""

from typing import Annotated

from pydantic import Field

from indexer.api.changes import Changes, GetChanges
from server.call import Call
from server.tools.answers import ROOM
from server.tools.arguments import Cursor, Scope
from server.tools.compact.changes import changes
from server.tools.registry import tool

LONGEST_BASE = 250


@tool("code", compact=changes)
def get_changes(
    call: Call,
    base: Annotated[
        str | None,
        Field(max_length=LONGEST_BASE, description="Branch, tag, hash or HEAD~3. Default: the main branch"),
    ] = None,
    path: Scope = None,
    cursor: Cursor = None,
) -> Changes:
    """List the files and definitions that this git branch changed, uncommitted work included, the callers
    that they affect or break, and the tests to run."""
    return call.ask(GetChanges(base, chars=ROOM - len(base or ""), cursor=cursor, scope=path))
