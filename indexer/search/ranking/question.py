"""What a question asks for, whatever it is asked of."""

import re
from functools import cached_property
from itertools import pairwise

from indexer.search.ranking.language import LATIN, script_of
from indexer.search.ranking.wordlists import ASKS_FOR_HISTORY, CJK_FRAMING, FRAMING_TERMS
from indexer.text.decoding import compose
from indexer.text.stop_words import INTERROGATIVES, STOP_WORDS
from indexer.text.terms import STOP_TERMS, folded, terms, word_terms, words

FRAMING_WEIGHT = 0.4  # such a word breaks ties and never outvotes the subject
MOST_TERMS = 64  # bounds the time on a pasted page

_HEADLINE_WORDS, _HEADLINE_SHARE = 3, 0.6  # In A Headline, Capitals Tell Nothing
_SENTENCE_END = re.compile(r"[.!?:]\s|\n")
_MARKED = re.compile(r'`[^`]+`|"\w+"')  # `with`, "for"
_CONTRACTION = re.compile(r"\b\w+n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b")


class Question:
    def __init__(self, text: str) -> None:
        self.text = text = compose(text).strip()
        self.terms = list(dict.fromkeys(terms(text)))  # of every word, in order
        # Words written as only code writes them.
        self.identifiers = [w for w in dict.fromkeys(words(text)) if w.isascii() and len(word_terms(w)) > 1]
        # Whether it is put as a question, and so is not the name of a page.
        self.asks = "?" in text or not INTERROGATIVES.isdisjoint(words(folded(text)))
        self.wants_history = bool(ASKS_FOR_HISTORY.search(text))
        self._plain = CJK_FRAMING.sub(" ", _CONTRACTION.sub("", text))

    @cached_property
    def keywords(self) -> dict[str, float]:
        """The words that carry meaning in prose, with their weights. Those of its subject weigh 1."""
        chosen = _content_words(self._plain) or _content_words(self.text)
        subject = [word for word in chosen if word_terms(word)[0] not in FRAMING_TERMS] or chosen
        return dict.fromkeys(chosen, FRAMING_WEIGHT) | dict.fromkeys(subject, 1.0)

    @cached_property
    def names(self) -> set[str]:
        """The words written as names: LDAP, max_age, with a capital inside a sentence, in another script."""
        inside = [word for sentence in _SENTENCE_END.split(self.text) for word in words(sentence)[1:]]
        capitalised = [word for word in inside if word[0].isupper()]
        is_headline = len(inside) >= _HEADLINE_WORDS and len(capitalised) > _HEADLINE_SHARE * len(inside)
        every = [word for word in words(self.text) if not word.isdigit()]
        is_latin = script_of(self.text) == LATIN
        return {
            *(() if is_headline else capitalised),
            *(word for word in every if "_" in word or (word.isascii() and not is_latin)),
            *(word for word in every if word[1:] != word[1:].lower() and not self.text.isupper()),
        }

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """The terms that are neighbours, stop words aside."""
        return sorted(set(pairwise(term for term in terms(self._plain) if term not in STOP_TERMS)))


def _content_words(text: str) -> list[str]:
    """A stop word counts when it is quoted, in a code name, in capitals, or all that there is."""
    every = [word for word in dict.fromkeys(words(text)) if word_terms(word)]
    marked = set(words(" ".join(_MARKED.findall(text))))
    if not text.isupper():
        marked.update(word for word in every if word.isupper() and len(word) > 1)
    return [word for word in every if word in marked or folded(word) not in STOP_WORDS] or every
