"""The source of the messages, the lines of code and the identifiers that a query quotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from indexer.search.ranking.code.clues import Clue, Kind
from indexer.search.ranking.code.literals import LiteralSearch
from indexer.store.snapshot import File, Snapshot

# What follows the name of an error or a level of logging, and what stands in quotes.
_ANNOUNCED = re.compile(
    r"(?:Error|Exception|Warning|\b(?i:error|fatal|panic|warn(?:ing)?|failed))[\])]?:[ \t]++([^\n]{10,300})"
    r"|\b(?:ERROR|WARN|WARNING|FATAL|INFO|DEBUG)\]?[ \t]++([^\n]{10,300})"
)
_QUOTED = re.compile(
    r"""(?<!\w)(?:"([^"\n]{10,300})"|'([^'\n]{10,300})'|`([^`\n]{10,300})`|[“«]([^”»\n]{10,300}))"""
)
# A value that took a placeholder's place: in quotes or brackets, or with a digit or a slash.
# Messages are also joined, and strings wrapped, where a sentence ends.
_VALUE = re.compile(r"""(?<!\w)(?:'[^']*+'|"[^"]*+"|<[^>]*+>)|(?<!\S)(?=[^\s\d/]*+[\d/])\S++|[.:;] """)
_CODE_LINE = re.compile(r"[\w.]\(|\w\[| = |\w\.\w.*[:;{]$")

_WINDOW_WORDS = 4  # short enough to fit between two placeholders, or on one line of a wrapped string
_STEP_WORDS = 2
_FEWEST_CHARS = 10
_FEWEST_CODE_CHARS = 24
_LONGEST_LINE = 200
_TELLING_CHARS = 50  # as much of a message as leaves no doubt
_MOST_HITS = 6  # words that are on more lines are a common phrase
_MOST_WINDOWS = 48
_MOST_LINES = 32
_MOST_USES = 60


def messages_in(text: str) -> list[str]:
    matches = (*_ANNOUNCED.finditer(text), *_QUOTED.finditer(text))
    return list(dict.fromkeys(each[each.lastindex or 0].strip() for each in matches))


def code_lines_in(text: str) -> list[str]:
    lines = (line.lstrip("-+>| \t").rstrip() for line in text.splitlines() if len(line) <= _LONGEST_LINE)
    code = (line for line in lines if len(line) >= _FEWEST_CODE_CHARS and _CODE_LINE.search(line))
    return list(dict.fromkeys(code))[:_MOST_LINES]


def windows_of(messages: list[str]) -> list[str]:
    """Overlapping runs of words, so that a placeholder or a line break in the source spoils only some."""
    found: dict[str, None] = {}
    for message in messages:
        for words in map(str.split, _VALUE.split(message)):
            last = max(0, len(words) - _WINDOW_WORDS)
            for first in (*range(0, last, _STEP_WORDS), last):
                window = " ".join(words[first : first + _WINDOW_WORDS]).strip(" .,:;")
                if len(window) >= _FEWEST_CHARS and " " in window:
                    found[window] = None
    return list(found)[:_MOST_WINDOWS]


def quoted(snapshot: Snapshot, kind: Kind, texts: list[str], *, tests: bool) -> Iterator[Clue]:
    shares = defaultdict[tuple[File, int], float](float)
    for text in texts:
        hits = list(islice(LiteralSearch(snapshot, text, tests=tests).hits(), _MOST_HITS + 1))
        for hit in hits if len(hits) <= _MOST_HITS else ():
            shares[hit.file, hit.line] += len(text) / _TELLING_CHARS / len(hits) ** 0.5
    return (Clue(kind, file, line, min(1.0, share)) for (file, line), share in shares.items())


def uses(snapshot: Snapshot, identifier: str, *, tests: bool) -> Iterator[Clue]:
    """Postings have a snake_case name only as its pieces."""
    hits = list(islice(LiteralSearch(snapshot, identifier, tests=tests).hits(), _MOST_USES + 1))
    counts = Counter(hit.file for hit in hits)
    for hit in hits if len(hits) <= _MOST_USES else ():
        yield Clue("use", hit.file, hit.line, (len(counts) * counts[hit.file]) ** -0.5 / 2)
