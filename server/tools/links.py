"""The links between documents."""

from typing import Annotated

from pydantic import Field

from indexer.api.links import FindLinks, LinkKind, LinkList, LinkRow
from server.call import Call
from server.tools.answers import ROOM
from server.tools.arguments import MAX_RESULTS, Cursor
from server.tools.compact.lines import Data, by_file, labelled, numbered, without
from server.tools.registry import tool

_LONGEST_PATH = 4000


def remarks(row: LinkRow) -> str:
    """What is wrong with a link, and which of its ends is private."""
    meant = row.get("suggestion")
    said = [
        row.get("problem"),
        meant and f"perhaps {meant}",
        row.get("private") and "in a private page",
        row.get("target_private") and "to a private page",
    ]
    return ", ".join(each for each in said if isinstance(each, str))


def _line(row: LinkRow) -> tuple[str, str]:
    """Where it leads is left out if the target says so itself."""
    target, resolved = row["target"], row.get("resolved")
    is_plain = resolved is None or target.partition("#")[0] in ("", resolved)
    return row["file"], labelled(
        numbered(row["line"], target if is_plain else f"{target} -> {resolved}"), remarks(row)
    )


def _compact(result: LinkList) -> Data:
    echoes = () if result["next_cursor"] else ("total",)
    return without(result, *echoes) | {"links": by_file(map(_line, result["links"]))}


@tool("docs", compact=_compact)
def find_links(
    call: Call,
    path: Annotated[
        str | None, Field(max_length=_LONGEST_PATH, description="File, file#anchor or folder")
    ] = None,
    kind: LinkKind | None = None,
    cursor: Cursor = None,
) -> LinkList:
    """List the docs' links to and from a path, or the broken ones. private: from public pages to private."""
    return call.ask(FindLinks(path, kind, limit=MAX_RESULTS, chars=ROOM, cursor=cursor))
