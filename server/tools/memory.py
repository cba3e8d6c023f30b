"""The memory toolset: facts that agents keep between conversations and share with each other."""

import threading
from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any, TypedDict, TypeVar

from pydantic import Field, WithJsonSchema

from indexer.api import KartotekaError
from indexer.api.sizes import json_chars
from server.call import Call
from server.memory.format import MemoryRecord
from server.memory.keys import DEFAULT_NAMESPACE, check_key, check_namespace, full_key, matching
from server.memory.ranking import best_keys
from server.memory.store import Store
from server.memory.values import LONGEST_VALUE, value_fault
from server.tools.answers import FRAME_CHARS, LARGE_ANSWER_CHARS
from server.tools.arguments import MaxResults
from server.tools.compact.lines import without
from server.tools.registry import tool

T = TypeVar("T")

_LONGEST_QUERY = 2000
_DEFAULT_RESULTS = 10
# Clients drop a tool whose schema has an array without `items`, and warn of a schema without a
# constraint. A limit on strings is a true one, and lets items of every type through.
_ANY_JSON = {
    "description": "Any JSON value; it comes back unchanged",
    "anyOf": [
        *({"type": kind} for kind in ("string", "number", "boolean", "null", "object")),
        {"type": "array", "items": {"maxLength": LONGEST_VALUE}},
    ],
}

Key = Annotated[str, Field(description="A name, or namespace:name")]
Value = Annotated[Any, WithJsonSchema(_ANY_JSON)]
Offset = Annotated[int, Field(ge=0, description="How many to skip")]
Limit = Annotated[int | None, Field(ge=1, description="At most this many; all if left out")]


class Fact(TypedDict):
    key: str
    value: Any
    timestamp: Any


def _by_key(facts: list[Fact]) -> dict[str, Any]:
    return {fact["key"]: fact["value"] for fact in facts}


def _keyless(fact: Fact) -> dict[str, Any]:
    """A value of null is a value."""
    return {"value": fact["value"], **without(fact, "key", "value")}


@tool("memory", read_only=False, unlogged=["value"])
def save(call: Call, key: Key, value: Value) -> bool:
    """Remember a value under a key, for later conversations and other agents. Replaces the key's
    old value."""
    _store(call).save(full_key(key), value, lambda: call.deadline.cancelled)
    return True


@tool("memory", compact=_keyless)
def get(call: Call, key: Key) -> Fact | None:
    """Recall the value saved under a key; null if there is none. If you do not know the key, use
    search_memory or list_keys."""
    if entry := _store(call).entries().get(full_key(key)):
        return _fact(key, entry)
    check_key(full_key(key))
    return None


@tool("memory", read_only=False)
def delete(call: Call, key: Key) -> bool:
    """Forget a saved key. Returns false if there was none."""
    return _store(call).delete(full_key(key), lambda: call.deadline.cancelled)


@tool("memory", compact=list)
def list_keys(
    call: Call,
    pattern: Annotated[
        str, Field(max_length=_LONGEST_QUERY, description="With * and ?, such as user_* or agent_1:*")
    ] = "*",
    offset: Offset = 0,
    limit: Limit = None,
) -> list[str]:
    """List the saved keys, sorted, each with its namespace. Any of them works in get and delete."""
    return _whole(matching(_store(call).entries(), pattern)[offset:][:limit], offset)


@tool("memory", read_only=False, unlogged=["value"])
def save_with_namespace(call: Call, key: str, value: Value, namespace: str = DEFAULT_NAMESPACE) -> bool:
    """Remember a value in a namespace, such as one agent's or one topic's. Replaces the key's old
    value. get reads it as namespace:key."""
    _store(call).save(_prefix(namespace) + key, value, lambda: call.deadline.cancelled)
    return True


@tool("memory", compact=_by_key)
def get_by_namespace(
    call: Call, namespace: str = DEFAULT_NAMESPACE, offset: Offset = 0, limit: Limit = None
) -> list[Fact]:
    """Recall everything saved in one namespace, sorted by key."""
    prefix, entries = _prefix(namespace), _store(call).entries()
    keys = sorted(key for key in entries if key.startswith(prefix))[offset:][:limit]
    return _whole((_fact(key.removeprefix(prefix), entries[key]) for key in keys), offset)


# A query is made of the words of values, so it stays out of the log as they do.
@tool("memory", unlogged=["query"], compact=_by_key)
def search_memory(
    call: Call,
    query: Annotated[str, Field(min_length=1, max_length=_LONGEST_QUERY, description="Words to look for")],
    namespace: Annotated[str | None, Field(description="Only this one; all if left out")] = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
) -> list[Fact]:
    """Find saved facts by the words in their keys and values, best first."""
    entries = _store(call).entries()
    keys = best_keys(call, entries, query, _prefix(namespace) if namespace else "")
    return _whole((_fact(key, entries[key]) for key in keys[:max_results]), None)


_store_at, _opening = cache(Store), threading.Lock()


def _store(call: Call) -> Store:
    with _opening:  # or two first calls would each make one
        return _store_at(call.settings.memory_file)


def _prefix(namespace: str) -> str:
    check_namespace(namespace)
    return f"{namespace}:"


def _fact(key: str, entry: MemoryRecord) -> Fact:
    # Only a file from elsewhere can hold such a value, and sending it would change it.
    if fault := value_fault(entry.value) or value_fault(entry.timestamp):
        raise KartotekaError("unavailable", f"In the memory file, the value of {key!r} {fault}.")
    return Fact(key=key, value=entry.value, timestamp=entry.timestamp)


def _whole(items: Iterable[T], offset: int | None) -> list[T]:
    """A list has no place to say that it was cut, so it comes whole or not at all."""
    taken: list[T] = []
    room = LARGE_ANSWER_CHARS - FRAME_CHARS
    for item in items:
        room -= json_chars(item) + 1
        if room < 0:
            remedy = _remedy(item, len(taken), offset)
            raise KartotekaError("too_large", f"The list is over {LARGE_ANSWER_CHARS:,} characters. {remedy}")
        taken.append(item)
    return taken


def _remedy(next_item: object, fitting: int, offset: int | None) -> str:
    if not fitting:
        onward = "" if offset is None else f", and go on with offset={offset + 1}"
        name = f" ({next_item['key'][:100]!r})" if isinstance(next_item, dict) else ""
        return f"Its first item{name} is that long alone. Read it with get{onward}."
    if offset is None:
        return f"Ask with max_results={fitting}."
    return f"Ask with offset={offset} and limit={fitting}, then go on with offset={offset + fitting}."
