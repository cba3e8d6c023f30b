"""Finding out why a result is empty, and what lies beyond a page. Each probe notes what it finds."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress, filterfalse, islice

from indexer.api import KartotekaError
from indexer.api.sizes import clipped, cut_line
from indexer.engine.converted import note_unsearched
from indexer.engine.inquiry import Inquiry
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.pattern.plan import ANYTHING
from indexer.search.exact.search import PAST_ANY_LINE, Search
from indexer.sources.worktree.sandbox import shown
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.globs import Globs

# A hint is worth only a small part of the search itself.
_MOST_COUNTED = 20
_MOST_FILES_COUNTED = 10
_MOST_GLOBS = 8
_MOST_ENCODINGS = 5
_SECONDS = 0.25
_REGEX_SIGNS = frozenset("|*+?^$\\[(")
_WILDCARD = re.compile(r"[*?[{]")
_KIND_OF_FILE = re.compile(r"\*+(?:\.[\w.]+)?")
_CHOICES = re.compile(r"([^{]*)\{([^{}]*)\}(.*)", re.DOTALL)


def why_no_match(inquiry: Inquiry, search: Search) -> None:
    if not why_no_file(inquiry, search.snapshot, search.globs):
        _near_miss(inquiry, search)
    if inquiry.package and search.matcher.query.text.isidentifier() and not search.globs:
        from indexer.engine.package_names import note_near_word

        note_near_word(inquiry, search.matcher.query.text)
    anywhere = "too_large" in search.snapshot.derived(Snapshot.skipped)
    if anywhere and (number := search.snapshot.skipped(search.globs).get("too_large")):
        inquiry.note("too_large", number)
    if not inquiry.findings:
        note_unsearched(inquiry, search.snapshot, search.globs, search.matcher.query.text)
    if not search.matcher.query.text.isascii():
        note_guesses(inquiry, search.snapshot, search.globs)


def note_guess(inquiry: Inquiry, file: File) -> None:
    if encoding := file.view.files.guessed_encoding(file.number):
        inquiry.note("encoding_guessed", encoding)


def note_guesses(inquiry: Inquiry, snapshot: Snapshot, globs: Globs | None) -> None:
    guesses = Counter(
        view.files.guessed_encoding(number)
        for view in snapshot.all_views
        for number in (view.select(globs) & (view.files.guesses > 0)).nonzero()[0].tolist()
    )
    if guesses:
        commonest = sorted(guesses, key=lambda name: (-guesses[name], name))
        inquiry.note("encodings_guessed", guesses.total(), commonest[:_MOST_ENCODINGS])


def why_no_file(inquiry: Inquiry, snapshot: Snapshot, globs: Globs | None) -> bool:
    """True if the globs choose no file."""
    nothing = not any(view.select(globs).any() for view in snapshot.views)
    if not why_not_indexed(inquiry, snapshot, globs) and nothing:
        inquiry.note("glob_matches_nothing" if globs else "nothing_indexed")
    return nothing


def why_not_indexed(inquiry: Inquiry, snapshot: Snapshot, globs: Globs | None) -> bool:
    """True if one of the globs leads to files that a rule keeps out of the index."""
    with suppress(KartotekaError):
        for glob in islice(_unanswered(snapshot, globs), _MOST_GLOBS):
            for given, is_example in _paths_meant(inquiry, snapshot, glob):
                workspace, path = inquiry.resolver.locate(given)
                there = is_example or os.path.lexists(workspace.root / path)
                if there and (rule := inquiry.resolver.rule_against(workspace, path)):
                    inquiry.note("not_indexed", clipped(glob if is_example else given), cut_line(shown(rule)))
                    return True
    return False


def _unanswered(snapshot: Snapshot, globs: Globs | None) -> Iterator[str]:
    """The globs that choose no file, or only such as .gitkeep, which holds an ignored folder's place."""
    for pattern in globs.patterns[:_MOST_GLOBS] if globs else ():
        choices = _CHOICES.fullmatch(pattern)
        if not pattern.startswith("!") and all(map(_is_dotfile, snapshot.files(Globs([pattern])))):
            yield from (
                [choices[1] + one + choices[3] for one in choices[2].split(",")] if choices else [pattern]
            )


def _is_dotfile(file: File) -> bool:
    return file.path.rpartition("/")[2].startswith(".")


