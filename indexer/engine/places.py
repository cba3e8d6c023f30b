"""The project's files among the stack frames and the paths of a query."""

import re
from collections.abc import Iterator
from itertools import takewhile

from indexer.engine.frames import Frame
from indexer.engine.paths import namesakes
from indexer.search.ranking.code.clues import Clue
from indexer.search.symbols.outlines import outline_of
from indexer.store.snapshot import File, Snapshot

_PATH = re.compile(
    r"(?<![\w./\\-])((?:[\w./\\-]{0,300}[/\\])?[\w-][\w.-]{0,100}\.[A-Za-z]\w{0,7}+)(?:#L(\d{1,9}))?"
)
_BUILT = re.compile(r"(.+)\.[cm]?js")  # perhaps from TypeScript, whose lines are others
_SEPARATOR = re.compile(r"[/\\]+")
_MOST_PATHS = 400
_MOST_NAMESAKES = 3
_MOST_FRAMES = 12  # of the project; further out they are its framework


def frames_in(snapshot: Snapshot, frames: list[Frame]) -> Iterator[Clue]:
    """The nearer to the failure, the stronger."""
    places = filter(None, (_places_of(snapshot, frame) for frame in frames))
    for depth, found in zip(range(1, _MOST_FRAMES + 1), places, strict=False):
        yield from (Clue("frame", file, line, 1 / depth / len(found)) for file, line in found)


def _places_of(snapshot: Snapshot, frame: Frame) -> list[tuple[File, int]]:
    """The trace may be of another version, so its function counts for more than its line."""
    files, is_sure = _files_ending(snapshot, frame.path)
    if not files and (built := _BUILT.fullmatch(frame.path)):
        sources = (frame._replace(path=built[1] + each, line=0) for each in (".ts", ".tsx"))
        return [place for source in sources for place in _places_of(snapshot, source)]
    places = []
    for file in files[:_MOST_NAMESAKES] if is_sure or frame.function else ():
        named = list(outline_of(snapshot, file).named(frame.function)) if frame.function else []
        if named:
            nearest = min(named, key=lambda each: max(each.line - frame.line, frame.line - each.end_line))
            if (inside := nearest.line <= frame.line <= nearest.end_line) or is_sure:
                places.append((file, frame.line if inside else nearest.line))
        elif is_sure:
            places.append((file, frame.line if frame.line <= file.line_count else 0))
    return places


def paths_in(snapshot: Snapshot, text: str, frames: list[Frame]) -> Iterator[Clue]:
    """Also those in links to a forge, but not those of frames."""
    framed = {_SEPARATOR.split(frame.path)[-1] for frame in frames}
    for path, line in list(dict.fromkeys(_PATH.findall(text)))[:_MOST_PATHS]:
        if _SEPARATOR.split(path)[-1] not in framed:
            files, is_sure = _files_ending(snapshot, path)
            for file in files if is_sure and len(files) <= _MOST_NAMESAKES else ():
                yield Clue("path", file, int(line or 0) * (int(line or 0) <= file.line_count), 1 / len(files))


def _files_ending(snapshot: Snapshot, path: str) -> tuple[list[File], bool]:
    """Those that share the most of a path's end, and whether that is a folder too, or all of either."""
    wanted = [name for name in _SEPARATOR.split(path) if name != "."] or [""]
    shared = {file: _shared(file, wanted) for file in namesakes(snapshot, wanted[-1])}
    most = max(shared.values(), default=0)
    files = [file for file, count in shared.items() if count == most]
    is_whole = len(wanted) == 1 or any("/" not in file.view.files.paths[file.number] for file in files)
    return files, most > 1 or is_whole


def _shared(file: File, wanted: list[str]) -> int:
    pairs = zip(reversed(file.path.split("/")), reversed(wanted), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
