"""Asking for the links between documents, and the answer."""

from typing import Literal, NotRequired, TypedDict

from indexer.api.requests import Paged

LinkKind = Literal["incoming", "outgoing", "broken", "private"]


class LinkRow(TypedDict):
    file: str
    line: int
    target: str  # as written
    resolved: NotRequired[str]  # the file or folder that it leads to
    problem: NotRequired[str]
    suggestion: NotRequired[str]
    private: NotRequired[bool]  # this and the next are for editors, and only if true
    target_private: NotRequired[bool]


class LinkList(TypedDict):
    links: list[LinkRow]
    total: int
    next_cursor: str | None


class FindLinks(Paged[LinkList]):
    path: str | None
    kind: LinkKind | None  # without it, both directions of a path, or else the broken links