def _paths_meant(inquiry: Inquiry, snapshot: Snapshot, glob: str) -> Iterator[tuple[str, bool]]:
    """Where a name in the glob may stand on disk, outermost first; then an example of what it chooses."""
    deadline, names = inquiry.deadline.sooner(_SECONDS), glob.removeprefix("./").strip("/").split("/")
    for depth, name in enumerate(names, 1):
        start = "/".join(names[:depth])
        if "/" in glob.rstrip("/") and not _WILDCARD.search(start):
            if not snapshot.has_folder(start):
                yield start, False
        elif not _WILDCARD.search(name):
            leading = Globs([start])
            for path in (folder + name for folder in snapshot.derived(_folders)):
                deadline.check()
                if leading.naming(path, True) and _exists(inquiry, path):
                    yield path, False
    folder = "/".join(name for name in names[:-1] if name != "**")
    if _KIND_OF_FILE.fullmatch(names[-1]) and (not folder or _exists(inquiry, folder)):
        yield posixpath.join(folder, names[-1].replace("*", "x")), True


def _folders(snapshot: Snapshot) -> list[str]:
    """Those with a visible file at any depth, the outermost first, each with its final slash."""
    every = {""}.union(*(view.derived(_folders_of) for view in snapshot.views))
    return sorted(every, key=lambda folder: (folder.count("/"), folder))


def _folders_of(view: SegmentView) -> set[str]:
    inner = {path[: path.rfind("/") + 1] for path in compress(view.paths, view.visible.tolist())}
    return {folder[: slash.end()] for folder in inner for slash in re.finditer("/", folder)}


def _exists(inquiry: Inquiry, path: str) -> bool:
    """Much quicker than resolving the path."""
    below = ((each, path.removeprefix(each.prefix)) for each in inquiry.source.folders)
    return any(
        path.startswith(each.prefix) and os.path.lexists(f"{each.root}/{rest}") for each, rest in below
    )


def note_library_fault(inquiry: Inquiry, snapshot: Snapshot) -> None:
    if cause := library_fault(inquiry, snapshot):
        inquiry.note("library_fault", cause)


def library_fault(inquiry: Inquiry, snapshot: Snapshot) -> str:
    """Why the library has no documents, if it is closed. Only an editor is told."""
    if inquiry.request.role != "editor" or snapshot.documents or inquiry.package:
        return ""
    workspaces = filterfalse(inquiry.roots.leads_astray, inquiry.roots.workspaces)
    problems = (text for each in workspaces for text in each.library_problems())
    return cut_line(shown(" ".join(islice(problems, 2))))


def _near_miss(inquiry: Inquiry, search: Search) -> None:
    query, globs = search.matcher.query, search.globs
    if not query.multiline and ("\n" in query.text or (not query.literal and "\\n" in query.text)):
        inquiry.note("needs_multiline")
        return
    has_signs = not _REGEX_SIGNS.isdisjoint(query.text)
    other_syntax = "as_regex" if query.literal else "as_literal"
    for applies, variant, within, finding in [
        (not query.ignore_case, query._replace(ignore_case=True), globs, "in_other_case"),
        (query.whole_word, query._replace(whole_word=False), globs, "inside_words"),
        (globs is not None, query, None, "outside_path" if globs and globs.scope else "outside_glob"),
        (has_signs, query._replace(literal=not query.literal), globs, other_syntax),
    ]:
        if applies and (found := _some_matches(inquiry, search, variant, within)):
            inquiry.note(*(("many_matches", _MOST_COUNTED) if found > _MOST_COUNTED else ("matches", found)))
            inquiry.note(finding)
            return


def _some_matches(inquiry: Inquiry, search: Search, query: Query, globs: Globs | None) -> int:
    with suppress(KartotekaError):
        matcher = Matcher(query, inquiry.deadline.sooner(_SECONDS))
        if matcher.plan != ANYTHING or search.snapshot.is_small:
            return sum(1 for _ in islice(search.varied(matcher, globs).hits(), _MOST_COUNTED + 1))
    return 0


def beyond_page(inquiry: Inquiry, search: Search, last: tuple[int, str]) -> None:
    """`last` is the key of the page's last file."""
    files = None
    if search.matcher.plan != ANYTHING or search.snapshot.is_small:
        search.matcher.deadline = inquiry.deadline.sooner(_SECONDS)
        with suppress(KartotekaError):
            hits = search.hits((last, PAST_ANY_LINE), one_per_file=True)
            files = sum(1 for _ in islice(hits, _MOST_FILES_COUNTED + 1))
    if not files:
        inquiry.note("more_matches" if files is None else "more_in_last_file")
    elif files > _MOST_FILES_COUNTED:
        inquiry.note("many_more_files", _MOST_FILES_COUNTED)
    else:
        inquiry.note("more_files", files)
