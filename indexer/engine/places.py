"""The project's files among the stack frames and the paths of a query."""

import re
from collections.abc import Iterable, Iterator

from indexer.engine.frames import Frame, names_along
from indexer.engine.paths import namesakes
from indexer.search.ranking.code.clues import Clue
from indexer.search.symbols.outlines import outline_of
from indexer.store.snapshot import File, Snapshot

_PATH = re.compile(
    r"(?<![\w./\\-])((?:[\w./\\-]{0,300}[/\\])?[\w-][\w.-]{0,100}\.[A-Za-z]\w{0,7}+)(?:#L(\d{1,9}))?"
)
_BUILT = re.compile(r"(.+)\.[cm]?js")  # perhaps from TypeScript, whose lines are others
_VERSION = re.compile(r"(?:@v?|-)\d.*")
_MOST_PATHS = 400
_MOST_NAMESAKES = 3
_MOST_FRAMES = 12  # of the project; further out they are its framework


class Places:
    def __init__(self, snapshot: Snapshot, root_names: Iterable[str]) -> None:
        self._snapshot, self._packages = snapshot, set(map(_package, root_names))
        self._namesakes: dict[str, list[tuple[str, File]]] = {}

    def of_frames(self, frames: list[Frame]) -> Iterator[Clue]:
        """The nearer to the failure, the stronger."""
        places = filter(None, map(self._of_frame, frames))
        for depth, found in zip(range(1, _MOST_FRAMES + 1), places, strict=False):
            yield from (Clue("frame", file, line, 1 / depth / len(found)) for file, line in found)

    def of_paths(self, text: str, frames: list[Frame]) -> Iterator[Clue]:
        """Also those in links to a forge, but not those of frames."""
        framed = {names_along(frame.path)[-1] for frame in frames}
        for path, number in list(dict.fromkeys(_PATH.findall(text)))[:_MOST_PATHS]:
            if names_along(path)[-1] not in framed:
                (files, _, is_sure), line = self._ending(path), int(number or 0)
                for file in files if is_sure and len(files) <= _MOST_NAMESAKES else ():
                    yield Clue("path", file, line if line <= file.line_count else 0, 1 / len(files))

    def _of_frame(self, frame: Frame) -> list[tuple[File, int]]:
        """The trace may be of another version, so its function counts for more than its line."""
        files, shared, is_sure = self._ending(frame.path)
        if not files and (built := _BUILT.fullmatch(frame.path)):
            sources = (frame._replace(path=built[1] + each, line=0) for each in (".ts", ".tsx"))
            return [place for source in sources for place in self._of_frame(source)]
        # A dependency has its index.js and its lib/utils.js too.
        outer = frame.installed[: -shared or None]
        is_sure = is_sure and not (outer and self._packages.isdisjoint(map(_package, outer)))
        places = []
        for file in files[:_MOST_NAMESAKES] if is_sure or frame.function else ():
            named = list(outline_of(self._snapshot, file).named(frame.function)) if frame.function else []
            if named:
                nearest = min(named, key=lambda each: max(each.line - frame.line, frame.line - each.end_line))
                if (inside := nearest.line <= frame.line <= nearest.end_line) or is_sure or shared > 1:
                    places.append((file, frame.line if inside else nearest.line))
            elif is_sure:
                places.append((file, frame.line if frame.line <= file.line_count else 0))
        return places

    def _ending(self, path: str) -> tuple[list[File], int, bool]:
        """Those that share the most names of a path's end, and how many. A folder or a whole path is sure."""
        *folders, name = names_along(path)
        if name not in self._namesakes:
            self._namesakes[name] = [(f"/{file.path}", file) for file in namesakes(self._snapshot, name)]
        found, end, shared = self._namesakes[name], f"/{name}", 1
        for folder in reversed(folders):
            end = f"/{folder}{end}"
            if not (closer := [each for each in found if each[0].endswith(end)]):
                break
            found, shared = closer, shared + 1
        files = [file for _, file in found]
        is_sure = shared > 1 or not folders or any("/" not in f.view.files.paths[f.number] for f in files)
        return files, shared, is_sure


def _package(folder: str) -> str:
    return _VERSION.sub("", folder).lower()
