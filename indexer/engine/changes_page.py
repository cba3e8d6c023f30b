"""A page of changes: the next files, affected lines and tests, each list with its share of the room.

The cursor holds the key of each list's last row, so an edit between two pages skips no other file.
"""

import posixpath
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from indexer.analysis.code.languages import language_of
from indexer.api.changes import AffectedLine, ChangedFile, Changes, GetChanges, likeness, outermost
from indexer.engine.inquiry import Inquiry
from indexer.engine.paging import Pager
from indexer.engine.sizing import full_size
from indexer.sources.worktree.tiers import order_key

T = TypeVar("T")
Key = list[Any]
Keyed = tuple[Key, T]

CONTINUED = 9  # starts the key of a file's further rows, and is above the start of any `file_key`

_SHARES = (0.55, 0.3, 0.15)  # what one list leaves goes to the others, in this order
_LABEL_CHARS = 24  # the most that a compact line's own words and signs take


def file_key(path: str) -> Key:
    """Code comes first, then other files, tests, and generated files."""
    tier = order_key(path)[0]
    return [tier + 1 if tier or not language_of(path) else 0, path]


class _Rows(Generic[T]):
    def __init__(self, rows: Sequence[Keyed[T]], last: Key, size: Callable[[T], int]) -> None:
        self._rows = sorted((row for row in rows if row[0] > last), key=lambda row: row[0])
        self._first, self._size, self._sizes = last, size, list[int]()
        self._count = 0

    def take(self, chars: int) -> int:
        """More rows, while they fit, and at least one in all. Returns what they add."""
        spent = 0
        while self.left:
            if len(self._sizes) == self._count:
                self._sizes.append(self._size(self._rows[self._count][1]))
            if self._count and spent + self._sizes[self._count] > chars:
                break
            spent += self._sizes[self._count]
            self._count += 1
        return spent

    def give_back(self) -> int:
        """Returns what the last row took; 0 if it is the only one, and stays."""
        if self._count <= 1:
            return 0
        self._count -= 1
        return self._sizes[self._count]

    @property
    def left(self) -> int:
        return len(self._rows) - self._count

    @property
    def last(self) -> Key:
        return self._rows[self._count - 1][0] if self._count else self._first

    @property
    def taken(self) -> list[T]:
        return [row for _, row in self._rows[: self._count]]


def page_of(
    inquiry: Inquiry,
    pager: Pager,
    request: GetChanges,
    files: Sequence[Keyed[ChangedFile]],
    affected: Sequence[Keyed[AffectedLine]],
    tests: Sequence[Keyed[str]],
) -> Changes:
    lasts, room = pager.stored or [[], [], []], request.chars
    lists: tuple[_Rows[Any], ...] = (
        _Rows(files, lasts[0], _folded() if request.compact else full_size),
        _Rows(affected, lasts[1], _grouped() if request.compact else full_size),
        _Rows(tests, lasts[2], full_size),
    )
    room -= sum(rows.take(int(room * share)) for rows, share in zip(lists, _SHARES, strict=True))
    for rows in lists:
        room -= rows.take(room)
    cursor = None
    while (
        any(rows.left for rows in lists) and len(cursor := pager.cursor(rows.last for rows in lists)) > room
    ):
        if not (freed := max(lists, key=lambda rows: len(rows.taken)).give_back()):
            break
        room += freed
    if cursor:
        named = zip(("files", "affected", "tests"), lists, strict=True)
        inquiry.note("more_changes", {name: rows.left for name, rows in named if rows.left})
    return Changes(
        base=None, files=lists[0].taken, affected=lists[1].taken, tests=lists[2].taken, next_cursor=cursor
    )


def _folded() -> Callable[[ChangedFile], int]:
    seen = set[object]()

    def size(row: ChangedFile) -> int:
        if (like := likeness(row)) in seen:
            return full_size(posixpath.splitext(posixpath.basename(row["file"]))[0])
        seen.add(like)
        names = [row["file"], row.get("old_file", ""), *(f"+{name}" for name in outermost(row))]
        return full_size(names) + _LABEL_CHARS * ("more_symbols" in row or "executable" in row)

    return size


def _grouped() -> Callable[[AffectedLine], int]:
    seen = set[object]()

    def size(row: AffectedLine) -> int:
        user = row["file"], row["within"], row["change"]
        label = " " * _LABEL_CHARS + (row["within"] or "")
        parts = {row["file"]: row["file"], user: label, (user, row["symbol"]): row["symbol"]}
        new = [text for key, text in parts.items() if key not in seen]
        seen.update(parts)
        return full_size([row["line"], *new])

    return size
