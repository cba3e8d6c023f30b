"""Literal texts, one of which every match holds. A byte search for them is faster than any regex engine."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from indexer.search.exact.boundaries import WORD, find_word
from indexer.search.exact.pattern.ast import BOUNDARY, Choice, Node, Sequence, Text
from indexer.search.exact.pattern.plan import flattened
from indexer.store.arrays import Buffer
from indexer.text.byte_search import byte_search, lowered

_SHORTEST = 3  # bytes; a shorter text is on too many lines to save time, unless it is the whole pattern
_MOST = 4  # each is one pass over the text

# Only ASCII letters are folded as bytes, and outside ASCII k and s have a third form each.
_FOLDABLE = {True: re.compile("[\0-\x7f]+"), False: re.compile("[^\x80-\U0010ffffkKsS]+")}


class Needles(NamedTuple):
    texts: tuple[bytes, ...]
    folded: bool  # they are in lower case, and so must the searched text be
    exact: bool  # a line that holds one is a match

    def seeker(self, text: Buffer) -> Callable[[int, int], int]:
        """Gives the first needle between two places, or -1."""
        search, (first, *others) = byte_search(text), self.texts
        if not (self.folded or others):
            return partial(search, first)

        def seek(start: int, end: int) -> int:
            find, origin = (byte_search(lowered(text[start:end])), start) if self.folded else (search, 0)
            best = end
            for needle in self.texts:
                if 0 <= (found := find(needle, start - origin, end - origin)) < best - origin:
                    best = found + origin
            return best if best < end else -1

        return seek

    def finder(self, text: Buffer, start: int, end: int, *, alone: bool) -> Callable[[int], int]:
        """Gives the first needle at or after a place, or -1. Places must not go back."""
        if alone:
            return lambda position: find_word(text, self.texts[0], position, end)
        search = byte_search(lowered(text[start:end]) if self.folded else text)
        if not self.folded and len(self.texts) == 1:
            return lambda position: search(self.texts[0], position, end)
        origin = start if self.folded else 0
        upcoming = dict.fromkeys(self.texts, -1)

        def find(position: int) -> int:
            for needle, place in upcoming.items():
                if place < position:
                    found = search(needle, position - origin, end - origin)
                    upcoming[needle] = end if found < 0 else origin + found
            return -1 if (first := min(upcoming.values())) == end else first

        return find


def needles_of(node: Node, ascii_only: bool) -> Needles | None:
    found = _best(node, ascii_only)
    options = node.options if isinstance(node, Choice) else (node,)
    exact = options == found and len({text.ignore_case for text in found}) == 1
    if not found or (not exact and _strength(found) < _SHORTEST) or any("\n" in text.text for text in found):
        return None
    folded = any(text.ignore_case for text in found)
    texts = (text.text.encode() for text in found)
    return Needles(tuple(text.lower() if folded else text for text in texts), folded, exact)


def word_of(node: Node, *, whole_word: bool) -> Text | None:
    """For a pattern that is one text which no word character may touch, that text."""
    match node:
        case Sequence((left, Text() as text, right)) if left == right == BOUNDARY:
            return text if WORD.fullmatch(text.text) else None
    return node if whole_word and isinstance(node, Text) else None


def _best(node: Node, ascii_only: bool) -> tuple[Text, ...]:
    if isinstance(node, Text):
        pieces = _FOLDABLE[ascii_only].findall(node.text) if node.ignore_case else [node.text]
        longest = max(pieces, key=len, default="")
        return (Text(longest, node.ignore_case),) if longest else ()
    if isinstance(node, Choice):
        options = [_best(option, ascii_only) for option in node.options]
        texts = tuple(text for option in options for text in option)
        return texts if all(options) and len(texts) <= _MOST else ()
    items = [item for item in flattened(node) if isinstance(item, Text | Choice)]
    return max((_best(item, ascii_only) for item in items), key=_strength, default=())


def _strength(texts: tuple[Text, ...]) -> int:
    return min((len(text.text.encode()) for text in texts), default=0)
