"""JSON with comments and trailing commas, parsed so that each value knows its place in the text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_SCALARS = json.JSONDecoder()


@dataclass
class Node:
    start: int
    end: int
    value: object
    members: dict[str, "Node"] = field(default_factory=dict)  # of an object; a repeated key's last use
    key_start: int = 0  # of a member


def parse(text: str) -> Node:
    """Raises `json.JSONDecodeError`, which has the line and the column."""
    parser = _JsoncParser(text)
    node = parser.node()
    if parser.peek():
        raise parser.expected("the end of the file")
    return node


def skip_gap(text: str, position: int) -> int:
    """The first position from here that is neither blank nor in a comment."""
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


class _JsoncParser:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0

    def peek(self) -> str:
        self._at = skip_gap(self._text, self._at)
        return self._text[self._at : self._at + 1]

    def expected(self, what: str) -> json.JSONDecodeError:
        return json.JSONDecodeError(f"Expecting {what}", self._text, self._at)

    def node(self) -> Node:
        first, start = self.peek(), self._at
        if first == "{":
            members = dict(self._member() for _ in self._items("}"))
            return Node(start, self._at, {key: member.value for key, member in members.items()}, members)
        value: object
        if first == "[":
            value = [self.node().value for _ in self._items("]")]
        else:
            value, self._at = _SCALARS.raw_decode(self._text, start)
        return Node(start, self._at, value)

    def _items(self, closer: str) -> Iterator[None]:
        """Stops before each item, which the caller reads."""
        self._at += 1
        while self.peek() != closer:
            yield
            if self.peek() == ",":
                self._at += 1
            elif self.peek() != closer:
                raise self.expected(f"',' or '{closer}'")
        self._at += 1

    def _member(self) -> tuple[str, Node]:
        if self.peek() != '"':
            raise self.expected("a name in double quotes")
        key = self.node()
        if self.peek() != ":":
            raise self.expected("':'")
        self._at += 1
        return str(key.value), replace(self.node(), key_start=key.start)
