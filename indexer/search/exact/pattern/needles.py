"""Literal texts, one of which every match holds. A byte search for them is faster than any regex engine."""

import re
from typing import NamedTuple

from indexer.search.exact.pattern.plan import flattened
from indexer.search.exact.pattern.tree import Anchor, Choice, Node, Sequence, Text

_SHORTEST = 3  # bytes; a shorter text is on too many lines to save time, unless it is the whole pattern
_MOST = 4  # each is one pass over the text

# Only ASCII letters are folded as bytes, and outside ASCII k and s have a third form each.
_FOLDABLE = {True: re.compile("[\0-\x7f]+"), False: re.compile("[^\x80-\U0010ffffkKsS]+")}
_WORD = re.compile(r"\w+", re.ASCII)


class Needles(NamedTuple):
    texts: tuple[bytes, ...]
    folded: bool  # they are in lower case, and so must the searched text be
    exact: bool  # a line that holds one is a match


def needles_of(node: Node, *, ascii_only: bool) -> Needles | None:
    found = _best(node, ascii_only)
    options = node.options if isinstance(node, Choice) else (node,)
    exact = options == found and len({text.ignore_case for text in found}) == 1
    if not found or (not exact and _strength(found) < _SHORTEST) or any("\n" in text.text for text in found):
        return None
    folded = any(text.ignore_case for text in found)
    texts = (text.text.encode() for text in found)
    return Needles(tuple(text.lower() if folded else text for text in texts), folded, exact)


def word_of(node: Node, *, whole_word: bool) -> Text | None:
    """For a pattern that is one ASCII word between word boundaries, that word."""
    match node:
        case Sequence((Anchor("\\b"), Text() as text, Anchor("\\b"))):
            pass
        case Text() as text if whole_word:
            pass
        case _:
            return None
    return text if _WORD.fullmatch(text.text) else None


def _best(node: Node, ascii_only: bool) -> tuple[Text, ...]:
    if isinstance(node, Text):
        longest = (
            max(_FOLDABLE[ascii_only].findall(node.text), key=len, default="")
            if node.ignore_case
            else node.text
        )
        return (Text(longest, node.ignore_case),) if longest else ()
    if isinstance(node, Choice):
        options = [_best(option, ascii_only) for option in node.options]
        texts = tuple(text for option in options for text in option)
        return texts if all(options) and len(texts) <= _MOST else ()
    items = [item for item in flattened(node) if isinstance(item, Text | Choice)]
    return max((_best(item, ascii_only) for item in items), key=_strength, default=())


def _strength(texts: tuple[Text, ...]) -> int:
    return min((len(text.text.encode()) for text in texts), default=0)
