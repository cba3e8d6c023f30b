"""What the forms share: lines that start with their number, under their file."""

from collections.abc import Iterable, Mapping
from typing import Any

Data = dict[str, Any]


def numbered(number: int, text: str, mark: str = ":") -> str:
    return f"{number}{mark} {text}" if text else f"{number}{mark}"


def span(first: int, last: int) -> str:
    return f"{first}-{last}" if last > first else str(first)


def labelled(line: str, label: str | None) -> str:
    return f"{line}  [{label}]" if label else line


def by_file(lines: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The files keep the order in which they first come."""
    files: dict[str, list[str]] = {}
    for file, line in lines:
        files.setdefault(file, []).append(line)
    return files


def without(result: Mapping[str, Any], *echoes: str) -> Data:
    """The fields that say something."""
    return {name: value for name, value in result.items() if name not in echoes and value not in (None, "")}
