"""Text to ranking terms: identifiers whole and split, stems by script, CJK as character pairs."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from typing import TypeVar

import Stemmer

from indexer.text.stop_words import STOP_WORDS

CJK_RUN = re.compile("([\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff]+)")
_MARKS = "\u0300-\u036f"  # accents that are written apart from their letters
_WORD = re.compile(rf"\w[\w{_MARKS}]{{0,499}}")
# Words that dots or hyphens join: 3.11, utf-8, X-Forwarded-For, os.path.
_COMPOUND = re.compile(r"(?<![\w.-])[.-]*+(\w++(?:[.-]\w++)++)")
_VERSION = re.compile(r"[vV]?(\d+(?:\.\d+)+)")
_CYRILLIC = re.compile("[а-я]")
# getHTTPResponse2 gives get, HTTP, Response, 2; URLs stays in one piece.
_SUBWORD = re.compile(r"[A-ZА-ЯЁ]{2,}s(?![a-z])|[A-ZА-ЯЁ]+(?![a-zа-яё])|[A-ZА-ЯЁ]?[^\W\d_A-ZА-ЯЁ]+|\d+")

# A longer run of word characters is data, such as a hash or base64. Exact search still finds it.
_LONGEST_WORD = 80
CACHED_WORDS = 2**17

STEM_MARK = "-"  # ends a stem that would pass for an unrelated word
_SHORT_STEM = 3
_FALSE_ENDINGS = tuple("йлмнт")  # the last letters of случай, канал, объём, домен, коммит

_stemmers = {"english": Stemmer.Stemmer("english", 0), "russian": Stemmer.Stemmer("russian", 0)}
_stemming = threading.Lock()  # a Snowball stemmer holds state


K = TypeVar("K", str, bytes)
V = TypeVar("V")


class Memo(dict[K, V]):
    """A function's results. A look-up takes half the time of `lru_cache`'s, which reorders a list."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute: Callable[[K], V] = compute

    def __missing__(self, key: K) -> V:
        value = self._compute(key)
        if len(self) >= CACHED_WORDS:
            self.clear()
        if len(key) <= _LONGEST_WORD:
            self[key] = value
        return value


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def _plain_letters() -> dict[int, str]:
    """Latin and Greek letters without their accents. In Cyrillic, й is a letter of its own."""
    accented = (*range(0xC0, 0x250), *range(0x300, 0x400), *range(0x1E00, 0x2000))
    plain = {code: re.sub(f"[{_MARKS}]", "", unicodedata.normalize("NFD", chr(code))) for code in accented}
    return plain | dict(zip(map(ord, "ØøŁłĐđı"), "OoLlDdi", strict=True))


_PLAIN_LETTERS = _plain_letters()


def _unaccented(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN_LETTERS)


def folded(text: str) -> str:
    return text.lower() if text.isascii() else _unaccented(text).casefold().replace("ё", "е")


def _snowball(word: str) -> str:
    """Snowball takes the end of some nouns for an ending: "режима" gives "режим", but that gives "реж"."""
    stemmer = _stemmers["english" if word.isascii() or not _CYRILLIC.search(word) else "russian"]
    with _stemming:
        found: str = stemmer.stemWord(word)
    return _snowball(found) if found != word and found.endswith(_FALSE_ENDINGS) else found


STOP_TERMS = frozenset(map(_snowball, STOP_WORDS))


def stem(word: str) -> str:
    """A word never shares its term with a stop word or a much shorter one: "приём" is not "при"."""
    found = _snowball(word := folded(word))
    if len(found) >= _SHORT_STEM and found not in STOP_TERMS:
        return found
    # A longer Russian stem is shared only by the forms of one word.
    is_stop = found in STOP_TERMS and (len(found) <= _SHORT_STEM or found.isascii())
    is_stub = len(found) < _SHORT_STEM <= len(word) - len(found)
    return found + STEM_MARK if (is_stop or is_stub) and word not in STOP_WORDS else found


_shared = lru_cache(CACHED_WORDS)(str)  # one object for equal strings: a text repeats its pairs
_stem_of = Memo(stem).__getitem__


def run_terms(run: str) -> tuple[str, ...]:
    """Of a word that has no accent and no CJK."""
    pieces = _SUBWORD.findall(run) if len(run) <= _LONGEST_WORD else []
    if len(pieces) > 1:
        # Without separators, so that get_http_response and getHTTPResponse are one term.
        return stem("".join(pieces)), *map(_stem_of, pieces)
    return tuple(map(_stem_of, pieces))


def _expand(word: str) -> Iterator[str]:
    for position, run in enumerate(CJK_RUN.split(_unaccented(word))):
        if position % 2:
            yield from (_shared(run[i : i + 2]) for i in range(max(1, len(run) - 1)))
        else:
            yield from run_terms(run)


def _word_terms(word: str) -> tuple[str, ...]:
    return run_terms(word) if word.isascii() else tuple(_expand(word))


word_terms = Memo(_word_terms).__getitem__
"""The terms of one word. For a compound identifier the whole comes first, then its pieces."""


def terms(text: str) -> list[str]:
    """The terms of a text, in order. Known words cost no Python call."""
    return list(chain.from_iterable(map(word_terms, _WORD.findall(text))))


def compounds(text: str) -> list[str]:
    return _COMPOUND.findall(text)


@lru_cache(CACHED_WORDS)
def compound_terms(compound: str) -> tuple[str, ...]:
    """The whole first. A version is also of the series that it starts with: 3.11.2 is of 3.11."""
    if len(compound) > _LONGEST_WORD or CJK_RUN.search(compound):
        return ()
    if version := _VERSION.fullmatch(compound):
        numbers = version[1].split(".")
        return tuple(".".join(numbers[:end]) for end in range(len(numbers), 1, -1))
    # Without separators, as an identifier is: max-age, max_age and maxAge are one term.
    return (stem("".join(_SUBWORD.findall(_unaccented(compound)))),)


def whole_terms(text: str) -> list[str]:
    """The terms of a text's compounds, which `terms` has only in pieces."""
    return list(chain.from_iterable(map(compound_terms, compounds(text))))
