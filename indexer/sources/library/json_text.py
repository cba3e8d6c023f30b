"""Changing one value in a valid JSON text, and leaving every other character as its author wrote it."""

import json
import re
from typing import NamedTuple

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a list or an object."""

_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(parse_int=float)


class _Member(NamedTuple):
    name: str | int
    start: int
    value_start: int
    end: int


def put(text: str, place: Place, name: str | int, value: object) -> str:
    """Sets a key of an object, or inserts an item at an index of a list."""
    opening, members, closing = _container(text, place)
    written = json.dumps(value, ensure_ascii=False)
    if isinstance(name, str):
        if old := next((each for each in members if each.name == name), None):
            return text[: old.value_start] + written + text[old.end :]
        written, name = f"{json.dumps(name)}: {written}", len(members)
    if not members:
        return text[: opening + 1] + _alone(text, opening, written) + text[closing:]
    lead = text[opening + 1 : members[0].start]
    comma = "," + (lead if "\n" in lead else " ")
    if name < len(members):
        return text[: members[name].start] + written + comma + text[members[name].start :]
    return text[: members[-1].end] + comma + written + text[members[-1].end :]


def remove(text: str, place: Place, name: str | int) -> str:
    opening, members, closing = _container(text, place)
    at = [each.name for each in members].index(name)
    if at + 1 < len(members):
        return text[: members[at].start] + text[members[at + 1].start :]
    return (
        text[: members[at - 1].end] + text[members[at].end :] if at else text[: opening + 1] + text[closing:]
    )


def _alone(text: str, opening: int, written: str) -> str:
    """A list that has a line of its own gets a line for each item, so that two people's edits merge."""
    line = text[text.rfind("\n", 0, opening) + 1 : opening]
    margin = line[: len(line) - len(line.lstrip())]
    newline = "\r\n" if "\r\n" in text else "\n"
    return f"{newline}{margin * 2}{written}{newline}{margin}" if margin else written


def _container(text: str, place: Place) -> tuple[int, list[_Member], int]:
    """Where it opens, its members, and where it closes."""
    opening = len(text) - len(text.lstrip())
    for name in place:
        opening = next(each for each in _members(text, opening)[0] if each.name == name).value_start
    return opening, *_members(text, opening)


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    members: list[_Member] = []
    start = _next_token(text, opening + 1)
    while text[start] not in "]}":
        name, end = _DECODER.raw_decode(text, start) if text[opening] == "{" else (len(members), start)
        value_start = _next_token(text, end)
        members.append(_Member(name, start, value_start, _DECODER.raw_decode(text, value_start)[1]))
        start = _next_token(text, members[-1].end)
    return members, start


def _next_token(text: str, at: int) -> int:
    return next(_BETWEEN.finditer(text, at)).end()
