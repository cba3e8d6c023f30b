"""A first look at a project, from its paths, its README and its manifests."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from indexer.analysis.code.languages import is_code
from indexer.analysis.documents.formats import is_document
from indexer.api import KartotekaError
from indexer.api.requests import Survey
from indexer.api.results import Overview
from indexer.api.sizes import clipped, json_chars
from indexer.engine.folder_tree import folder_rows, languages_of
from indexer.engine.inquiry import Inquiry
from indexer.engine.manifests import Manifest, is_manifest, opening_of, read_manifest
from indexer.engine.probes import why_no_file
from indexer.engine.spread import spread_of
from indexer.search.exact.counting import count
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import Search
from indexer.search.ranking.code.ranking import ASIDE
from indexer.sources.worktree.tiers import SOURCE, TESTS
from indexer.store.snapshot import File, Snapshot

_MOST_LANGUAGES = 6
_MOST_LISTED = 6
_MOST_PLACES = 4
_FEW_DEPENDENCIES = 15
_SECONDS = 1.0
_READ_BYTES = 256 * 1024
_README_BYTES = 16 * 1024
_PATH_CHARS = 100
_ENTRY_NAME = re.compile(
    r"(?:^|/)(?:__main__\.py|manage\.py|[aw]sgi\.py|Program\.cs|config\.ru|src/(?:main|lib)\.rs)$"
    r"|^(?:[^/]+/)?(?:main|app|server|cli|index)\.(?:py|[cm]?[jt]sx?|php|rb)$|^(?:src/)?app/layout\.[jt]sx$"
)
_MAIN = Query(r"^(?:func|(?:async )?fn|fun|int) main\(|static (?:void|int|async Task) [mM]ain\(")


def survey(inquiry: Inquiry, request: Survey) -> Overview:
    snapshot = inquiry.snapshot(reads=lambda path: is_manifest(name := _name(path)) or _is_readme(name))
    why_no_file(inquiry, snapshot, None)
    files = snapshot.derived(_by_path)
    source = sorted((path for path, file in files.items() if file.tier == SOURCE), key=_outermost)
    own = (path for path in source if is_manifest(path.removeprefix(files[path].view.origin.prefix)))
    manifests = {
        path: _manifest(inquiry, snapshot, files[path])
        for path in islice((path for path in own if not ASIDE.search(path)), _MOST_LISTED)
    }
    documents = [path for path in source if is_document(path)]
    overview = Overview(
        about=_about(inquiry, (files[path] for path in documents), manifests),
        files=len(files),
        languages=dict(languages_of(files).most_common(_MOST_LANGUAGES)),
        folders=[],
        manifests={path[-_PATH_CHARS:]: manifest.summary() for path, manifest in manifests.items()},
        entry_points=list(islice(_entry_points(inquiry, snapshot, source, manifests), _MOST_LISTED)),
        tests=_places([path for path, file in files.items() if file.tier == TESTS]),
        docs=_places(documents),
    )
    # Only the outermost manifests keep their summaries if the folders would have no room.
    for path in reversed(overview["manifests"]):
        if json_chars(overview) > request.chars // 2:
            overview["manifests"][path] = ""
    overview["folders"] = folder_rows(files, request.chars - json_chars(overview))
    return overview


def _by_path(snapshot: Snapshot) -> dict[str, File]:
    return {file.path: file for file in snapshot.files()}


def _manifest(inquiry: Inquiry, snapshot: Snapshot, file: File) -> Manifest:
    """Of more dependencies than can be named, the most imported come first."""
    manifest = read_manifest(_name(file.path), _text(inquiry, file, _READ_BYTES))
    names, deadline = list(manifest.dependencies), inquiry.deadline.sooner(_SECONDS)

    def importers(name: str) -> int:
        query = Query(rf"""\b(?:from|import|require|use)[ (]['"]?{re.escape(name)}[/.:'" ]""")
        return len(count(Search(snapshot, Matcher(query, deadline))).files)

    if len(names) > _FEW_DEPENDENCIES:
        with suppress(KartotekaError):
            return manifest._replace(dependencies=sorted(names, key=importers, reverse=True))
    return manifest


def _about(inquiry: Inquiry, documents: Iterable[File], manifests: dict[str, Manifest]) -> str | None:
    outer = (file for file in documents if "/" not in file.path.removeprefix(file.view.origin.prefix))
    readme = min((file for file in outer if _is_readme(_name(file.path))), key=_path_length, default=None)
    opening = readme and opening_of(_text(inquiry, readme, _README_BYTES))
    described = (" ".join(each.description.split()) for each in manifests.values() if each.description)
    return opening or clipped(next(described, "")) or None


def _entry_points(
    inquiry: Inquiry, snapshot: Snapshot, source: list[str], manifests: dict[str, Manifest]
) -> Iterator[str]:
    """Those that a manifest declares, then the outermost files that are named as one or define `main`."""
    mains = set[str]()
    with suppress(KartotekaError):
        hits = Search(snapshot, Matcher(_MAIN, inquiry.deadline.sooner(_SECONDS))).hits(one_per_file=True)
        mains.update(hit.file.path for hit in hits if is_code(hit.file.path))
    declared = (
        entry if " = " in entry else posixpath.normpath(posixpath.join(posixpath.dirname(path), entry))
        for path, manifest in manifests.items()
        for entry in manifest.entry_points
    )
    found = (
        path for path in source if (path in mains or _ENTRY_NAME.search(path)) and not ASIDE.search(path)
    )
    return iter(dict.fromkeys(entry[-_PATH_CHARS:] for entry in (*declared, *found)))


def _places(paths: list[str]) -> dict[str, int]:
    return spread_of(paths, _MOST_PLACES, divide=False)


def _text(inquiry: Inquiry, file: File, size: int) -> str:
    inquiry.cite(file)
    return file.between(0, size)


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_readme(name: str) -> bool:
    return name.lower().startswith("readme")


def _path_length(file: File) -> int:
    """A translation's name is longer than the original's."""
    return len(file.path)


def _outermost(path: str) -> tuple[int, str]:
    return path.count("/"), path
