"""Ranking entries for a question, by the words of their keys and values."""

from functools import lru_cache

from indexer.api.requests import RankTexts
from server.call import Call
from server.memory.format import MemoryRecords, parse
from server.memory.keys import DEFAULT_NAMESPACE
from server.memory.values import walk

_CACHED_RECORDS = 100_000


def best_keys(call: Call, entries: MemoryRecords, query: str, prefix: str) -> list[str]:
    """The keys with this prefix that match, best first. Other namespaces have no say in the statistics."""
    texts = {key: _name_and_body(entry.text) for key, entry in entries.items() if key.startswith(prefix)}
    return call.ask(RankTexts(query, texts))


@lru_cache(_CACHED_RECORDS)
def _name_and_body(text: bytes) -> list[str]:
    """From an entry's text in the file, since its value cannot be the key of a cache."""
    [(key, entry)] = parse(b"{%b}" % text).items()
    leaves = (item for item, _ in walk(entry.value) if isinstance(item, str | int | float))
    return [key.removeprefix(f"{DEFAULT_NAMESPACE}:"), " ".join(map(str, leaves))]
