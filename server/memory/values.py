"""Which values can be kept. One that would not come back as it went in is refused, never changed."""

import json
import math
import re
from collections.abc import Iterator

from indexer.api import KartotekaError

# With its key and timestamp, any value fits the largest answer.
LONGEST_VALUE = 32_000
# Well within what the JSON parsers of clients accept.
DEEPEST_VALUE = 50

SURROGATE = re.compile("[\ud800-\udfff]")
_MOST_DIGITS = 1000
_TOO_BIG = 10**_MOST_DIGITS


def encode_value(value: object) -> str:
    """The value as the file holds it. Messages never quote it, since they may be logged."""
    if fault := value_fault(value):
        raise KartotekaError("invalid_argument", f"The value {fault}.")
    size = len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
    if size > LONGEST_VALUE:
        raise KartotekaError(
            "too_large",
            f"The value has {size:,} characters as JSON, and the limit is {LONGEST_VALUE:,}. "
            "Split it over several keys.",
        )
    return json.dumps(value, ensure_ascii=False)


def value_fault(value: object) -> str | None:
    """Why JSON cannot carry the value, and the remedy. It completes a sentence."""
    for item, depth in walk(value):
        if isinstance(item, dict | list):
            if depth >= DEEPEST_VALUE:
                return f"is nested more than {DEEPEST_VALUE} levels deep. Flatten it"
        elif isinstance(item, str) and SURROGATE.search(item):
            return "holds half of a surrogate pair, which UTF-8 cannot carry. Remove it"
        elif isinstance(item, float) and not math.isfinite(item):
            return "holds NaN, Infinity or a number beyond 1e308, which JSON lacks. Save it as a string"
        elif isinstance(item, int) and abs(item) >= _TOO_BIG:
            return f"holds a number of over {_MOST_DIGITS:,} digits. Save it as a string"
    return None


def walk(value: object) -> Iterator[tuple[object, int]]:
    """The value and all within it, field names too, each with its depth. No depth overflows the stack."""
    waiting = [(value, 0)]
    while waiting:
        item, depth = waiting.pop()
        yield item, depth
        if isinstance(item, dict | list):
            inner = [*item, *item.values()] if isinstance(item, dict) else item
            waiting += [(each, depth + 1) for each in inner]
