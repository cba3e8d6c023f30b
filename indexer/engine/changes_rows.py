"""Changed files and affected lines as the rows of an answer, each with its place in their order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from indexer.api.changes import AffectedLine, ChangedFile, Reason, Status
from indexer.api.sizes import clipped, json_chars
from indexer.engine.changed_files import path_of
from indexer.engine.changes_page import CONTINUED, Keyed, file_key
from indexer.engine.inquiry import Inquiry
from indexer.search.changes.affected import Affected
from indexer.search.changes.definitions import Edit
from indexer.search.changes.files import Difference
from indexer.sources.worktree.sandbox import shown

_NAMES_SHARE = 2  # one row's names take at most this part of a page


def file_rows(
    inquiry: Inquiry, difference: Difference, edits: Sequence[Edit], chars: int
) -> Iterator[Keyed[ChangedFile]]:
    """One, unless its names are too many. Further ones come after those of all other files."""
    old, new, path = difference.old, difference.new, path_of(difference)
    status: Status = "renamed" if difference.is_renamed else "modified" if old and new else "added"
    file, left = inquiry.cite(new) if new else path, len(edits)
    for number, own in enumerate(_portions(edits, chars // _NAMES_SHARE, is_marked=bool(old and new))):
        row = ChangedFile(
            file=file, status=status if new else "deleted", symbols=[clipped(e.name) for e in own]
        )
        if old and new and (added := [clipped(each.name) for each in own if each.kind == "added"]):
            row["added"] = added
        if old and new and (removed := [clipped(each.name) for each in own if each.kind == "removed"]):
            row["removed"] = removed
        if left := left - len(own):
            row["more_symbols"] = left
        if old and difference.is_renamed:
            row["old_file"] = difference.prefix + shown(old.path)
        if difference.executable is not None:
            row["executable"] = difference.executable
        yield [CONTINUED, path, number] if number else file_key(path), row


def _portions(edits: Sequence[Edit], chars: int, *, is_marked: bool) -> list[list[Edit]]:
    portions: list[list[Edit]] = [[]]
    spent = 0
    for each in edits:
        size = (json_chars(clipped(each.name)) + 1) * (1 + (is_marked and each.kind in ("added", "removed")))
        if (spent := spent + size) > chars and portions[-1]:
            portions.append([])
            spent = size
        portions[-1].append(each)
    return portions


def affected_rows(inquiry: Inquiry, found: list[Affected]) -> list[Keyed[AffectedLine]]:
    """The likeliest to break first, and a definition with few users before one with hundreds."""
    counts, reasons = Counter(each.symbol for each in found), get_args(Reason)
    rows: dict[object, Keyed[AffectedLine]] = {}
    for file, line, symbol, within, reason in sorted(found, key=lambda each: reasons.index(each.reason)):
        used, name = clipped(symbol), clipped(within.name) if within else None
        key = [reasons.index(reason), counts[symbol], used, file.tier, file.path, line]
        row = AffectedLine(file=inquiry.cite(file), line=line, symbol=used, within=name, change=reason)
        rows.setdefault((file, line, used), (key, row))
    return list(rows.values())
