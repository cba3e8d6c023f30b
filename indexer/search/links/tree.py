"""The files of one root, or of one library outside it, by the paths that links use."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import cast, get_args

import numpy as np

from indexer.analysis.documents.links.model import Page, PageFormat
from indexer.sources.worktree.sandbox import shown
from indexer.store.files import SKIPS
from indexer.store.library import is_private
from indexer.store.snapshot import File, SegmentView
from indexer.text.decoding import compose
from indexer.text.formats import is_document

_LINK = SKIPS.index("link")
_TEXT_SOURCES = re.compile(r"""^source_suffix *=[^=]{0,200}['"]\.txt['"]""", re.MULTILINE)
_SAMPLE = re.compile(r"(?:^|/)(?:(?:\w+_)?tests?|testdata|fixtures)/")
_LONGEST_SETTINGS = 200_000


class Tree:
    """A path starts at the root, and has its accents composed. Files without text count too."""

    def __init__(self, views: Sequence[SegmentView]) -> None:
        self.origin = views[0].origin
        self.files = {path: File(view, n) for view in views for path, n in view.derived(_known).items()}
        self._views = views
        self.pages: dict[str, Page] = {}

    @cached_property
    def sources(self) -> list[tuple[str, PageFormat]]:
        """The files whose links are read. A Sphinx project may keep its pages as .txt, in any folder."""
        kinds = dict(each for view in self._views for each in view.derived(_sources))
        for settings in self.by_name.get("conf.py", ()):
            if _TEXT_SOURCES.search(self.settings(settings)):
                for path, (view, number) in self.files.items():
                    if path.endswith(".txt") and is_below(path, parent(settings)) and view.visible[number]:
                        kinds[path] = "rst"
        return sorted(kinds.items())

    @cached_property
    def folders(self) -> set[str]:
        parents = {parent(path) for path in self.files}
        return {above for folder in parents for above in upwards(folder)}

    def is_private(self, path: str) -> bool:
        """Whether readers know nothing of a file or folder. In their own tree none is so."""
        file = self.files.get(path)
        return is_private(file) if file else path not in self._public_folders

    @cached_property
    def _public_folders(self) -> set[str]:
        parents = {parent(path) for path, file in self.files.items() if not is_private(file)}
        return {above for folder in parents for above in upwards(folder)}

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """By their last part, in lower case."""
        paths: dict[str, list[str]] = {}
        for path in self.files:
            paths.setdefault(path.rpartition("/")[2].lower(), []).append(path)
        return paths

    @cached_property
    def by_alias(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path, page in self.pages.items():
            for alias in page.aliases:
                paths.setdefault(alias.lower(), []).append(path)
        return paths

    def name_of(self, path: str) -> str:
        """As answers give it. Outside the root a document is known by its id."""
        if (file := self.files.get(path)) is None:
            return f"{self.origin.prefix}{path}/" if path else self.origin.prefix or "./"
        return self.origin.prefix + file.row.id if self.origin.external and file.row else file.path

    def settings(self, path: str) -> str:
        file = self.files.get(path)
        return file.between(0, _LONGEST_SETTINGS) if file else ""

    def is_opaque(self, path: str) -> bool:
        """Whether a path may exist though the index cannot know of it."""
        if self.origin.external:
            return bool(posixpath.splitext(path)[1]) and not may_be_page(path)
        above = (file for folder in upwards(path) if (file := self.files.get(folder)))
        return any(view.files.skips[number] == _LINK for view, number in above)


def _known(view: SegmentView) -> dict[str, int]:
    paths = view.files.paths
    return {compose(shown(paths[number])): number for number in np.flatnonzero(view.known).tolist()}


def _sources(view: SegmentView) -> list[tuple[str, PageFormat]]:
    files = ((path, File(view, n)) for path, n in view.derived(_known).items() if view.visible[n])
    kinds = ((path, file.format) for path, file in files if may_be_page(path))
    return [(path, cast(PageFormat, kind)) for path, kind in kinds if kind in get_args(PageFormat)]


def may_be_page(path: str) -> bool:
    """A test's sample of HTML is none."""
    return not _SAMPLE.search(path) if is_html(path) else is_document(path) or path.endswith(".txt")


def is_html(path: str) -> bool:
    return path.lower().endswith((".html", ".htm", ".xhtml"))


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def upwards(folder: str) -> Iterator[str]:
    """A folder and those above it, up to the root, which is empty."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""


def joined(*parts: str) -> str:
    """It starts with `..` if it leaves the root."""
    path = posixpath.normpath("/".join(filter(None, (part.strip("/") for part in parts))))
    return "" if path == "." else path


def is_outside(path: str) -> bool:
    return f"{path}/".startswith("../")


def is_below(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def nearest(source: str, paths: Iterable[str]) -> str | None:
    """That which shares most folders with the source, then the shortest."""
    above = list(upwards(parent(source)))

    def distance(path: str) -> tuple[int, int, str]:
        return next(steps for steps, folder in enumerate(above) if is_below(path, folder)), len(path), path

    return min(paths, key=distance, default=None)
