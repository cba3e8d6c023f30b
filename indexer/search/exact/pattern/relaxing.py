"""A pattern in RE2's syntax that matches wherever the real one does.

RE2 scans whole runs of text in linear time, but its classes and word boundaries are ASCII and it
lacks lookarounds and references. So the `regex` module is asked which characters each class
holds, and what RE2 cannot say is left out. On ASCII text the result is usually exact.
"""

import re
from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial

import numpy as np
import re2
import regex

from indexer.search.exact.pattern import ast
from indexer.store.arrays import Buffer

Ranges = tuple[tuple[int, int], ...]
Scan = Callable[[Buffer, int, int], list[tuple[int, int]]]
"""Takes text, start and end. The first pair is the first match, or (-1, -1). It releases the GIL."""

ASCII_END, _TWO_BYTE_END, PLANE_END, TWO_PLANES_END, UNICODE_END = 0x80, 0x800, 0x10000, 0x20000, 0x110000
_MOST_RANGES = 64  # past this, RE2 takes longer to compile a class than it saves
_MOST_COUNT = 200  # RE2 refuses nested counts whose product passes 1,000
_MEMORY_BYTES = 16 * 1024 * 1024
_FOUR_BYTE_LEADS = [bytes([lead]) for lead in range(0xF0, 0xF5)]
_BEYOND_TWO_PLANES = re.compile(rb"\xf0[\xa0-\xbf]|[\xf1-\xf4]")
_NEWLINE = ord("\n")


def compile_scan(source: str, *, anchored: bool = False) -> Scan | None:
    """RE2 on bytes, without the cost of its Python wrapper. None if the pattern is too large for it."""
    options = re2.Options()
    options.log_errors = False
    options.max_mem = _MEMORY_BYTES
    compiled = re2._re2.RE2(source.encode(), options)
    anchor = re2._Anchor.ANCHOR_START if anchored else re2._Anchor.UNANCHORED
    return partial(compiled.Match, anchor) if compiled.ok() else None


def within_plane(text: Buffer, start: int, end: int) -> bool:
    return all(text.find(lead, start, end) < 0 for lead in _FOUR_BYTE_LEADS)


def alphabet_end(text: bytes) -> int:
    """A bound on the characters of this UTF-8. Listing a class takes time in proportion to it."""
    if within_plane(text, 0, len(text)):
        return PLANE_END
    return UNICODE_END if _BEYOND_TWO_PLANES.search(text) else TWO_PLANES_END


class Relaxed:
    """For UTF-8. It can be `exact` only on text whose characters are all below `end`."""

    def __init__(self, tree: ast.Node, multiline: bool, end: int) -> None:
        self._multiline, self._end = multiline, end
        self.exact = True
        source = self._emit(tree, 1)
        # Of an inexact match only the start is of use, and a greedy repeat may read a whole file for its end.
        self.source = f"(?m:{source})" if self.exact else f"(?mU:{source.replace('}?', '}')})"

    @cached_property
    def scan(self) -> Scan | None:
        return compile_scan(self.source)

    def _emit(self, node: ast.Node, copies: int) -> str:
        match node:
            case ast.Text(text, ignore_case):
                return "".join(self._one_of(cases(char, ignore_case, self._end)) for char in text)
            case ast.CharSet(source):
                return self._set(source)
            case ast.Anchor(kind, word) if word:
                exact = self._knows_words(word)
                self.exact &= exact
                return kind if exact else ""
            case ast.Anchor(kind) if self._multiline:
                return kind
            case ast.Anchor(kind):
                return "^" if kind in ("^", r"\A") else "$"
            case ast.Sequence(items):
                return "".join(self._emit(item, copies) for item in items)
            case ast.Choice(options):
                return "(?:" + "|".join(self._emit(option, copies) for option in options) + ")"
            case ast.Repeat():
                return self._repeat(node, copies)
            case ast.Capture(item):
                return f"({self._emit(item, copies)})"
            case ast.Loose(item):
                self.exact = False
                return self._emit(item, copies)

    def _knows_words(self, word: str) -> bool:
        """Whether RE2's boundaries are those of this class of word characters."""
        return self._end == ASCII_END

    def _one_of(self, ranges: Ranges) -> str:
        return class_of(ranges, self._multiline)

    def _set(self, source: str) -> str:
        ranges, beyond = members(source, self._end), self._end
        if len(ranges) > _MOST_RANGES:
            self.exact = False
            ranges, beyond = tuple(part for part in ranges if part[0] < _TWO_BYTE_END), _TWO_BYTE_END
        return self._one_of(ranges if beyond == ASCII_END else (*ranges, (beyond, UNICODE_END - 1)))

    def _repeat(self, node: ast.Repeat, copies: int) -> str:
        least, most = node.least, node.most
        if most == 0:
            return ""
        allowed = max(1, _MOST_COUNT // copies)
        if (most or least) > allowed:
            self.exact = False
            least, most = min(least, allowed), None
        inner = self._emit(node.item, copies * max(1, most or least))
        return f"(?:{inner}){{{least},{most or ''}}}{'?' * node.lazy}"


@lru_cache(maxsize=4096)
def class_of(ranges: Ranges, multiline: bool) -> str:
    if not multiline:
        # Many lines are scanned at once, and a match must stay within one.
        ranges = tuple(
            part
            for low, high in ranges
            for part in ((low, min(high, _NEWLINE - 1)), (max(low, _NEWLINE + 1), high))
            if part[0] <= part[1]
        )
    inside = "".join(f"\\x{{{low:x}}}-\\x{{{high:x}}}" for low, high in ranges)
    return f"[{inside}]" if inside else r"[^\s\S]"


@cache
def _characters(end: int) -> str:
    return np.arange(end, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


@cache
def _cased() -> str:
    return "".join(regex.findall(r"[\p{Cased}\p{Changes_When_Casemapped}]+", _characters(TWO_PLANES_END)))


@lru_cache(maxsize=1024)
def members(source: str, end: int) -> Ranges:
    return tuple((run.start(), run.end() - 1) for run in regex.finditer(f"(?:{source})+", _characters(end)))


@lru_cache(maxsize=4096)
def cases(char: str, ignore_case: bool, end: int) -> Ranges:
    cases = {char}
    if ignore_case and char.isascii():
        others = "" if end == ASCII_END else {"k": "\u212a", "s": "\u017f"}.get(char.lower(), "")
        cases.update(char.swapcase(), others)
    elif ignore_case:
        cases.update(regex.findall(f"(?i){regex.escape(char)}", _cased()))
    return tuple((ord(case), ord(case)) for case in sorted(cases))
