"""The script of a text, and the language that most of the documents are in."""

import re
import unicodedata
from collections import Counter

from indexer.store.snapshot import File, Snapshot
from indexer.text.stop_words import STOP_WORDS
from indexer.text.terms import folded

LATIN = "Latin"
_WORD = re.compile(r"[^\W\d_]+")
_LANGUAGES = {LATIN: "English", "Cyrillic": "Russian"}  # those whose stop words we have
_SCRIPTS = dict.fromkeys(("Cjk", "Hiragana", "Katakana"), "Chinese or Japanese")
_SAMPLED_PAGES = 24
_SAMPLE_BYTES = 3000
_STOP_SHARE = 0.15  # of a text's words; a third is usual, and another language has a few by chance
_FOREIGN_WORDS = 4
_OWN_SHARE = 0.3  # for a script beside Latin, which every text has in its code and names


def script_of(text: str) -> str:
    letters = Counter(letter for letter in text if letter.isalpha())
    scripts: Counter[str] = Counter()
    for letter, count in sorted(letters.items()):
        name = unicodedata.name(letter, "").partition(" ")[0].title()
        scripts[_SCRIPTS.get(name, name)] += count
    total = scripts.total()
    del scripts[LATIN]
    return next((name for name, count in scripts.most_common(1) if count >= _OWN_SHARE * total), LATIN)


def is_foreign(text: str, unknown: list[str], language: str) -> bool:
    """In the documents' own script: it has many words that they lack, and no stop word of theirs."""
    plain = [word for word in unknown if word.isalpha()]
    is_known = language in _LANGUAGES.values()
    return is_known and len(plain) >= _FOREIGN_WORDS and STOP_WORDS.isdisjoint(_WORD.findall(folded(text)))


def language_of_docs(snapshot: Snapshot) -> tuple[str, str]:
    """Their script, and their language if we know it by its stop words."""
    pages = [
        File(view, number)
        for view in snapshot.all_views
        for number in view.visible.nonzero()[0].tolist()
        if File(view, number).format
    ]
    pages.sort(key=lambda file: (file.key, file.view.origin.external))
    texts = [
        (file.rendition or file).between(0, _SAMPLE_BYTES)
        for file in pages[:: len(pages) // _SAMPLED_PAGES + 1]
    ]
    script = script_of(sample := " ".join(texts))
    words = [word for word in _WORD.findall(folded(sample)) if word.isascii() == (script == LATIN)]
    known = sum(map(STOP_WORDS.__contains__, words)) > _STOP_SHARE * len(words)
    return script, _LANGUAGES[script] if known and script in _LANGUAGES else f"{script} script"
