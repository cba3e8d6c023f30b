"""JSON and YAML as plain values, with the lines of the outer ones."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from indexer.analysis.documents.refusals import RefusedError

Path = tuple[str | int, ...]
Lines = dict[Path, tuple[int, int]]

_DEEPEST = 200
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(strict=False)
_NOT_JSON = [
    re.compile(rf'("(?:[^"\\]++|\\.)*+"?)|{extra}', re.DOTALL)
    for extra in (r"//[^\n]*|/\*.*?(?:\*/|\Z)", r",(?=\s*+[}\]])")
]
_NOT_YAML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")  # refused, or counted as line ends


class Json:
    def __init__(self, text: str) -> None:
        self._line_ends = [match.start() for match in re.finditer("\n", text)]
        self._text, self.value = _decoded(text)
        self.start = len(text) - len(self._text.lstrip())

    def line(self, offset: int) -> int:
        return bisect_left(self._line_ends, offset) + 1

    def members(self, start: int) -> Iterator[tuple[str | int, int, int]]:
        """Of the object or array at an offset: each key or index, and where its value starts and ends."""
        text, opener, index = self._text, self._text[start], 0
        at = self._skip(start + 1)
        while opener in "{[" and text[at] not in "}]":
            key: str | int = index
            if opener == "{":
                key, at = _DECODER.raw_decode(text, at)
                at = self._skip(at)
            end = _DECODER.raw_decode(text, at)[1]
            yield key, at, end
            at, index = self._skip(end), index + 1

    def offset(self, start: int, *path: str | int) -> int:
        """Of the value at a path that is known to be there. Of two equal keys the last counts."""
        for step in path:
            start = {key: at for key, at, _ in self.members(start)}[step]
        return start

    def lines(self, start: int, depth: int, path: Path = ()) -> Lines:
        found: Lines = {}
        for key, at, end in self.members(start) if depth else ():
            found[*path, key] = self.line(at), self.line(end - 1)
            found |= self.lines(at, depth - 1, (*path, key))
        return found

    def _skip(self, at: int) -> int:
        between = _BETWEEN.match(self._text, at)
        return between.end() if between else at


def _decoded(text: str) -> tuple[str, Any]:
    """The text too, with blanks for the comments and trailing commas that editors allow."""
    with suppress(ValueError):
        return text, _DECODER.decode(text)
    for extra in _NOT_JSON:
        text = extra.sub(lambda match: match[1] or " " * len(match[0]), text)
    with suppress(ValueError):
        return text, _DECODER.decode(text)
    raise RefusedError("damaged")


def load(text: str, depth: int) -> tuple[Any, Lines]:
    """The first and last line of each value down to this depth. YAML's scalars all stay text."""
    if text.lstrip().startswith(("{", "//", "/*")):
        source = Json(text)
        return source.value, source.lines(source.start, depth)
    import yaml

    try:
        return _from_events(yaml.parse(_NOT_YAML.sub(" ", text), yaml.CSafeLoader), depth)
    except yaml.YAMLError:
        raise RefusedError("damaged") from None


def _from_events(events: Iterator[Any], depth: int) -> tuple[Any, Lines]:
    """PyYAML's own loader keeps a node with two marks for each value, and recurses on the machine's stack."""
    import yaml

    anchors: dict[str, Any] = {}
    lines: Lines = {}
    last = 1

    def build(event: Any, path: Path) -> Any:
        nonlocal last
        if isinstance(event, yaml.CollectionStartEvent):
            if len(path) > _DEEPEST:
                raise RefusedError("damaged")
            value = (mapping if isinstance(event, yaml.MappingStartEvent) else sequence)(path)
        else:
            last = event.end_mark.line + bool(event.end_mark.column)
            if isinstance(event, yaml.AliasEvent):
                return anchors.get(event.anchor or "")
            value = event.value
        if event.anchor:
            anchors[event.anchor] = value
        return value

    def sequence(path: Path) -> list[Any]:
        return [build(event, (*path, 0)) for event in members()]

    def mapping(path: Path) -> dict[str, Any]:
        built: dict[str, Any] = {}
        for event in members():
            key = name if isinstance(name := build(event, (*path, 0)), str) else ""
            value = build(next(events), (*path, key))
            if key == "<<" and isinstance(value, dict):
                built = value | built
            else:
                built[key] = value
            if len(path) < depth:
                lines[*path, key] = event.start_mark.line + 1, last
        return built

    def members() -> Iterator[Any]:
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            yield event

    first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
    return first and build(first, ()), lines
