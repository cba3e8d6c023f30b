"""What a row adds to an answer, in the shape in which it will be sent."""

import re
import sys
from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

from indexer.api.results import LineMatch
from indexer.search.symbols.symbol import Symbol

Sizer = Callable[[Any], int]
"""It is given each row of a page once, in order."""

_FILE_CHARS = len(":[]")
_NUMBER_CHARS = len(": ")
_MOST_POSSIBLE = 12
_SHORT_LINE = 200
_LABEL_CHARS = 8  # the most that a compact form's own words and signs exceed those of a list in JSON


def full_size(item: object) -> int:
    """`json_chars` and a comma. This encoder saves a fifth of a full page's time."""
    return len(to_json(item).decode()) + 1


def number_chars(last: int) -> int:
    """The most that a number and a comma add to each line up to this one."""
    return len(str(last)) + _NUMBER_CHARS + len(",")


class CompactRows:
    """A row is its values in one string, and a file is named once."""

    def __init__(self) -> None:
        self._named: set[str | None] = {None}

    def __call__(self, row: Any) -> int:
        if not isinstance(row, dict):
            return full_size(row)
        values = [value for name, value in row.items() if name not in ("file", "score") and value]
        numbering = _NUMBER_CHARS * len(row.get("numbers", ()))
        return self._file_size(row.get("file")) + full_size(values) + numbering + _LABEL_CHARS

    def _file_size(self, file: str | None) -> int:
        if file in self._named:
            return 0
        self._named.add(file)
        return full_size(file) + _FILE_CHARS


class BriefUsages(CompactRows):
    """After resolved usages, only the likeliest of the possible ones have room."""

    _resolved = _possible = 0
    met_prose = False

    def __init__(self, symbol: Symbol) -> None:
        super().__init__()
        # Only a member with a name of one word, such as `Close`, is mostly met as another thing.
        is_word = symbol.owners and re.fullmatch(r"[A-Za-z][a-z]*", symbol.name)
        self._as_code = is_word and re.compile(rf"(?:[.#`]|::|->){symbol.name}\b|\b{symbol.name}\(")

    def __call__(self, row: Any) -> int:
        if (
            self._resolved
            and self._as_code
            and row["kind"] == "text"
            and not self._as_code.search(row["content"])
        ):
            self.met_prose = True
            return sys.maxsize
        self._resolved += row.get("certainty") == "resolved"
        self._possible += row.get("certainty") == "possible"
        return sys.maxsize if self._resolved and self._possible > _MOST_POSSIBLE else super().__call__(row)


class CompactMatches:
    """A line that two matches share is shown once."""

    total = 0
    _file = ""
    _last = 0  # of the lines shown so far in that file

    def __call__(self, match: LineMatch) -> int:
        size = 0
        if match["file"] != self._file:
            self._file, self._last, size = match["file"], 0, full_size(match["file"]) + _FILE_CHARS
        if "before" in match:
            size += self._with_context(match)
        else:
            size += full_size(f"{match['line']}: {match['content']}")
        self.total += size
        return size

    def _with_context(self, match: LineMatch) -> int:
        line, before, after = match["line"], match["before"], match["after"]
        texts = [*before, match["indent"] + match["content"], *after]
        new = texts[max(0, self._last + 1 - (line - len(before))) :]
        # A long line that was context is now cut around its match, which may need more escapes.
        if line <= self._last and len(match["content"]) > _SHORT_LINE:
            new.append(match["content"])
        self._last = line + len(after)
        return full_size(new) - len("[]") + len(new) * (len(str(self._last)) + _NUMBER_CHARS)
