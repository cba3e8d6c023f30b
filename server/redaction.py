"""Taking the server's folders out of what a remote caller is told. Text from files is left as it is."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from indexer.api.sizes import CUT
from indexer.api.worktree import shown
from server.settings import Settings

_OF_THE_SERVER = ("packages_in", "model")  # the fields of a request that its caller did not write
_START = rf"(?<![\w./{CUT}-])"
# The folders of a path that no setting names, such as the target of a link.
_ANY_FOLDERS = re.compile(rf"{_START}((?:[A-Z]:)?[/\\][\w.-]+)(?:[/\\][\w.@+~-]+)*(?=[/\\][\w.])")


def without_places(settings: Settings, asked: object, value: Any) -> Any:
    """A path that is in `asked` stays: changing an echo would tell whether the guess was right."""
    if isinstance(value, dict):
        return {key: without_places(settings, asked, each) for key, each in value.items()}
    if isinstance(value, list):
        return [without_places(settings, asked, each) for each in value]
    if not isinstance(value, str):
        return value
    pattern, names = _places(settings)

    def is_echo(place: str) -> bool:
        fields = asked if isinstance(asked, dict) else vars(asked)
        said = repr([each for name, each in fields.items() if name not in _OF_THE_SERVER])
        return place in said or repr(place)[1:-1] in said

    def replaced(match: re.Match[str]) -> str:
        if is_echo(match[1]):
            return match[0]
        name = names[match[1]]
        return name + match[2] if name else "" if match[2] else "."

    def cut(match: re.Match[str]) -> str:
        return CUT if os.path.isdir(match[1]) and not is_echo(match[0]) else match[0]

    return _ANY_FOLDERS.sub(cut, pattern.sub(replaced, value))


@lru_cache(maxsize=4)
def _places(settings: Settings) -> tuple[re.Pattern[str], dict[str, str]]:
    """Each folder that the settings name or that holds one, and what is said in its place."""
    named = [settings.index_dir, settings.commands, settings.manifest, settings.embeddings]
    own = [Path(each) for each in named if each and each != "none"]
    own += [*settings.own_files, *settings.packages_in, *settings.places, Path.home()]
    names = {place: CUT for each in own for place in (each, *each.parents) if place.name}
    names |= {each: f"{CUT}/{each.name}" for each in own if each.suffix or each in settings.packages_in}
    names |= {root: root.name if len(settings.places) > 1 else "" for root in settings.roots}
    names |= {settings.roots_in: ""} if settings.roots_in else {}
    spellings = {shown(text): shown(name) for place, name in names.items() for text in _spellings(place)}
    longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return re.compile(rf"{_START}({longest_first})(?![\w-])([/\\]?)"), spellings


def _spellings(place: Path) -> set[str]:
    return {str(place), place.as_posix(), repr(str(place))[1:-1]}
