"""Which file an include means. Only visible files of the page's own root count, and never the disk."""

import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile

from indexer.search.includes.directives import Include
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.decoding import compose

_CONFIGS = {"mkdocs": ("mkdocs.yml", "mkdocs.yaml", "zensical.toml"), "sphinx": ("conf.py",)}
_BASE_PATH = re.compile(r"^.*\bbase_path\s*[:=](.*(?:\n[ \t]*- [^:\n]*$)*)", re.MULTILINE)
_FOLDER = re.compile(r"(?<![!$\w./-])[\w.][\w./-]*")
_CONFIG_BYTES = 100_000


class Targets:
    """For one page."""

    def __init__(self, snapshot: Snapshot, page: File) -> None:
        whole, self._page = snapshot.whole or snapshot, page
        views = whole.all_views
        self._views = [view for view in views if view.origin is page.view.origin]

    def find(self, include: Include, holder: File) -> File | None:
        """`holder` has the directive: the page, or a file that it includes."""
        written = compose(include.target).replace("\\", "/")
        if include.tool == "obsidian":
            return self._note(written, holder) if written else holder
        paths = (
            posixpath.normpath(posixpath.join(folder, written.lstrip("/")))
            for folder in self._bases(include, holder)
        )
        files = filter(None, map(self._file, paths))
        return next((file for file in files if file.key != holder.key or any(include.options.values())), None)

    def _bases(self, include: Include, holder: File) -> Iterator[str]:
        """Where the path may start. The site's own settings come first; they may be out of sight."""
        above = _folders_above(self._page)
        if include.tool == "sphinx" and not include.target.startswith("/"):
            yield from (above[0], _folders_above(holder)[0])
            return
        for folder in above:
            for name in _CONFIGS[include.tool]:
                if config := self._file(posixpath.join(folder, name)):
                    for setting in _BASE_PATH.findall(config.between(0, _CONFIG_BYTES)):
                        yield from (posixpath.join(folder, base) for base in _FOLDER.findall(setting))
                    yield folder
        yield from (*_folders_above(holder)[:1], *above)

    def _file(self, path: str) -> File | None:
        for view in self._views:
            if (number := view.files.numbers.get(path)) is not None and view.visible[number]:
                return File(view, number)
        same = (file for file in self._named(path) if compose(_path(file)) == path)
        return None if path.isascii() else next(same, None)

    def _note(self, written: str, holder: File) -> File | None:
        """By its name or the end of its path, in any case. Of several, the one nearest to the page."""
        own, wanted = _path(holder), written.casefold().removesuffix(".md") + ".md"
        if wanted.startswith(("./", "../")):
            wanted = posixpath.normpath(posixpath.join(_comparable(posixpath.dirname(own)), wanted))
        notes = (
            file
            for file in self._named(wanted)
            if f"/{_comparable(_path(file))}".endswith("/" + wanted.lstrip("/"))
        )

        def distance(file: File) -> tuple[int, int, str]:
            path = _path(file)
            pairs = zip(own.split("/")[:-1], path.split("/"), strict=False)
            return -len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))), path.count("/"), path

        return min(notes, key=distance, default=None)

    def _named(self, path: str) -> list[File]:
        name = _comparable(posixpath.basename(path))
        files = (
            File(view, number) for view in self._views for number in view.derived(_by_name).get(name, ())
        )
        return sorted(files, key=lambda file: file.key)


def _by_name(view: SegmentView) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number in view.visible.nonzero()[0].tolist():
        numbers.setdefault(_comparable(view.files.paths[number].rpartition("/")[2]), []).append(number)
    return numbers


def _comparable(path: str) -> str:
    return compose(path).casefold()


def _path(file: File) -> str:
    return file.view.files.paths[file.number]


def _folders_above(file: File) -> list[str]:
    """From its own to the root, which is ""."""
    names = _path(file).split("/")[:-1]
    return ["/".join(names[:depth]) for depth in range(len(names), -1, -1)]
