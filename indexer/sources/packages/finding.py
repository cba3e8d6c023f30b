"""From a name to the one installed package that the project means by it."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from indexer.errors import KartotekaError
from indexer.sources.packages import go, npm, python, rust
from indexer.sources.packages.disk import Disk
from indexer.sources.packages.model import Asked, Installed
from indexer.sources.worktree.sandbox import shown

_FINDERS = {"pypi": python.find, "npm": npm.find, "go": go.find, "cargo": rust.find}
_MOST_NAMED = 5
_SHORTEST_PART = 3
GRANT = (
    "--packages-in (KARTOTEKA_PACKAGES_IN) admits other folders; `kartoteka install` prints the flag to add."
)


class Choice(NamedTuple):
    installed: Installed
    others: list[str]  # the other versions, and namesakes in other languages, as they are asked for


def choose(disk: Disk, asked: Asked) -> Choice | None:
    every = _every(disk, asked)
    if not (chosen := next((each for each in every if asked.admits(each.version)), None)):
        return None
    own = _spelled(chosen, chosen)
    others = [name for name in dict.fromkeys(_spelled(each, chosen) for each in every) if name != own]
    return Choice(chosen, [] if asked.version else others[:_MOST_NAMED])


def why_not_found(disk: Disk, asked: Asked) -> KartotekaError:
    read = "inside the root" + " or a folder of --packages-in" * bool(disk.project.granted)
    if every := _every(disk, asked):
        versions = ", ".join(list(dict.fromkeys(each.version for each in every))[:_MOST_NAMED])
        cause = f"{every[0].name} is not installed at {asked.version}. Installed: {versions}."
    elif required := [*npm.wanted(disk, asked), *go.wanted(disk, asked), *rust.wanted(disk, asked)]:
        cause = f"The project requires {required[0]}, but it is not installed {read}. {GRANT}"
    elif not (
        names := sorted({shown(name) for each in (python, npm, go, rust) for name in each.names(disk)})
    ):
        cause = f"No installed packages were found. Only environments {read} are read; {GRANT}"
    elif near := _nearest(asked.name, names):
        cause = f"No package {asked.name!r} is installed. Nearest: {', '.join(near)}."
    else:
        some = ", ".join(names[:_MOST_NAMED]) + ", …" * (len(names) > _MOST_NAMED)
        cause = (
            f"No package {asked.name!r} is among the {len(names):,} installed ({some}). "
            f"Only environments {read} are read; {GRANT}"
        )
    return KartotekaError("not_found", cause)


def _every(disk: Disk, asked: Asked) -> list[Installed]:
    """The likeliest first. Of equals in two languages, the one that has that very name."""
    finders = [find for ecosystem, find in _FINDERS.items() if asked.ecosystem in ("", ecosystem)]
    found = [each for find in finders for each in find(disk, asked)]
    return sorted(
        found, key=lambda each: (each.rank[0], each.ecosystem == "pypi" and bool(each.inner), each.rank)
    )


def _spelled(package: Installed, chosen: Installed) -> str:
    start = f"{package.ecosystem}:" * (package.ecosystem != chosen.ecosystem)
    return f"{start}{package.name}@{package.version}".removesuffix("@")


def _nearest(name: str, names: list[str]) -> list[str]:
    """By spelling, whole or of the last part; then those that hold the name."""
    wanted, keys = _plain(name), dict[str, list[str]]()
    for each in names:
        for key in {_plain(each), _plain(each.rpartition("/")[2])}:
            keys.setdefault(key, []).append(each)
    near = get_close_matches(wanted, keys, _MOST_NAMED, 0.7)
    near += sorted((key for key in keys if len(wanted) >= _SHORTEST_PART and wanted in key), key=len)
    return list(dict.fromkeys(each for key in near for each in keys[key]))[:_MOST_NAMED]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()
