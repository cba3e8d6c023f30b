"""A file's facts as sorted rows of text, which are searched where they lie and never unpacked.

A line end stands before and after each row, and tabs part its fields. The first field is the key:

    !        the language, then the namespaces that the file declares names in
    #path    a declaration: its kind, its name's offset, its signature, its term, then its bases or parameters
    &3       a list of terms
    *        the terms of what is imported wholesale. Languages add lists under other keys: *key
    -name    a term that is used under this name, and its places: the offset times 4, plus one of USE_KINDS,
             in hexadecimal
    <name    the path of a declaration with a base of this name
    >name    another name under which other files may reach it
"""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

HEAD, DECLARATION, LIST, WILDCARDS, USE, SUBTYPE, ALIAS = "!#&*-<>"
USE_KINDS: tuple[Literal["call", "import", "reference"], ...] = ("call", "import", "reference")
KIND_BITS = 2
OWN_NAME = "\x01"  # stands for the name in the term of a use

CLASS = "class"  # its term, like an interface's, is the class around it
INTERFACE = "interface"
EXTENSION = "extension"  # adds members and bases to the type that its term names
FUNCTION = "function"  # its term is what it returns
VARIABLE = "variable"  # its term is its value. Properties and fields are variables
TYPE = "type"  # another name for the type that its term is an instance of
PARAMETER = "parameter"  # of a generic type. Its signature is its position, and its term its bound
IMPORT = "import"  # stands for whatever its term names

FINAL = " final"  # ends the signature of a method that overrides none and that none overrides
# Other words in signatures
EXPECT, OVERRIDE, PRIVATE, PARTIAL = "expect", "override", "private", "partial"
REQUIRED = "required"  # of an interface's member, which is implemented without saying so
EMBEDDED = "embedded"  # of a field in Go that has its type's name
FIXTURE = "fixture"  # of a function whose result pytest passes by its name
EXTENDS = "this:"  # and the number of the list with the type that a function or a property extends
IMPLEMENTS = "for:"  # and the name of the trait that an item is implemented for

_SCANNED_BYTES = 4096


@dataclass(slots=True)
class Declared:
    path: str
    kind: str
    offset: int
    term: str
    signature: str = ""  # of a function: "fewest-most" arguments, then what else must match to implement it
    bases: list[str] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)  # of a function, where they may type a lambda


def local_key(name: str) -> str:
    """With the four below, a key of the index of symbols. This one finds local variables."""
    return f"~{name}"


def member_key(name: str) -> str:
    return f".{name}"


def extension_key(name: str) -> str:
    return f"+{name}"


def namespace_key(namespace: str, name: str = "") -> str:
    """Without a name, it finds the files that declare the namespace or one inside it."""
    return f"{namespace}:{name}"


def relation_key(relation: str, name: str) -> str:
    """For SUBTYPE and ALIAS."""
    return relation + name


class Table:
    def __init__(self, buffer: bytes | mmap.mmap, start: int, end: int) -> None:
        self._buffer, self._start, self._end = buffer, start, end

    def head(self) -> list[str]:
        start = self._start + len(f"\n{HEAD}\t")
        return self._buffer[start : self._buffer.find(b"\n", start)].decode(errors="replace").split("\t")

    def rows(self, key: str) -> list[list[str]]:
        """Without the key."""
        return [row[1:] for row in self.starting(f"{key}\t")]

    def uses(self, name: str | None = None) -> list[tuple[str, str]]:
        """The terms that are used under a name, or under any, with their places."""
        rows = self.starting(USE if name is None else f"{USE}{name}\t")
        return [(term.replace(OWN_NAME, key[1:]), places) for key, term, places in rows]

    def starting(self, prefix: str) -> list[list[str]]:
        buffer, needle = self._buffer, f"\n{prefix}".encode(errors="replace")
        low, high, size = self._start, self._end, len(needle)
        while high - low > _SCANNED_BYTES:
            middle = (low + high) // 2
            row = buffer.find(b"\n", middle, high)
            if row >= 0 and buffer[row : row + size] < needle:
                low = row
            else:
                high = middle
        # The first row that is not below the needle starts before `high`, or is the next one after it.
        last = buffer.find(b"\n", high, self._end)
        row = buffer.find(needle, low, self._end if last < 0 else min(last + size, self._end))
        found = []
        while row >= 0 and row + size < self._end and buffer[row : row + size] == needle:
            start, row = row + 1, buffer.find(b"\n", row + 1, self._end)
            found.append(buffer[start:row].decode(errors="replace").split("\t"))
        return found

    def paths_with(self, text: str) -> Iterator[str]:
        """Those of the declarations whose row holds this text."""
        buffer, needle = self._buffer, text.encode(errors="replace")
        place, mark = self._start, DECLARATION.encode()
        while (place := buffer.find(needle, place + 1, self._end)) >= 0:
            row = buffer.rfind(b"\n", self._start, place) + 1
            if buffer[row : row + 1] > mark:
                return
            if buffer[row : row + 1] == mark:
                yield buffer[row + 1 : buffer.find(b"\t", row, self._end)].decode(errors="replace")
