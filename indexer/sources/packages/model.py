"""A package as it is asked for, and as it is found on disk."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from indexer.errors import KartotekaError

Ecosystem = Literal["pypi", "npm", "go", "cargo"]
ECOSYSTEMS: tuple[Ecosystem, ...] = get_args(Ecosystem)

# How the project comes to have a package. Of two versions, the lower one here is the project's own.
DECLARED, PRESENT, INDIRECT = range(3)

_ASKED = re.compile(
    rf"(?:(?P<ecosystem>{'|'.join(ECOSYSTEMS)}):(?!:))?"
    r"(?P<name>@?[\w~-][\w.~+-]*(?:(?:/|::)[\w~-][\w.~+-]*)*)/?(?:\[[\w, -]*\])?"
    r"(?: *(?:@|===?| ) *(?:[v=]|(?P<range>[~^]))?(?P<version>\d[\w.+!-]*)|@latest)?"
)


class Asked(NamedTuple):
    name: str
    version: str = ""
    ecosystem: str = ""

    @classmethod
    def parse(cls, text: str) -> "Asked":
        """No part of a name starts with a dot, so none can climb out of a folder."""
        if not (match := _ASKED.fullmatch(text.strip())):
            raise KartotekaError(
                "invalid_argument",
                f"{text[:100]!r} is not a package's name. Give one such as httpx, @scope/name, zod@3 or "
                "golang.org/x/net; a file or folder goes in path.",
            )
        version = match["version"] or ""
        if match["range"]:  # as a manifest has it: ^3.22.4 is any 3, ^0.27.1 any 0.27, ~3.22.4 any 3.22
            version = re.findall(r"(?:0\.)*\d+" if match["range"] == "^" else r"\d+(?:\.\d+)?", version)[0]
        return cls(match["name"], version, match["ecosystem"] or "")

    def admits(self, version: str) -> bool:
        """`3` and `3.22` both admit 3.22.4."""
        wanted = self.version.removesuffix(".x")
        return not wanted or bool(re.match(rf"v?{re.escape(wanted)}(?:$|[.+-])", version))


class Part(NamedTuple):
    """A folder that holds files of a package."""

    folder: Path  # with links resolved
    prefix: str = ""  # of their paths in answers
    only: frozenset[str] | None = None  # its files and whole folders, where others share the folder
    without: frozenset[str] = frozenset()  # the folders in it that are other packages
    is_checkout: bool = False  # it is somebody's working tree, so ignore rules and privacy hold in it


@dataclass(frozen=True)
class Installed:
    ecosystem: Ecosystem
    name: str
    version: str
    parts: tuple[Part, ...]
    rank: tuple[int, ...]  # the lowest is chosen
    inner: str = ""  # the module or subpath that the name goes on to, with "/"
    texts: Mapping[str, str] = field(default_factory=dict)  # files that are made of its metadata
    is_bare: bool = False  # it is an editable install, and its source may not be read

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}".strip()


def newest_first(version: str) -> tuple[int, ...]:
    """The end of a rank."""
    return tuple(-int(number) for number in re.findall(r"\d{1,18}", version))


def table(value: object) -> dict[str, Any]:
    """A manifest may hold anything where an object belongs."""
    return value if isinstance(value, dict) else {}


def word(value: object) -> str:
    """A name or a version from a manifest, fit to be shown."""
    return value if isinstance(value, str) and len(value) <= 214 and value.isprintable() else ""
