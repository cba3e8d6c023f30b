"""A first look at a project, from its paths, its README and its manifests."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from indexer.analysis.code.languages import is_code
from indexer.api import Deadline, KartotekaError
from indexer.api.requests import Survey
from indexer.api.results import Overview
from indexer.api.sizes import clipped, json_chars
from indexer.engine.folder_tree import commonest_kinds, entries_of, folder_rows
from indexer.engine.inquiry import Inquiry
from indexer.engine.manifests import ABOUT_CHARS, Manifest, is_manifest, opening_of, read_manifest
from indexer.engine.probes import why_no_file
from indexer.engine.spread import spread_of
from indexer.search.exact.counting import count
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import Search
from indexer.search.ranking.code.ranking import ASIDE
from indexer.sources.worktree.tiers import SOURCE, TESTS
from indexer.store.snapshot import File, Snapshot
from indexer.text.formats import is_document

_MOST_LANGUAGES = 6
_MOST_LISTED = 6
_MOST_PLACES = 4
_FEW_DEPENDENCIES = 15
_SECONDS = 4.0  # for all that reads the text of the project
_UNSCANNED = "Time ran out, so entry points may be missing, and dependencies not in the order of their use."
_READ_BYTES = 256 * 1024
_README_BYTES = 16 * 1024
_PATH_CHARS = 100
_ENTRY_NAME = re.compile(
    r"(?:^|/)(?:__main__\.py|manage\.py|[aw]sgi\.py|Program\.cs|config\.ru|src/(?:main|lib)\.rs)$"
    r"|^(?:[^/]+/)?(?:main|app|server|cli|index)\.(?:py|[cm]?[jt]sx?|php|rb)$|^(?:src/)?app/layout\.[jt]sx$"
)
_MAIN = Query(r"^(?:func|(?:async )?fn|fun|int) main\(|static (?:void|int|async Task) [mM]ain\(")


def survey(inquiry: Inquiry, request: Survey) -> Overview:
    snapshot = inquiry.snapshot(reads=lambda path: _may_be_manifest(path) or _is_readme(_name(path)))
    why_no_file(inquiry, snapshot, None)
    files = {path: entry for view in snapshot.views for path, entry in view.derived(entries_of).items()}
    source = sorted((path for path, file in files.items() if file.tier == SOURCE), key=_outermost)
    deadline = inquiry.deadline.sooner(_SECONDS)
    own = (file for file in _files(snapshot, filter(_may_be_manifest, source)) if is_manifest(_below(file)))
    manifests = {
        file.path: _manifest(inquiry, snapshot, file, deadline)
        for file in islice((file for file in own if not ASIDE.search(file.path)), _MOST_LISTED)
    }
    documents = [path for path in source if not files[path].is_code and is_document(path)]
    overview = Overview(
        about=_about(
            inquiry, _files(snapshot, (path for path in documents if _is_readme(_name(path)))), manifests
        ),
        files=len(files),
        languages=dict(commonest_kinds([file for file in files.values() if file.is_code])[:_MOST_LANGUAGES]),
        folders=[],
        manifests={path[-_PATH_CHARS:]: manifest.summary() for path, manifest in manifests.items()},
        entry_points=list(
            islice(_entry_points(inquiry, snapshot, source, manifests, deadline), _MOST_LISTED)
        ),
        tests=_places([path for path, file in files.items() if file.tier == TESTS]),
        docs=_places(documents),
    )
    # Only the outermost manifests keep their summaries if the folders would have no room.
    for path in reversed(overview["manifests"]):
        if json_chars(overview) > request.chars // 2:
            overview["manifests"][path] = ""
    overview["folders"] = folder_rows(files, request.chars - json_chars(overview))
    return overview


def _files(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[File]:
    return filter(None, map(snapshot.file, paths))


def _below(file: File) -> str:
    return file.path.removeprefix(file.view.origin.prefix)


def _may_be_manifest(path: str) -> bool:
    return is_manifest(_name(path))


def _manifest(inquiry: Inquiry, snapshot: Snapshot, file: File, deadline: Deadline) -> Manifest:
    """Of more dependencies than can be named, the most imported come first."""
    manifest = read_manifest(_name(file.path), _text(inquiry, file, _READ_BYTES))
    names = list(manifest.dependencies)

    def importers(name: str) -> int:
        query = Query(rf"""\b(?:from|import|require|use)[ (]['"]?{re.escape(name)}[/.:'" ]""")
        return len(count(Search(snapshot, Matcher(query, deadline))).files)

    if len(names) > _FEW_DEPENDENCIES:
        try:
            return manifest._replace(dependencies=sorted(names, key=importers, reverse=True))
        except KartotekaError as error:
            inquiry.ran_out(error, _UNSCANNED)
    return manifest


def _about(inquiry: Inquiry, readmes: Iterable[File], manifests: dict[str, Manifest]) -> str | None:
    """A manifest says what the project is, where a README may open with praise or news."""
    readme = min((file for file in readmes if "/" not in _below(file)), key=_path_length, default=None)
    opening = opening_of(_text(inquiry, readme, _README_BYTES)) if readme else ""
    # Beside a README, one in a subfolder describes only a part.
    own = (each for path, each in manifests.items() if not opening or "/" not in path)
    described = clipped(next(filter(None, (" ".join(each.description.split()) for each in own)), ""))
    words = set(re.findall(r"\w+", described.lower()))
    if len(words - set(re.findall(r"\w+", opening.lower()))) * 2 <= len(words):
        return opening or None
    return clipped(f"{described.rstrip('.')}. {opening}", ABOUT_CHARS) if opening else described


def _entry_points(
    inquiry: Inquiry,
    snapshot: Snapshot,
    source: list[str],
    manifests: dict[str, Manifest],
    deadline: Deadline,
) -> Iterator[str]:
    """Those that a manifest declares, then the outermost files that are named as one or define `main`."""
    mains = set[str]()
    try:
        hits = Search(snapshot, Matcher(_MAIN, deadline)).hits(one_per_file=True)
        in_source = takewhile(lambda hit: hit.file.tier == SOURCE, hits)
        mains.update(hit.file.path for hit in in_source if is_code(hit.file.path))
    except KartotekaError as error:
        inquiry.ran_out(error, _UNSCANNED)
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
