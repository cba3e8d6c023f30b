"""A question as weighted terms."""

import re
from typing import NamedTuple

from indexer.analysis.code.vocabulary import FILLERS
from indexer.search.symbols.symbol import Symbol
from indexer.text.decoding import compose
from indexer.text.terms import terms, words

_MOST_WORDS = 32
_NAME = re.compile(r"[@#~]?[\w$]+(?:(?:\.|::|#|->|\\)[~$]?\w+)*[?!]?(?:\(\))?")

# "Tests for the parser" asks for tests; "create the test database" does not.
_WANTS_TESTS = re.compile(
    r"\b(?:tests|tested|test (?:for|of|that|cases?)|unit test|test_\w+)\b", re.IGNORECASE
)

# Code abbreviates what questions spell out.
_SHORT_FORMS = (
    "address:addr allocate:alloc allocation:alloc application:app argument:arg asynchronous:async "
    "attribute:attr authentication:auth authorization:auth buffer:buf calculate:calc certificate:cert "
    "character:char command:cmd configuration:config configuration:conf connection:conn context:ctx "
    "database:db delete:del dependency:dep destination:dest device:dev dictionary:dict directory:dir "
    "document:doc environment:env error:err exception:exc execute:exec expression:expr extension:ext "
    "filesystem:fs function:func image:img information:info initialize:init interrupt:irq iterator:iter "
    "length:len library:lib maximum:max memory:mem message:msg minimum:min number:num object:obj "
    "option:opt package:pkg parameter:param password:passwd permission:perm position:pos previous:prev "
    "reference:ref registration:register repository:repo request:req response:resp scheduler:sched "
    "source:src specification:spec statistics:stats string:str synchronous:sync temporary:tmp "
    "transaction:tx utility:util variable:var verification:verify"
)
OTHER_FORM_WEIGHT = 0.7


def _short_forms() -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    for long, short in map(terms, _SHORT_FORMS.split()):
        forms.setdefault(long, []).append(short)
    return forms


_OTHER_FORMS = _short_forms()


class Concept(NamedTuple):
    """One thing asked for. Its forms count as one term."""

    forms: dict[str, float]  # term: weight
    whole: bool = False  # an identifier of several words, whose pieces are concepts too


class Question(NamedTuple):
    concepts: list[Concept]
    symbol: Symbol | None  # if the question is just a name
    identifiers: list[str]  # words written as only code writes them
    wants_tests: bool

    @classmethod
    def parse(cls, text: str) -> "Question":
        text = compose(text).strip()
        asked = words(text)[:_MOST_WORDS]
        split = [terms(word) for word in asked]
        symbol = Symbol.parse(text) if _NAME.fullmatch(text) else None
        compounds = {word: own[0] for word, own in zip(asked, split, strict=True) if _is_compound(word, own)}
        every = [term for own in split for term in own][: 2 * _MOST_WORDS]
        concepts = {
            term: Concept({term: 1.0}, whole=True) if term in compounds.values() else _concept(term)
            for term in [term for term in every if term not in FILLERS] or every
        }
        return cls(list(concepts.values()), symbol, list(compounds), bool(_WANTS_TESTS.search(text)))

    @property
    def terms(self) -> set[str]:
        return {term for concept in self.concepts for term in concept.forms}


def _is_compound(word: str, own_terms: list[str]) -> bool:
    return len(own_terms) > 1 and word.isascii()


def _concept(term: str) -> Concept:
    return Concept({term: 1.0} | dict.fromkeys(_OTHER_FORMS.get(term, ()), OTHER_FORM_WEIGHT))
