"""A pattern in RE2's syntax that matches wherever the real one does.

RE2 scans whole runs of text in linear time, but its classes and word boundaries are ASCII and it
lacks lookarounds and references. So the `regex` module is asked which characters each class
holds, and what RE2 cannot say is left out. On ASCII text the result is usually exact.
"""

from functools import cache, lru_cache

import regex

from indexer.search.exact.pattern.tree import Anchor, CharSet, Choice, Loose, Node, Repeat, Sequence, Text

Ranges = tuple[tuple[int, int], ...]

_ASCII_END, _TWO_BYTE_END, _PLANE_END, _LAST = 0x80, 0x800, 0x10000, 0x10FFFF
_MOST_RANGES = 64  # past this, RE2 takes longer to compile a class than it saves
_MOST_COUNT = 200  # RE2 refuses nested counts whose product passes 1,000
_NEWLINE = ord("\n")


class Relaxed:
    def __init__(self, tree: Node, *, ascii_only: bool, multiline: bool) -> None:
        self._ascii_only, self._multiline = ascii_only, multiline
        self.exact = True  # on ASCII text if `ascii_only`, else on text within the basic plane
        self.source = f"(?m:{self._emit(tree, 1)})"

    def _emit(self, node: Node, copies: int) -> str:
        match node:
            case Text(text, ignore_case):
                return "".join(_char(char, ignore_case, self._ascii_only, self._multiline) for char in text)
            case CharSet(source):
                ranges = _members(source, self._ascii_only)
                self.exact &= (_TWO_BYTE_END, _LAST) not in ranges
                return _class(ranges, self._multiline)
            case Anchor(kind):
                return self._anchor(kind)
            case Sequence(items):
                return "".join(self._emit(item, copies) for item in items)
            case Choice(options):
                return "(?:" + "|".join(self._emit(option, copies) for option in options) + ")"
            case Repeat(item, least, most):
                return self._repeat(item, least, most, copies)
            case Loose(item):
                self.exact = False
                return self._emit(item, copies)
        raise AssertionError(node)

    def _anchor(self, kind: str) -> str:
        if kind in (r"\b", r"\B"):
            self.exact &= self._ascii_only
            return kind if self._ascii_only else ""
        if self._multiline:
            return r"\z" if kind == r"\Z" else kind
        return "^" if kind in ("^", r"\A") else "$"

    def _repeat(self, item: Node, least: int, most: int | None, copies: int) -> str:
        if most == 0:
            return ""
        allowed = max(1, _MOST_COUNT // copies)
        if (most or least) > allowed:
            self.exact = False
            least, most = min(least, allowed), None
        inner = self._emit(item, copies * max(1, most or least))
        return f"(?:{inner}){{{least},{'' if most is None else most}}}"


@lru_cache(maxsize=4096)
def _char(char: str, ignore_case: bool, ascii_only: bool, multiline: bool) -> str:
    return _class(_cases(char, ascii_only) if ignore_case else ((ord(char), ord(char)),), multiline)


@lru_cache(maxsize=1024)
def _class(ranges: Ranges, multiline: bool) -> str:
    if not multiline:
        # Many lines are scanned at once, and a match must stay within one.
        ranges = tuple(
            part
            for low, high in ranges
            for part in ((low, min(high, _NEWLINE - 1)), (max(low, _NEWLINE + 1), high))
            if part[0] <= part[1]
        )
    if not ranges:
        return r"[^\x00-\x{10ffff}]"
    return "[" + "".join(f"\\x{{{low:x}}}-\\x{{{high:x}}}" for low, high in ranges) + "]"


@cache
def _characters(end: int) -> str:
    return "".join(map(chr, range(end)))


@cache
def _cased() -> str:
    return "".join(regex.findall(r"[\p{Cased}\p{Changes_When_Casemapped}]", _characters(_PLANE_END)))


@lru_cache(maxsize=1024)
def _members(source: str, ascii_only: bool) -> Ranges:
    runs = regex.finditer(f"(?:{source})+", _characters(_ASCII_END if ascii_only else _PLANE_END))
    ranges = tuple((run.start(), run.end() - 1) for run in runs)
    if ascii_only:
        return ranges
    if len(ranges) > _MOST_RANGES:
        return (*(part for part in ranges if part[0] < _TWO_BYTE_END), (_TWO_BYTE_END, _LAST))
    return (*ranges, (_PLANE_END, _LAST))


def _cases(char: str, ascii_only: bool) -> Ranges:
    if char.isascii():
        others = "" if ascii_only else {"k": "\u212a", "s": "\u017f"}.get(char.lower(), "")
        return tuple((ord(case), ord(case)) for case in char.lower() + char.upper() + others)
    cases = {char, *regex.findall(f"(?i){regex.escape(char)}", _cased())}
    ranges = tuple((ord(case), ord(case)) for case in sorted(cases))
    return (*ranges, (_PLANE_END, _LAST)) if ord(char) >= _PLANE_END else ranges
