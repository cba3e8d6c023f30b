"""The state of the index, and why a path is not in it."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from indexer.errors import KartotekaError
from indexer.sources.worktree.sandbox import shown
from indexer.store.snapshot import Snapshot
from server.call import Call
from server.tools.answers import Answer, Omittable, cut_line
from server.tools.places import place_of
from server.tools.registry import tool

_MOST_PROBLEMS = 12
# Long enough for a small project to be ready; a large one is reported as building.
_PATIENCE_SECONDS = 1.0


class PathStatus(BaseModel):
    indexed: bool
    reason: str | None


class Status(Answer):
    state: Literal["building", "ready", "degraded"]
    files: int
    skipped: dict[str, int]
    problems: list[str]
    role: str
    roots: list[str]
    freshness: str
    path: Omittable[PathStatus] = None


@tool("code", "docs")
def index_status(
    call: Call,
    path: Annotated[str | None, Field(description="Is this file indexed, and if not, why?")] = None,
) -> Status:
    """Tell whether the index is ready, what it skipped and what is wrong.
    Use it when a file you expect is missing."""
    if call.project.options.watch and path is None:
        call.patience = _PATIENCE_SECONDS
    snapshot = call.snapshot()
    workspaces = call.project.all_workspaces
    problems = list(
        dict.fromkeys(
            cut_line(shown(text)) for each in workspaces for text in each.problems(call.caller.role)
        )
    )
    if len(problems) > _MOST_PROBLEMS:
        problems[_MOST_PROBLEMS:] = [f"{len(problems) - _MOST_PROBLEMS} more; run `kartoteka check`."]
    building = call.incomplete or any(workspace.building for workspace in workspaces)
    return Status(
        state="building" if building else "degraded" if problems else "ready",
        files=snapshot.count(),
        skipped=snapshot.skipped(),
        problems=problems,
        role=call.caller.role,
        roots=[shown(str(root)) for root in call.settings.roots],
        freshness=", ".join(dict.fromkeys(workspace.freshness for workspace in workspaces)),
        path=None if path is None else _path_status(call, snapshot, path),
    )


def _path_status(call: Call, snapshot: Snapshot, path: str) -> PathStatus:
    try:
        place_of(call, snapshot, path)
    except KartotekaError as error:
        if error.code == "path_outside_project":
            raise
        return PathStatus(indexed=False, reason=error.message)
    return PathStatus(indexed=True, reason=None)
