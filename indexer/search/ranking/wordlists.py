"""What is known of single words: which only frame a question, and which ask for release notes."""

import re

from indexer.text.stop_words import STOP_WORDS
from indexer.text.terms import CJK_RUN, folded, stem, word_terms, words

# They often only frame a request ("find the lesson on ..."), and sometimes are its subject.
_FRAMING = """find show tell explain describe give want need know way possible mean work use get make
    docs documentation document article lesson guide information
    найди найдите найти покажи покажите расскажи расскажите объясни объясните подскажи подскажите
    хочу нужен сделать делать работает использовать значит означает называется является
    урок уроки статья статью документ документация руководство информация"""
FRAMING_TERMS = frozenset(map(stem, words(_FRAMING)))

# With one of these, or a version number, release notes are what is wanted.
ASKS_FOR_HISTORY = re.compile(
    r"\b(?:releases?\b|released|change ?log|change[sd]\b|deprecat|what'?s new|new in|history|v?\d+\.\d+\b"
    r"|релиз|выпуск|изменени|изменил|что нового|истори)",
    re.IGNORECASE,
)

CJK_FRAMING = re.compile(
    "请问|如何|怎么样?|怎样|[为是]?什么|是否|哪里|[吗呢]|どうやって|どのように|とは|[でま]すか|어떻게"
)


def core_terms(name: str) -> set[str]:
    """One term for each word that carries meaning; an identifier counts as its pieces."""
    found: set[str] = set()
    for word in words(name):
        if folded(word) not in STOP_WORDS:
            own = word_terms(word)
            found.update(own[1:] if len(own) > 1 and not CJK_RUN.search(word) else own)
    return found
