"""What a query says beyond its words: the places that its names, messages, frames and routes point to."""

from typing import Literal, NamedTuple

from indexer.store.snapshot import File

Kind = Literal["frame", "path", "route", "message", "line", "name", "use", "callee"]


class Clue(NamedTuple):
    kind: Kind
    file: File
    line: int  # 0 for the file as a whole
    strength: float  # 1 if it points nowhere else
