"""What the tools' answers share: hints, pages that fit a client, cursors and cut lines."""

import base64
import hashlib
import json
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, PlainValidator, TypeAdapter
from pydantic_core import to_json

from indexer.errors import KartotekaError
from server.call import Call

T = TypeVar("T")
P = TypeVar("P")

ANSWER_CHARS = 8_000  # VS Code moves a larger result to a file
LARGE_ANSWER_CHARS = 40_000
FRAME_CHARS = 700  # kept free for the envelope, the small fields, a hint and `incomplete`
LINE_CHARS = 400
CUT = "…"

Omittable = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
"""A field that is left out, not null, when it has no value."""


Key = tuple[int, Annotated[str, PlainValidator(str)]]
"""A file's key as a cursor holds it. Pydantic's own `str` would refuse a name that is not UTF-8."""


class Answer(BaseModel):
    hint: Omittable[str] = None
    incomplete: Omittable[str] = None


def json_chars(value: object) -> int:
    text = to_json(value)
    return len(text) if text.isascii() else len(text.decode())


def room(asked: int, default: int) -> int:
    """The characters that an answer's content may take."""
    return (LARGE_ANSWER_CHARS if asked > default else ANSWER_CHARS) - FRAME_CHARS


def page(
    call: Call, entries: Iterable[tuple[object, T]], limit: int, chars: int
) -> tuple[list[T], str | None]:
    """Takes items, each beside its place in the order, while they fit. The cursor names the last place."""
    taken: list[tuple[object, T]] = []
    for entry in entries:
        size = json_chars(entry[1]) + 1
        if len(taken) == limit or (taken and size > chars):
            while len(cursor := make_cursor(call, taken[-1][0])) > chars and len(taken) > 1:
                chars += json_chars(taken.pop()[1]) + 1
            return [item for _, item in taken], cursor
        taken.append(entry)
        chars -= size
    return [item for _, item in taken], None


def _fingerprint(call: Call) -> str:
    return hashlib.blake2s(ascii(call.question).encode(), digest_size=4).hexdigest()


def make_cursor(call: Call, place: object) -> str:
    text = json.dumps([_fingerprint(call), place], ensure_ascii=False, separators=(",", ":"))
    return base64.urlsafe_b64encode(text.encode(errors="surrogatepass")).decode().rstrip("=")


def read_cursor(call: Call, cursor: str | None, shape: TypeAdapter[P]) -> P | None:
    """The place that a cursor of this same question names."""
    if cursor is None:
        return None
    try:
        fingerprint, place = json.loads(
            base64.urlsafe_b64decode(cursor + "===").decode(errors="surrogatepass")
        )
        if fingerprint == _fingerprint(call):
            return shape.validate_python(place)
    except (ValueError, TypeError, RecursionError):
        pass
    raise KartotekaError(
        "invalid_argument",
        "The cursor does not belong to this query. Pass next_cursor as it came, with the same other "
        "arguments, or leave it out to start again.",
    )


def cut_line(line: str, start: int = 0, end: int = 0) -> str:
    """A trimmed line; if it is long, the stretch around start:end, marked where it is cut."""
    if len(trimmed := line.strip()) <= LINE_CHARS:
        return trimmed
    indent = len(line) - len(line.lstrip())
    width = LINE_CHARS - 2 * len(CUT)
    first = max(0, min(start - indent - max(0, width - (end - start)) // 2, len(trimmed) - width))
    return CUT * (first > 0) + trimmed[first : first + width] + CUT * (first + width < len(trimmed))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def files_in(data: Any) -> Iterable[str]:
    """The paths that an answer names."""
    if isinstance(data, list):
        for item in data:
            yield from files_in(item)
    elif isinstance(data, dict):
        for key, value in data.items():
            if key in ("file", "files") and isinstance(value, str | list):
                yield from [value] if isinstance(value, str) else value
            else:
                yield from files_in(value)
