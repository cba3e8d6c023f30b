"""Reading ignore files: `.gitignore` as git does, `.ignore` and `.rgignore` as ripgrep does.

Both match bytes, so patterns and paths are held here as Latin-1 text, one character for each byte.
"""

import codecs
import os
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from indexer.errors import KartotekaError
from indexer.text.glob_syntax import alternatives
from indexer.text.wildcards import NOTHING, WILDCARDS, Shape, one_of, shape_of

# Each class as the first and last characters of its ranges.
_POSIX_CLASSES = {
    "alnum": "09AZaz",
    "alpha": "AZaz",
    "blank": "  \t\t",
    "cntrl": "\x00\x1f\x7f\x7f",
    "digit": "09",
    "graph": "!~",
    "lower": "az",
    "print": " ~",
    "punct": "!/:@[`{~",
    "space": "  \t\n\r\r",
    "upper": "AZ",
    "xdigit": "09AFaf",
}
# In a bracket expression: a class, or a character and perhaps the end of its range.
_MEMBER = re.compile(r"(\[:[^\]]*:\])|(\\.|[^\\])(?:-(\\.|[^\\\]]))?")
_LEXEME = re.compile(rf"\[(?>[!^]?)(?>{_MEMBER.pattern})+?(?P<closed>\])|\[.*|\\?.")
_UNCLOSED = re.compile(r"(?<!\\)\[(?=[^\]]*$)")
# No path is this long, and a regex for such a line would take seconds to compile.
_MAX_LINE = 8192


class Dialect(NamedTuple):
    """Whose syntax applies, and git's core.ignoreCase and core.precomposeUnicode."""

    git: bool = False
    ignore_case: bool = False
    precompose: bool = False

    def key(self, path: str) -> str:
        """`path` in the form that is compared with rules and with tracked files."""
        if path.isascii():
            return path.lower() if self.ignore_case else path
        path = unicodedata.normalize("NFC", path) if self.precompose else path
        raw = os.fsencode(path)
        return (raw.lower() if self.ignore_case else raw).decode("latin-1")


class IgnoreRule(NamedTuple):
    """One line of an ignore file. An anchored rule tests the path from that file's folder, others a name."""

    line: int
    text: str
    negated: bool
    folders_only: bool
    anchored: bool
    shape: Shape


def parse_rules(content: bytes, dialect: Dialect) -> Iterator[IgnoreRule]:
    """The rules of one file. A malformed line matches nothing."""
    for number, line in enumerate(content.removeprefix(codecs.BOM_UTF8).decode("latin-1").split("\n"), 1):
        text = _trimmed(line.removesuffix("\r").partition("\0")[0], " " if dialect.git else " \t\r")
        if not text or text.startswith("#") or len(text) > _MAX_LINE:
            continue
        body = text.removeprefix("!").removesuffix("/")
        anchored, body = "/" in body, body.removeprefix("/")
        shown = text.encode("latin-1").decode("utf-8", "replace")
        for atoms in [_git_atoms(body, dialect.ignore_case)] if dialect.git else _ripgrep_choices(body):
            yield IgnoreRule(number, shown, text[0] == "!", text[-1] == "/", anchored, shape_of(atoms))


def _trimmed(line: str, blanks: str) -> str:
    bare = line.rstrip(blanks)
    escapes_a_space = (len(bare) - len(bare.rstrip("\\"))) % 2
    return line[: len(bare) + escapes_a_space]


def _ripgrep_choices(body: str) -> list[list[str]]:
    try:
        return alternatives(_UNCLOSED.sub(r"\\[", body), body)
    except KartotekaError:
        return []


def _git_atoms(body: str, ignore_case: bool) -> list[str]:
    atoms = []
    for lexeme in _LEXEME.finditer(body):
        if lexeme["closed"]:
            atoms.append(_bracket(lexeme[0][1:-1], ignore_case))
        elif (text := lexeme[0]) == "\\" or text[0] == "[":
            atoms.append(NOTHING)
        else:
            atoms.append(
                WILDCARDS.get(text, text.lower() if ignore_case and "A" <= text <= "Z" else text[-1])
            )
    return atoms


def _bracket(body: str, ignore_case: bool) -> str:
    negated = body[0] in "!^"
    singles, ranges = [], list[tuple[str, str]]()
    for named, low, high in _MEMBER.findall(body[negated:]):
        if not named:
            singles.append((low[-1], low[-1]))
        elif named[2:-2] not in _POSIX_CLASSES:
            return NOTHING
        ends = _POSIX_CLASSES[named[2:-2]] if named else low[-1] + high[-1:]
        ranges += zip(ends[::2], ends[1::2], strict=False)
    if ignore_case:  # Git folds a bracket's ranges, not its single letters.
        capitals = [(max(low, "A"), min(high, "Z")) for low, high in ranges]
        ranges += [(low.lower(), high.lower()) for low, high in capitals if low <= high]
    return one_of(singles + ranges, negated)
