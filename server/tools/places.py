"""A path as models and editors write it, with a line or a name after it."""

import re
from itertools import islice
from typing import NamedTuple

from indexer.errors import KartotekaError
from indexer.store.snapshot import File, Snapshot
from indexer.text.globs import Globs, escape
from server.call import Call

# app.py:12, app.py:12-30, app.py:12:5, app.py#L12-L30, app.py::Cart::total
_PLACE = re.compile(
    r"(?P<path>.+?)(?:(?::|#L)(?P<start>[1-9]\d{0,8})(?:-L?(?P<end>[1-9]\d{0,8})|:\d+)?"
    r"|::(?P<symbol>\w[\w.:]{0,200}))",
    re.DOTALL,
)
_MOST_NAMESAKES = 3
_LONGEST_NAME = 255


class Place(NamedTuple):
    file: File
    start_line: int | None = None
    end_line: int | None = None
    symbol: str | None = None


def place_of(call: Call, snapshot: Snapshot, given: str) -> Place:
    """A file that really has such a name comes first."""
    try:
        return Place(call.file(snapshot, given))
    except KartotekaError as error:
        if error.code != "not_found":
            raise
        if not (match := _PLACE.fullmatch(given)):
            raise _with_namesakes(error, snapshot, given) from None
    try:
        file = call.file(snapshot, match["path"])
    except KartotekaError as error:
        raise _with_namesakes(error, snapshot, match["path"]) from None
    start, end = (int(number) if number else None for number in match.group("start", "end"))
    return Place(file, start, end, match["symbol"])


def _with_namesakes(error: KartotekaError, snapshot: Snapshot, path: str) -> KartotekaError:
    name = re.split(r"[/\\]", path)[-1]
    if error.code != "not_found" or not name.isprintable() or not 0 < len(name.strip()) <= _LONGEST_NAME:
        return error
    # The glob also chooses what lies in a folder of this name.
    chosen = (file.path for file in snapshot.files(Globs([f"**/{escape(name)}"])))
    paths = list(islice((each for each in chosen if each.rpartition("/")[2] == name), _MOST_NAMESAKES + 1))
    if not paths:
        return error
    listed = ", ".join(paths[:_MOST_NAMESAKES]) + ", and more" * (len(paths) > _MOST_NAMESAKES)
    return KartotekaError("not_found", f"{error.message} Files of that name: {listed}.")
