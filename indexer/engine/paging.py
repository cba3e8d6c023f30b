"""Pages that fit a client, and cursors that hold no state of ours and so outlast edits and restarts."""

import base64
import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, TypeVar
from zlib import crc32

from indexer.api import KartotekaError
from indexer.api.requests import Paged
from indexer.engine.bookmarks import Bookmark
from indexer.engine.inquiry import Inquiry
from indexer.engine.sizing import Sizer
from indexer.search.exact.search import PAST_ANY_LINE, LineKey
from indexer.store.snapshot import File, Snapshot

T = TypeVar("T")

State = tuple[Any, ...]
"""Enough to go on after an item: plain values, and places, which follow their lines through edits."""

_OF_A_PAGE = {*Paged.__dataclass_fields__, "brief"}  # these may change from one page to the next


class Pager:
    """It refuses a wrong cursor when it is made, which is before any wait for the index."""

    def __init__(self, inquiry: Inquiry, request: Paged[Any]) -> None:
        self._inquiry, self._request = inquiry, request
        self.stored = [] if request.cursor is None else self._read(request.cursor)
        self.edited = False  # whether a file that the cursor points into has changed
        self.last: State = ()  # of the page's last item, if more follow

    @cached_property
    def _question(self) -> int:
        request = self._request
        own = [value for name, value in vars(request).items() if name not in _OF_A_PAGE]
        return crc32(ascii((type(request).__name__, own, request.scope, request.package)).encode())

    def cursor(self, values: Iterable[object]) -> str:
        text = json.dumps(list(values), ensure_ascii=False, separators=(",", ":")).encode(
            errors="surrogatepass"
        )
        return base64.urlsafe_b64encode(self._checksum(text) + text).decode().rstrip("=")

    def _checksum(self, text: bytes) -> bytes:
        return crc32(text, self._question).to_bytes(4)

    def _read(self, cursor: str) -> list[Any]:
        try:
            data = base64.urlsafe_b64decode(cursor + "===")
            if data[:4] == self._checksum(data[4:]):
                return list(json.loads(data[4:].decode(errors="surrogatepass")))
        except (ValueError, TypeError, RecursionError):
            pass
        raise KartotekaError(
            "invalid_argument",
            "The cursor does not belong to this query. Pass next_cursor as it came, with the same other "
            "arguments, or leave it out to start again.",
        )

    def resume(self, snapshot: Snapshot) -> State:
        """Where the last page ended, in the files as they are now. Empty for a first page."""
        return tuple(self._found(snapshot, *each) if isinstance(each, list) else each for each in self.stored)

    def offset(self, text: bytes, bookmark: Bookmark) -> int:
        if bookmark.is_intact(text):
            return bookmark.offset
        self.edited = True
        if (offset := bookmark.find(text)) is None:
            self._inquiry.note("file_changed")
        return offset or 0

    def _found(self, snapshot: Snapshot, tier: int, path: str, line: int, *bookmark: int) -> LineKey:
        if bookmark and (file := snapshot.file(path)):
            text = _ended_text(file)
            offset = self.offset(text, Bookmark(*bookmark))
            line = text.count(b"\n", 0, offset) if self.edited else line
        return (tier, path), line

    def take(
        self,
        snapshot: Snapshot,
        entries: Iterable[tuple[State, T]],
        chars: int,
        *,
        partial: bool = False,
        sizer: Sizer | None = None,
    ) -> tuple[list[T], str | None]:
        """Items while they fit, and the cursor. If `partial`, a page also ends where time runs out."""
        taken: list[tuple[State, T]] = []
        sizer, sizes = sizer or self._inquiry.sizer(), list[int]()
        try:
            for entry in entries:
                size = sizer(entry[1])
                if len(taken) == self._request.limit or (taken and size > chars):
                    break
                taken.append(entry)
                sizes.append(size)
                chars -= size
            else:
                return [item for _, item in taken], None
        except KartotekaError as error:
            if not (partial and taken):
                raise
            self._inquiry.ran_out(
                error, "Time ran out, so the page ends early. Pass next_cursor for the rest."
            )
        while len(cursor := self.cursor(_marked(snapshot, taken[-1][0]))) > chars and len(taken) > 1:
            taken.pop()
            chars += sizes.pop()
        self.last = taken[-1][0]
        return [item for _, item in taken], cursor

    def following(self, items: Iterable[tuple[LineKey, T]], after: State) -> Iterator[tuple[State, T]]:
        """For items that may share a line. A state is the last line that is done, and how many more."""
        done, skip = (after[0], 0 if self.edited else after[1]) if after else (None, 0)
        rest = (each for each in items if done is None or each[0] > done)
        given = 0
        for number, (this, later) in enumerate(pairwise(chain(rest, [None]))):
            assert this
            (key, line), item = this
            given = given + 1 if later and later[0] == this[0] else 0
            if number >= skip:
                yield ((key, line - bool(given)), given), item


def _ended_text(file: File) -> bytes:
    """With the last line end that the index adds, so that an offset after a line tells its number."""
    return file.view.files.text[file.offset : file.offset + file.size]


def _marked(snapshot: Snapshot, state: State) -> Iterator[object]:
    for value in state:
        if isinstance(value, tuple):
            (tier, path), line = value
            value = [tier, path, line]
            if line < PAST_ANY_LINE and (file := snapshot.file(path)):
                value += Bookmark.at(
                    _ended_text(file), file.view.files.line_offset(file.number, line + 1) - file.offset
                )
        yield value
