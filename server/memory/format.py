"""The memory file: one JSON object in UTF-8, written with a member on each line.

    {
      "default:user_name": {"value": "Алексей", "timestamp": "2026-05-15T10:30:00"}
    }

Every release reads this. Also read: a BOM, UTF-16, any layout, keys without a namespace, extra fields,
and a bare value in place of the object. A member is kept as its text, so a write to one key changes
no digit or field of another.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from server.memory.keys import full_key
from server.memory.values import SURROGATE

_OPENING, _SEPARATOR, _CLOSING = b"{\n  ", b",\n  ", b"\n}\n"
_PUNCTUATION = re.compile(r"[ \t\n]*(.?)[ \t\n]*", re.DOTALL)
_decode = json.JSONDecoder().raw_decode


class MemoryRecord(NamedTuple):
    value: Any
    timestamp: Any  # None if a file from elsewhere has none
    text: bytes  # every member that spells this key, as the file has it
    fields: str  # the object around the value, as the file has it; empty for a bare value


MemoryRecords = Mapping[str, MemoryRecord]
"""By full key, in the file's order."""


def parse(content: bytes, known: MemoryRecords | None = None) -> dict[str, MemoryRecord]:
    """Raises `JSONDecodeError`, with the position of the fault. `known` entries only save time."""
    if known and content.startswith(_OPENING) and content.endswith(_CLOSING):
        with suppress(ValueError):
            return _collected(_by_line(content, known))
    return _collected(_entries(_text(content)))


def render(entries: MemoryRecords) -> bytes:
    members = _SEPARATOR.join([entry.text for entry in entries.values()])
    return b"".join((_OPENING, members, _CLOSING)) if members else b"{}\n"


def new_entry(key: str, encoded: str, timestamp: str, old: MemoryRecord | None) -> MemoryRecord:
    """The old entry's extra fields stay."""
    before = _members(old.fields) if old and old.fields else ()
    extra = "".join(f", {member}" for name, _, member, _ in before if name not in ("value", "timestamp"))
    fields = f'{{"value": {encoded}, "timestamp": "{timestamp}"{extra}}}'
    member = f"{json.dumps(key, ensure_ascii=False)}: {fields}"
    return MemoryRecord(json.loads(encoded), timestamp, member.encode(), fields)


def _entries(text: str) -> Iterator[tuple[str, MemoryRecord]]:
    for name, item, member, body in _members(text):
        if isinstance(item, dict) and "value" in item:
            yield full_key(name), MemoryRecord(item["value"], item.get("timestamp"), member.encode(), body)
        else:
            yield full_key(name), MemoryRecord(item, None, member.encode(), "")


def _by_line(content: bytes, known: MemoryRecords) -> Iterator[tuple[str, MemoryRecord]]:
    """Another server's write changes one line. Raises ValueError unless each line is one whole member."""
    by_text = {pair[1].text: pair for pair in known.items()}
    for line in content[len(_OPENING) : -len(_CLOSING)].split(_SEPARATOR):
        if not (pair := by_text.get(line)):
            (pair,) = _entries(f"{{{line.decode()}}}")
        yield pair


def _collected(pairs: Iterable[tuple[str, MemoryRecord]]) -> dict[str, MemoryRecord]:
    entries: dict[str, MemoryRecord] = {}
    for key, entry in pairs:
        entries[key] = _newer(entries[key], entry) if key in entries else entry
    return entries


def _newer(first: MemoryRecord, second: MemoryRecord) -> MemoryRecord:
    """Other servers keep `name` and `default:name` apart. The newer answers, and both stay in the file."""
    is_older = second.timestamp and str(second.timestamp) < str(first.timestamp or "")
    return (first if is_older else second)._replace(text=first.text + _SEPARATOR + second.text)


def _text(content: bytes) -> str:
    # A wrong guess at a legacy encoding would be written back for good, so there is no guess.
    encoding = json.detect_encoding(content).removesuffix("-sig")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        good = content[: error.start].decode(encoding, "replace")
        raise json.JSONDecodeError(f"The text is not {encoding.upper()}", good, len(good)) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _members(text: str) -> Iterator[tuple[str, Any, str, str]]:
    """Of each member of an object: its name, its value, its text and its value's text."""
    mark, at = _expect(text, 0, "{")
    if text.startswith("}", at):
        mark, at = _expect(text, at, "}")
    while mark != "}":
        if not text.startswith('"', start := at):
            raise json.JSONDecodeError("Expecting a key in double quotes", text, at)
        name, at = _decode(text, at)
        if not name.isascii() and SURROGATE.search(name):
            raise json.JSONDecodeError("The key holds half of a surrogate pair", text, start)
        _, body = _expect(text, at, ":")
        item, at = _value(text, body)
        yield name, item, text[start:at], text[body:at]
        mark, at = _expect(text, at, ",}")
    if at < len(text):
        raise json.JSONDecodeError("Text follows the closing brace", text, at)


def _expect(text: str, at: int, marks: str) -> tuple[str, int]:
    found = _PUNCTUATION.match(text, at)
    assert found
    if not found[1] or found[1] not in marks:
        raise json.JSONDecodeError(f"Expecting {' or '.join(map(repr, marks))}", text, found.start(1))
    return found[1], found.end()


def _value(text: str, at: int) -> tuple[Any, int]:
    try:
        return _decode(text, at)
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError):
        raise json.JSONDecodeError("The value is too deep or its number too long", text, at) from None
