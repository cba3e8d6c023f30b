"""What is asked of code: a name, a question, or a whole report with its title, prose, code and traces."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from indexer.analysis.code.vocabulary import FILLERS
from indexer.search.ranking.code.messages import messages_in
from indexer.search.symbols.symbol import Symbol
from indexer.text.decoding import compose
from indexer.text.stop_words import INTERROGATIVES
from indexer.text.terms import STOP_TERMS, folded, terms, whole_terms, word_terms, words

MOST_TERMS = 128  # the title's, then the most repeated
_LEADING_TERMS = 24
_MOST_IDENTIFIERS = 40
_LONGEST_TITLE = 300  # a longer line is a report whose line ends were lost

_NAME = re.compile(r"[@#~]?[\w$]+(?:(?:\.|::|#|->|\\)[~$]?\w+)*[?!]?(?:\(\))?")
# "Tests for the parser" asks for tests; "create the test database" does not.
_WANTS_TESTS = re.compile(r"(?i)\b(?:tests|tested|test (?:for|of|that|cases?)|unit test|test_\w+)\b")
# "How is a template rendered" asks for code.
_WANTS_TEMPLATE = re.compile(r"(?i)(?!how |why |как ).*?\b(?:template|шаблон\w?)\b")
_LINK = re.compile(r"https?://\S+")
_TRACE_LINE = re.compile(
    r"\s*+(?:File |at |from \S+:\d|Traceback|goroutine |#\d+ |-*+>? *+\d++:? |\S+\.\w+:\d|\S+\.py\b)"
)
_TRACEBACK = "Traceback (most recent call last)"
# Java, JavaScript and C# print the error's type and its message above the frames.
_THROWN = re.compile(r'(?:Exception in thread ".*?" |Uncaught )?[\w.$]*(?:Error|Exception): .{10,}+\n\s++at ')
_SPACED_WORD = re.compile(r"[^\W\d_],? (?=[^\W\d_])")
_SENTENCE_WORDS = 4
_FIRST_SENTENCE = re.compile(rf".{{1,{_LONGEST_TITLE}}}?(?:[.?!](?=\s)|$)|.{{1,{_LONGEST_TITLE}}}")


class CodeQuery:
    def __init__(self, text: str) -> None:
        self.text = text = compose(text).replace("\r\n", "\n").lstrip("\ufeff").strip()
        self.is_report = "\n" in text or len(text) > _LONGEST_TITLE
        self.title, self.prose, self.code = _parts(text) if self.is_report else (text, "", "")
        # A report that speaks of tests is still about the code that they test.
        self.wants_tests = not self.is_report and bool(_WANTS_TESTS.search(text))
        self.wants_template = not self.is_report and bool(_WANTS_TEMPLATE.match(text))
        self.asks = "?" in self.title or not INTERROGATIVES.isdisjoint(folded(self.title).split()[:1])
        title = _counted(self.title)
        every = title + _counted(self.prose) + _counted(self.code) or _counted(text) or Counter(terms(text))
        chosen = dict.fromkeys([*title, *(term for term, _ in every.most_common(MOST_TERMS))])
        # A repeated term counts for up to twice as much.
        self.terms = {term: 2 * every[term] / (every[term] + 1) for term in list(chosen)[:MOST_TERMS]}
        self.title_terms = dict.fromkeys(title, 1.0)
        self.leading_terms = tuple(self.terms)[:_LEADING_TERMS]

    @cached_property
    def symbol(self) -> Symbol | None:
        """If it is just a name."""
        return Symbol.parse(self.text) if not self.is_report and _NAME.fullmatch(self.text) else None

    @cached_property
    def identifiers(self) -> list[str]:
        """Words written as only code writes them."""
        every = dict.fromkeys(words(f"{self.title}\n{self.prose}\n{self.code}"))
        found = (word for word in every if word.isascii() and (len(word_terms(word)) > 1 or word[:2] == "__"))
        return list(found)[:_MOST_IDENTIFIERS]

    @cached_property
    def wholes(self) -> set[str]:
        """The terms of compounds, whose pieces are terms too."""
        compound = (own[0] for own in map(word_terms, words(self.title)) if len(own) > 1)
        return {*compound, *whole_terms(self.title)}


def _counted(text: str) -> Counter[str]:
    found = (term for term in (*terms(text), *whole_terms(text)) if term not in FILLERS)
    return Counter(term for term in found if term not in STOP_TERMS or len(text) <= _LONGEST_TITLE)


def _parts(text: str) -> tuple[str, str, str]:
    """A trace's words are its framework's, and in no part. A bare trace has its message for a title."""
    first, _, rest = text.partition("\n")
    is_frame = _TRACE_LINE.match(first) and not _is_sentence(first.removeprefix(_TRACEBACK))
    if is_frame or _THROWN.match(text):
        title, rest = "".join(messages_in(text)[:1]), text
    else:
        title = found[0] if len(first) > _LONGEST_TITLE and (found := _FIRST_SENTENCE.match(first)) else first
        rest = text[len(title) :]
    lines = list(_lines(_LINK.sub(" ", rest)))
    prose, code = ("\n".join(line for line, is_prose in lines if is_prose == own) for own in (True, False))
    return _LINK.sub(" ", title), prose, code


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """With whether each is prose. The headings are those of the tracker's form."""
    fenced = follows_frame = False
    for line in text.split("\n"):
        start = line.lstrip()
        if start.startswith(("```", "~~~")):
            fenced = not fenced
        elif follows_frame or (_TRACE_LINE.match(line[:_LONGEST_TITLE]) and not _is_sentence(line)):
            follows_frame = start.startswith("File ")
        elif fenced or not line.startswith("##"):
            yield line, not fenced and _is_sentence(line)


def _is_sentence(line: str) -> bool:
    return len(_SPACED_WORD.findall(line)) >= _SENTENCE_WORDS
