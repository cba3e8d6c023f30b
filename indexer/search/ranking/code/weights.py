"""What a finalist's score is the weighted sum of. Each signal is about 1 at its strongest."""

from typing import NamedTuple

from indexer.search.ranking.code.clues import Kind

TIER_SHARES = (1.0, 0.4, 0.3)  # of the score, for source, tests, and generated or vendored code
TEMPLATE_SHARE = 1.6  # if one is asked for: the code that names a template has more of its words
ASIDE_SHARE = 0.6  # examples and declarations repeat the words of the code that they serve


class Signals(NamedTuple):
    words: float  # BM25F of the chunk
    file_words: float  # a file that is about the query lifts all its chunks
    title: float  # the same two for a report's title, which is its author's summary
    file_title: float
    coverage: float  # BM25 favours a short chunk with one word over a long one with all of them
    rare_word: float  # the chunk has the one word that is far rarer than the others, if only in a comment
    name: float  # the query spells out the definition's name
    file_name: float  # or the file's
    rare_file_name: float  # which says more if the word is rare
    folder: float  # or the folder's, which tells apart the files that share a name or a subject
    file_size: float  # a project's main logic is in its larger files, which BM25 holds against them


class ClueWeight(NamedTuple):
    chunk: float  # for the chunk that a clue points to
    file: float  # for every chunk of its file


class Weights(NamedTuple):
    signals: Signals
    clues: dict[Kind, ClueWeight]
    length: float  # times the logarithm of its lines: a long definition has more room for a fault
    repeat_share: float  # for each better chunk of the same file, so that one file does not fill the answer
    finalists: int  # only these are read from the index, and meet the rules that need their names


QUESTION = Weights(
    Signals(
        words=1.0,
        file_words=0.5,
        title=0,
        file_title=0,
        coverage=0.5,
        rare_word=4.0,
        name=0.35,
        file_name=0.35,
        rare_file_name=0.55,
        folder=0.6,
        file_size=0.5,
    ),
    {
        "frame": ClueWeight(2.0, 1.0),
        "path": ClueWeight(2.0, 1.0),
        "route": ClueWeight(3.5, 0.5),
        "message": ClueWeight(2.5, 0),
        "name": ClueWeight(0.6, 0),
    },
    length=0,
    repeat_share=0.6,
    finalists=40,
)
REPORT = Weights(
    Signals(
        words=1.0,
        file_words=0.7,
        title=0.3,
        file_title=1.0,
        coverage=0,
        rare_word=0,
        name=0.2,
        file_name=0,
        rare_file_name=1.0,
        folder=0.4,
        file_size=0,
    ),
    {
        "frame": ClueWeight(1.6, 0.6),
        "path": ClueWeight(1.0, 0.5),
        "route": ClueWeight(1.5, 0.5),
        "message": ClueWeight(0.5, 0.5),
        "line": ClueWeight(0.5, 0.5),
        "name": ClueWeight(0.6, 0),
        "use": ClueWeight(0.3, 0.4),
        "callee": ClueWeight(0.5, 0.1),
    },
    length=0.18,
    repeat_share=0.75,
    finalists=60,
)
