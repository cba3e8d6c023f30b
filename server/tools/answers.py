"""What the tools' answers share: a size that fits a client, and two notes."""

from functools import cache

from pydantic import BaseModel

from server.tools.registry import tools_of

ENGINE_TOOLSETS = frozenset({"code", "docs"})
ANSWER_CHARS = 8_000  # VS Code moves a larger result to a file
LARGE_ANSWER_CHARS = 40_000
FRAME_CHARS = 700  # kept free for the envelope, the small fields, a hint and `incomplete`
ROOM, LARGE_ROOM = ANSWER_CHARS - FRAME_CHARS, LARGE_ANSWER_CHARS - FRAME_CHARS


class Answer(BaseModel):
    """What follows the fields of any result of the engine, where it has a value."""

    hint: str | None
    incomplete: str | None


@cache
def lacking_tools(toolsets: frozenset[str]) -> frozenset[str]:
    """Those that a hint or an error may name, and that a caller with these toolsets does not have."""
    others = tools_of(ENGINE_TOOLSETS - toolsets)
    return frozenset(name for name, tool in others.items() if not tool.toolsets & toolsets)


def room(asked: int, default: int) -> int:
    """The characters that an answer's content may take."""
    return LARGE_ROOM if asked > default else ROOM
