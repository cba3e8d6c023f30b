"""Arguments that several tools take. Their descriptions are what an agent reads."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from server.tools.registry import decoded

MAX_RESULTS = 1000
LONGEST_PACKAGE = 300
LONGEST_GLOB = 4000


def _joined(value: object) -> object:
    """Models send a list, or its JSON text, where one string with commas is expected."""
    items = decoded(value)
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return ",".join(items)
    return value


FileGlob = Annotated[
    str | None,
    BeforeValidator(_joined),
    Field(max_length=LONGEST_GLOB, description="Only these files: *.py, src/**, *.{ts,tsx}, !tests/**"),
]
Scope = Annotated[str | None, Field(max_length=LONGEST_GLOB, description="Only this file or folder")]
Extension = Annotated[str | None, BeforeValidator(_joined), Field(max_length=100, description="Such as py")]
MaxResults = Annotated[int, Field(ge=1, le=MAX_RESULTS)]
Cursor = Annotated[str | None, Field(description="next_cursor of the previous page")]
Package = Annotated[
    str | None,
    Field(max_length=LONGEST_PACKAGE, description="Look in this installed dependency instead: httpx, zod@3"),
]
