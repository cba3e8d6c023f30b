"""A chunk's text in place of its terms, which are found for a whole batch of files at once.

numpy finds the words and tells which are the same, so Python meets each different word once a batch.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]

_FIRST_WORDS = 8  # one of them nearly always has a term
_KEY_BYTES = 8
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_SLOT_BITS = 18


class Lexicon(NamedTuple):
    table: bytes  # for `translate`: a space for each byte that parts words
    terms_of: Callable[[bytes], tuple[str, ...]]


class Prose(Sequence[str]):
    """The terms of a text's words, then some more. Read as a list, it finds them by itself."""

    def __init__(self, lexicon: Lexicon, text: bytes, more: Sequence[str] = ()) -> None:
        self.lexicon, self.text, self.more = lexicon, text, more

    @cached_property
    def terms(self) -> list[str]:
        return [*chain.from_iterable(map(self.lexicon.terms_of, self._words())), *self.more]

    def __len__(self) -> int:
        return len(self.terms)

    def __getitem__(self, place: Any) -> Any:
        return self.terms[place]

    def __eq__(self, other: object) -> bool:
        return self.terms == other

    def _words(self, most: int = -1) -> list[bytes]:
        return self.text.translate(self.lexicon.table).split(None, most)

    def __bool__(self) -> bool:
        first = self._words(_FIRST_WORDS)[:_FIRST_WORDS]
        return any(map(self.lexicon.terms_of, first)) or bool(self.terms)


def terms_in(lexicon: Lexicon, texts: list[bytes], number: Callable[[str], int]) -> tuple[Numbers, Numbers]:
    """The number of each term of each word, and beside it the place of its text in the list."""
    joined = b" ".join([b"", *texts, b" " * _KEY_BYTES]).translate(lexicon.table)
    is_word = np.frombuffer(joined, np.uint8) != ord(" ")
    edges = (is_word[1:] != is_word[:-1]).nonzero()[0] + 1
    starts, ends = edges[::2], edges[1::2]
    kinds, examples = _classes(_keys(joined, starts, ends))
    spans = zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)
    known = list(map(lexicon.terms_of, [joined[start:end] for start, end in spans]))
    numbers = np.fromiter(map(number, chain.from_iterable(known)), np.uint32)
    sizes = np.fromiter(map(len, known), np.int32)
    counts = sizes[kinds]
    totals = np.concatenate([[0], counts.cumsum()])
    places = np.repeat((sizes.cumsum() - sizes)[kinds] - totals[:-1], counts)
    places += np.arange(len(places))
    bounds = starts.searchsorted(np.cumsum([0, *(len(text) + 1 for text in texts)]))
    return numbers[places], np.repeat(np.arange(len(texts)), np.diff(totals[bounds]))


def _keys(text: bytes, starts: Numbers, ends: Numbers) -> Numbers:
    """A word of up to 8 bytes is its own key, one of up to 16 has a hash, and a longer one stands alone."""
    eights: Numbers = np.ndarray(len(text) - _KEY_BYTES + 1, "<u8", text, strides=(1,))
    sizes = ends - starts
    keys: Numbers = eights[starts] << (8 * np.maximum(_KEY_BYTES - sizes, 0)).astype(np.uint64)
    long = (sizes > _KEY_BYTES).nonzero()[0]
    marks = np.where(sizes[long] > 2 * _KEY_BYTES, ends[long], sizes[long]).astype(np.uint64)
    keys[long] = _mixed(_mixed(_mixed(keys[long]) ^ eights[ends[long] - _KEY_BYTES]) ^ marks)
    return keys


def _mixed(keys: Numbers) -> Numbers:
    keys = (keys ^ keys >> _HALF) * _MIX
    mixed: Numbers = (keys ^ keys >> _HALF) * _MIX
    return mixed


def _classes(keys: Numbers) -> tuple[Numbers, Numbers]:
    """As `np.unique` would give the inverse and an index, but with a hash table in place of `argsort`."""
    distinct = np.sort(keys)
    distinct = np.concatenate([distinct[:1], distinct[1:][distinct[1:] != distinct[:-1]]])
    slots, shift = np.zeros(2**_SLOT_BITS, np.int32), np.uint64(64 - _SLOT_BITS)
    slots[(distinct * _MIX >> shift).view(np.int64)] = np.arange(len(distinct))
    kinds = slots[(keys * _MIX >> shift).view(np.int64)].astype(np.intp)
    displaced = (distinct[kinds] != keys).nonzero()[0]
    kinds[displaced] = distinct.searchsorted(keys[displaced])
    examples = np.empty(len(distinct), np.intp)
    examples[kinds] = np.arange(len(keys))
    return kinds, examples
