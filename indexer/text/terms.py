"""Text to ranking terms: identifiers whole and split, stems by script, CJK as character pairs."""

import re
import threading
from collections.abc import Iterator
from itertools import chain

import Stemmer

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(r"\w+")
_CJK_RUN = re.compile(f"([{_CJK}]+)")
_CYRILLIC = re.compile("[а-я]")
# getHTTPResponse2 gives get, HTTP, Response, 2; URLs stays in one piece.
_PIECE = re.compile(r"[A-ZА-ЯЁ]{2,}s(?![a-z])|[A-ZА-ЯЁ]+(?![a-zа-яё])|[A-ZА-ЯЁ]?[^\W\d_A-ZА-ЯЁ]+|\d+")

# A longer run of word characters is data, such as a hash or base64. Exact search still finds it.
_LONGEST_WORD = 80
_CACHED_WORDS = 200_000

_stemmers = {"english": Stemmer.Stemmer("english", 0), "russian": Stemmer.Stemmer("russian", 0)}
_stemming = threading.Lock()  # a Snowball stemmer holds state


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def stem(word: str) -> str:
    word = word.casefold().replace("ё", "е")
    with _stemming:
        return str(_stemmers["russian" if _CYRILLIC.search(word) else "english"].stemWord(word))


def _expand(word: str) -> Iterator[str]:
    for position, run in enumerate(_CJK_RUN.split(word)):
        if position % 2:
            yield from (run[i : i + 2] for i in range(max(1, len(run) - 1)))
        elif len(run) <= _LONGEST_WORD:
            pieces = _PIECE.findall(run)
            if len(pieces) > 1:
                # Without separators, so that get_http_response and getHTTPResponse are one term.
                yield stem("".join(pieces))
            yield from map(stem, pieces)


class _Expansions(dict[str, tuple[str, ...]]):
    def __missing__(self, word: str) -> tuple[str, ...]:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        found = self[word] = tuple(_expand(word))
        return found


word_terms = _Expansions().__getitem__
"""The terms of one word. For a compound identifier the whole comes first, then its pieces."""


def terms(text: str) -> list[str]:
    """The terms of a text, in order. Known words cost no Python call."""
    return list(chain.from_iterable(map(word_terms, _WORD.findall(text))))
