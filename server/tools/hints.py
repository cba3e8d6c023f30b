"""Hints for exact search: why an answer is empty, and what lies beyond a page."""

from itertools import islice

from indexer.deadline import Deadline
from indexer.errors import KartotekaError
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.pattern.plan import ANYTHING
from indexer.search.exact.search import PAST_ANY_LINE, Place, Search
from indexer.store.snapshot import Snapshot
from indexer.text.globs import Globs
from server.tools.answers import counted

# A hint is worth only a small part of the search itself.
_MOST_COUNTED = 20
_MOST_FILES_COUNTED = 10
_SECONDS = 0.25
_REGEX_SIGNS = frozenset("|*+?^$\\[(")


def why_no_match(search: Search) -> str | None:
    snapshot, globs, query = search.snapshot, search.globs, search.matcher.query
    reasons = [why_no_file(snapshot, globs) or _near_miss(search, query), _too_large(snapshot, globs)]
    return " ".join(filter(None, reasons)) or None


def why_no_file(snapshot: Snapshot, globs: Globs | None) -> str | None:
    if any(view.select(globs).any() for view in snapshot.views):
        return None
    if globs is None:
        return "No file is indexed. index_status tells the root and what was skipped."
    return (
        "The glob matches no file. *.py matches at any depth; "
        "a glob with a slash starts at the root: **/app/*.py."
    )


def _near_miss(search: Search, query: Query) -> str | None:
    if not query.multiline and ("\n" in query.text or (not query.literal and "\\n" in query.text)):
        return "Lines are matched one at a time; set multiline to match a line end."
    has_signs = not _REGEX_SIGNS.isdisjoint(query.text)
    other_syntax = (
        "as a regex (search_in_files)" if query.literal else "as literal text (search_project_files)"
    )
    tries = [
        (
            not query.ignore_case,
            query._replace(ignore_case=True),
            search.globs,
            "ignoring case (ignore_case)",
        ),
        (query.whole_word, query._replace(whole_word=False), search.globs, "inside longer words"),
        (search.globs is not None, query, None, "outside the glob"),
        (has_signs, query._replace(literal=not query.literal), search.globs, other_syntax),
    ]
    for applies, variant, globs, wording in tries:
        if applies and (found := _some_matches(search, variant, globs)):
            amount = (
                f"More than {_MOST_COUNTED} matches"
                if found > _MOST_COUNTED
                else counted(found, "match", "matches")
            )
            return f"{amount} {wording}."
    return None


def _some_matches(search: Search, query: Query, globs: Globs | None) -> int:
    try:
        matcher = Matcher(query, Deadline(_SECONDS))
        if matcher.plan == ANYTHING and not search.snapshot.is_small:
            return 0
        return sum(1 for _ in islice(search.varied(matcher, globs).hits(), _MOST_COUNTED + 1))
    except KartotekaError:
        return 0


def _too_large(snapshot: Snapshot, globs: Globs | None) -> str | None:
    if number := snapshot.skipped(globs).get("too_large"):
        return (
            f"Skipped as too large: {counted(number, 'file')}; "
            "--max-file-size (KARTOTEKA_MAX_FILE_SIZE) admits them."
        )
    return None


def beyond_page(search: Search, last: Place) -> str:
    advice = "Pass next_cursor, narrow with file_glob, or use output=count for totals."
    if search.matcher.plan == ANYTHING and not search.snapshot.is_small:
        return f"More matches follow. {advice}"
    search.matcher.deadline = Deadline(_SECONDS)
    try:
        files = sum(
            1
            for _ in islice(search.hits((last[0], PAST_ANY_LINE), one_per_file=True), _MOST_FILES_COUNTED + 1)
        )
    except KartotekaError:
        return f"More matches follow. {advice}"
    if not files:
        return "More matches follow in the last file only. Pass next_cursor."
    amount = (
        f"Over {_MOST_FILES_COUNTED} more files"
        if files > _MOST_FILES_COUNTED
        else counted(files, "more file")
    )
    return f"{amount} with matches. {advice}"
