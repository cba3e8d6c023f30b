"""The version and the language that a question asks for."""

import re
from collections.abc import Iterator

import numpy as np

from indexer.search.ranking.docs.editions.languages import (
    ENGLISH,
    LATIN,
    language_in,
    primary,
    script_in,
    uses_script,
)
from indexer.search.ranking.docs.editions.table import Editions
from indexer.search.ranking.docs.editions.versions import numbers_of
from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.docs.scoring import term_scorer
from indexer.search.ranking.question import MOST_TERMS, Question
from indexer.store.arrays import Mask
from indexer.store.snapshot import Snapshot
from indexer.text.terms import STOP_TERMS, terms, whole_terms, word_terms

LEAST_LEAD = 0.25  # of a question's words: by that many more a translation must have them than the original
PRODUCT_SHARE = 0.5  # of a manual's pages name its product

_MENTION = re.compile(
    r"(?<![\w.-])(?:(?P<lead>version |верси\w+ |v\.?)|(?P<word>[^\W\d][\w.-]*+)[ @](?=\d))?"
    r"(?P<number>\d{1,8}(?:\.\d{1,8})*+(?P<series>\.x)?)(?P<trail>(?:-?[йя])? верси\w+)?(?![\w-])",
    re.IGNORECASE,
)
# Who migrates from a version wants the newer one's guide.
_LEFT_BEHIND = re.compile(r"(?i)(?<!\w)(?:from|since|after|с|со|после)\s+(?:\S+\s+)?$")


def asked_versions(snapshot: Snapshot, text: str) -> tuple[dict[int, int], str]:
    """The age that is named in each series, and the question without the name, which no page need have."""
    editions = snapshot.derived(Editions)
    mentions = [each for each in _MENTION.finditer(text) if editions.versions][:MOST_TERMS]
    for mention in sorted(mentions, key=lambda each: numbers_of(each["number"]), reverse=True):
        start = mention.start("number" if mention["word"] else 0)
        if not _LEFT_BEHIND.search(text[:start]) and (ages := _ages(snapshot, editions, mention)):
            rest = f"{text[:start]} {text[mention.end() :]}"
            question = Question(rest)
            return ages, rest if question.keywords and not question.wants_history else text
    return {}, text


def _ages(snapshot: Snapshot, editions: Editions, mention: re.Match[str]) -> dict[int, int]:
    """8.15 is of 8.x, and 2 is the newest of 2.0 and 2.1."""
    asked = numbers_of(mention["number"])
    versions = sorted(
        (numbers_of(name) != asked, *place, numbers_of(name)) for place, name in editions.versions.items()
    )
    ages: dict[int, int] = {}
    for _, series, age, own in versions:
        if own and own[: len(asked)] == asked[: len(own)] and _is_meant(snapshot, mention, own, series):
            ages.setdefault(series, age)
    return ages


def _is_meant(snapshot: Snapshot, mention: re.Match[str], version: tuple[int, ...], series: int) -> bool:
    """A number alone may count anything: it takes a word such as "version", a dot, or the product's name."""
    is_dotted = 1 < len(numbers_of(mention["number"])) <= len(version)
    return (
        any(mention.group("lead", "trail", "series"))
        or (is_dotted and not _is_name(mention["word"]))
        or _is_product(snapshot, mention["word"], series)
    )


def _is_name(word: str | None) -> bool:
    """As in "TLS 1.2" and "Python 3.9"."""
    return bool(word and not word.islower() and not STOP_TERMS.issuperset(terms(word)))


def _is_product(snapshot: Snapshot, word: str | None, series: int) -> bool:
    if not (own := terms(word or "")) or own[0] in STOP_TERMS:
        return False
    holders = snapshot.derived(term_scorer)(own[0]).in_text
    return bool(holders[snapshot.derived(Editions).series == series].mean() >= PRODUCT_SHARE)


def holders_of_names(snapshot: Snapshot, text: str) -> Iterator[Mask]:
    """For each name in the question, such as `keepAlive` or `keep-alive`, the pages that have it whole."""
    names = [word_terms(word)[0] for word in Question(text).identifiers] + whole_terms(text)
    return (snapshot.derived(term_scorer)(name).in_text for name in names[:MOST_TERMS] if name[0].isalpha())


def asked_language(snapshot: Snapshot, text: str) -> str:
    """Its script tells, and then which language's pages have its words. Names alone ask for the default."""
    editions, script, guess = snapshot.derived(Editions), script_in(text), language_in(text)
    default = editions.default_language
    codes = [code for code in editions.languages if uses_script(code, script)]
    codes.sort(key=lambda code: (primary(code) != guess, code != default))
    if not codes or (script != LATIN and len(codes) == 1) or primary(codes[0]) == guess == ENGLISH:
        return codes[0] if codes else default
    table, asked = snapshot.derived(PageTable), list(dict.fromkeys(terms(text)))[:MOST_TERMS]
    held = np.zeros(len(editions.languages))
    for term in asked:
        held[np.unique(editions.language[table.page_of[table.corpus.postings(term).chunks]])] += 1
    counts = dict(zip(editions.languages, held.tolist(), strict=True))
    best = max(codes, key=counts.__getitem__)
    return best if script != LATIN or counts[best] - counts[default] > LEAST_LEAD * len(asked) else default
