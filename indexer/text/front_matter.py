"""A page's YAML or TOML front matter: where it ends, and its fields."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

MAX_CHARS = 100_000
# The C loader recurses on the machine's stack, and whoever walks a value pays for each alias anew.
MAX_DEPTH = 50
MAX_EXPANDED_CHARS = 10 * MAX_CHARS

_CLOSERS = {"---": ("---", "..."), "+++": ("+++",)}
_OPENER = re.compile(r"\ufeff?\s*(?:---|\+\+\+)")
_FIRST_ENTRY = re.compile(
    r"""["']?[\w$][\w .$-]{0,80}["']?[ \t]*(?::(?:\s|$)|=)|\[[\w.\[\]-]+\]\s*$|\{\s*(?:"|$)"""
)


def end_of(lines: Sequence[str]) -> int:
    """The index of the first line after the front matter, or 0 if there is none."""
    return _span(lines)[1]


def fields_of(text: str) -> Mapping[str, object] | None:
    """Empty if the page has no front matter, and None if that is unreadable or over a limit.

    YAML's numbers and dates stay text, as written: version 1.10 is not 1.1.
    """
    if not _OPENER.match(text):
        return {}
    lines = text.removeprefix("\ufeff").split("\n")
    start, end = _span(lines)
    if not end:
        return {}
    body = "".join(line.rstrip("\r") + "\n" for line in lines[start + 1 : end - 1])
    if len(body) > MAX_CHARS:
        return None
    fields = _toml(body) if lines[start].startswith("+") else _yaml(body)
    return {str(key): value for key, value in fields.items()} if isinstance(fields, dict) else None


def texts_in(fields: Mapping[str, object], *keys: str) -> list[str]:
    """Of these fields, each of which may be one text or a list."""
    values = (fields.get(key) for key in keys)
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, str)]


def _span(lines: Sequence[str]) -> tuple[int, int]:
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    closers = _CLOSERS.get(lines[start].rstrip()) if lines else None
    if not closers:
        return 0, 0
    end = next((i for i in range(start + 1, len(lines)) if lines[i].rstrip() in closers), start)
    # Without a key, the dashes are a rule and the underline of a heading.
    entries = (line.strip() for line in lines[start + 1 : end] if line.strip() and not line.startswith("#"))
    return (start, end + 1) if _FIRST_ENTRY.match(next(entries, "")) else (0, 0)


def _toml(body: str) -> object:
    import tomllib

    try:
        return tomllib.loads(body)
    except (ValueError, RecursionError):
        return None


def _yaml(body: str) -> object:
    import yaml

    try:
        return yaml.load(body, _loader()) if _is_bounded(body) else None
    except (yaml.YAMLError, ValueError, LookupError):  # the last two: a tag that its value does not fit
        return None


@cache
def _loader() -> Any:
    import yaml

    class Loader(yaml.CSafeLoader):
        pass

    for kind in ("int", "float", "timestamp", "value"):
        Loader.add_constructor(f"tag:yaml.org,2002:{kind}", Loader.yaml_constructors["tag:yaml.org,2002:str"])
    return Loader


def _is_bounded(body: str) -> bool:
    """Measure the value with its aliases written out, before any of it is built."""
    import yaml

    size = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(body, _loader()):
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            # An anchor that is still open has no size: the value would hold itself.
            size += sizes.get(event.anchor, MAX_EXPANDED_CHARS)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = size - before
        if size > MAX_EXPANDED_CHARS or len(opened) > MAX_DEPTH:
            return False
    return True
