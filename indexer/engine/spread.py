"""Where many files lie, in a few words."""

from collections import Counter
from collections.abc import Sequence

from indexer.api.sizes import json_chars

_MOST_PLACES = 6
_PLACE_CHARS = 100
_LISTED_CHARS = 300
_FEW_FILES = 4  # are named themselves
_LEAST_COVERED = 0.85  # of the files, by the places that are named


def spread_of(paths: Sequence[str], most: int = _MOST_PLACES, *, divide: bool = True) -> dict[str, int]:
    """The files in each of a few places, the fullest first. With `divide`, one folder alone is no answer."""
    if len(paths) <= min(most, _FEW_FILES):
        return {path[-_PLACE_CHARS:]: 1 for path in sorted(paths)}
    places, closed = children_of("", paths), set[str]()
    while folders := [place for place in places if place.endswith("/") and place not in closed]:
        fullest = min(folders, key=lambda place: (-len(places[place]), place))
        inner = children_of(fullest, places[fullest])
        opened = {place: own for place, own in places.items() if place != fullest} | inner
        covered = sum(sorted(map(len, opened.values()))[-most:]) / len(paths)
        worth = len(inner) == 1 or len(places[fullest]) * most > len(paths) * 2
        if any(place.endswith("/") for place in inner) and (
            (worth and covered >= _LEAST_COVERED) or (divide and len(places) == 1)
        ):
            places = opened
        else:
            closed.add(fullest)
    counts: Counter[str] = Counter()
    for place, own in sorted(places.items()):
        counts[place[-_PLACE_CHARS:]] += len(own)
    listed, chars = {}, _LISTED_CHARS
    for place, count in counts.most_common(most):
        if (chars := chars - json_chars(place)) >= 0:
            listed[place] = count
    return listed | ({"elsewhere": rest} if (rest := len(paths) - sum(listed.values())) else {})


def children_of(folder: str, paths: Sequence[str]) -> dict[str, list[str]]:
    """A folder's files by subfolder. Those directly in it are under `folder/*`, and a lone one is itself."""
    children: dict[str, list[str]] = {}
    for path in paths:
        end = path.find("/", len(folder)) + 1
        children.setdefault(path[:end] if end else f"{folder or './'}*", []).append(path)
    return {own[0] if len(own) == 1 else place: own for place, own in children.items()}
