"""Where many files lie, in a few words."""

from bisect import bisect_left
from collections.abc import Sequence
from heapq import heapify, heappop, heappush

from indexer.engine.sizing import full_size

_MOST_PLACES = 6
_PLACE_CHARS = 100
_LISTED_CHARS = 300
_FEW_FILES = 4  # are named themselves
_LEAST_COVERED = 0.85  # of the files, by the places that are named
_AFTER_SLASH = chr(ord("/") + 1)


def spread_of(paths: Sequence[str], most: int = _MOST_PLACES, *, divide: bool = True) -> dict[str, int]:
    """The files in each of a few places, the fullest first. With `divide`, one folder alone is no answer."""
    if len(paths) <= min(most, _FEW_FILES):
        return {path[-_PLACE_CHARS:]: 1 for path in sorted(paths)}
    places = children_of("", sorted(paths))
    waiting = [(-len(own), place) for place, own in places.items() if place.endswith("/")]
    heapify(waiting)
    while waiting:
        own = places[fullest := heappop(waiting)[1]]
        is_alone = divide and len(places) == 1
        is_passage = own[-1].startswith(own[0][: own[0].find("/", len(fullest)) + 1] or "/")
        if not (is_alone or is_passage or len(own) * most > len(paths) * 2):
            continue
        inner = children_of(fullest, own)
        folders = [place for place in inner if place.endswith("/")]
        opened = places | inner
        del opened[fullest]
        covered = sum(sorted(map(len, opened.values()))[-most:]) / len(paths)
        if folders and (is_alone or covered >= _LEAST_COVERED):
            places = opened
            for place in folders:
                heappush(waiting, (-len(inner[place]), place))
    listed, chars = dict[str, int](), _LISTED_CHARS
    for place in sorted(sorted(places), key=lambda place: -len(places[place]))[:most]:
        if (chars := chars - full_size(name := place[-_PLACE_CHARS:])) >= 0:
            listed[name] = listed.get(name, 0) + len(places[place])
    return listed | ({"elsewhere": rest} if (rest := len(paths) - sum(listed.values())) else {})


def children_of(folder: str, paths: list[str]) -> dict[str, list[str]]:
    """Sorted files by subfolder. Those directly in the folder are under `folder/*`; a lone one is itself."""
    children: dict[str, list[str]] = {}
    loose, first = list[str](), 0
    while first < len(paths):
        if (slash := (path := paths[first]).find("/", len(folder))) < 0:
            loose.append(path)
            first += 1
        else:
            end = bisect_left(paths, path[:slash] + _AFTER_SLASH, first)
            children[path[: slash + 1] if end - first > 1 else path], first = paths[first:end], end
    if loose:
        children[f"{folder or './'}*" if len(loose) > 1 else loose[0]] = loose
    return children
