"""Asking what a branch has changed, and the answer."""

import posixpath
from typing import Literal, NotRequired, TypedDict

from indexer.api.requests import Paged

Status = Literal["modified", "added", "deleted", "renamed"]
Reason = Literal["removed", "signature", "body"]
"""What happened to a definition that is used, the likeliest to break its user first."""


class ChangedFile(TypedDict):
    file: str
    status: Status
    symbols: list[str]  # the definitions that were changed, added or removed
    added: NotRequired[list[str]]  # this and the next are among `symbols`, unless the status says it all
    removed: NotRequired[list[str]]
    more_symbols: NotRequired[int]  # so many follow in further rows of this file, after all other files
    old_file: NotRequired[str]
    executable: NotRequired[bool]  # only if that has changed


class AffectedLine(TypedDict):
    file: str
    line: int
    symbol: str  # the changed definition that it uses
    within: str | None
    change: Reason


class Changes(TypedDict):
    base: str | None  # by name; None before the first commit
    commit: NotRequired[str]  # for editors: an id depends on the private files too
    files: list[ChangedFile]
    affected: list[AffectedLine]
    tests: list[str]
    next_cursor: str | None


class GetChanges(Paged[Changes]):
    base: str | None


def likeness(row: ChangedFile) -> tuple[object, ...]:
    """The same for the files that a compact answer folds into one line, such as `po/{de,fr}.po`."""
    folder, name = posixpath.split(row["file"])
    if "old_file" in row or set(name) & set("{,}"):
        return (row["file"],)
    return folder, posixpath.splitext(name)[1], repr({**row, "file": ""})


def outermost(row: ChangedFile) -> list[str]:
    """The symbols of a compact answer, where one that came or went stands for its members."""
    is_whole = row["status"] in ("added", "deleted")
    whole = set(row["symbols"]) if is_whole else {*row.get("added", ()), *row.get("removed", ())}
    return [name for name in row["symbols"] if name.rpartition(".")[0] not in whole]
