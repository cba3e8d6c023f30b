"""How both sides measure and cut text, so that an answer fits a client."""

import json
from collections.abc import Sequence

LINE_CHARS = 400
NAME_CHARS = 200
CUT = "…"

_compact = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def json_chars(value: object) -> int:
    return len(_compact(value))


def clipped(text: str, chars: int = NAME_CHARS) -> str:
    return text if len(text) <= chars else text[: chars - len(CUT)] + CUT


def indent_of(line: str) -> str:
    return line[: min(len(line) - len(line.lstrip()), NAME_CHARS)] if line.strip() else ""


def cut_line(line: str, start: int = 0, end: int = 0) -> str:
    """A trimmed line; if it is long, the stretch around start:end, marked where it is cut."""
    if len(trimmed := line.strip()) <= LINE_CHARS:
        return trimmed
    indent = len(line) - len(line.lstrip())
    width = LINE_CHARS - 2 * len(CUT)
    first = max(0, min(start - indent - max(0, width - (end - start)) // 2, len(trimmed) - width))
    return CUT * (first > 0) + trimmed[first : first + width] + CUT * (first + width < len(trimmed))


def some_of(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(clipped(name, 60) for name in names[:most]) + more
