"""The queries. Selective ones are drawn from the tree by a seed, so nothing can be tuned to them."""

import random
import re
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers import ripgrep

SOURCES = (".py", ".c", ".js", ".go", ".rs", ".ts", ".java")
SELECTIVE_LINES = 300  # a query with more matching lines than this is not selective

# Every kind of pattern whose answer must be exactly ripgrep's.
VARIED = [
    "ueryse",
    "ockdep_asser",
    r"import (os|sys|re)$",
    r"TODO|FIXME|XXX",
    r"^class \w+\(\w+Error\)",
    r"^\s+return None$",
    r"^#include <linux/k\w+\.h>",
    r"\bcache\b.*\btimeout\b",
    r"\Bmigrat\w*\(",
    r"\)\)\)\)",
    r"<<=|>>=",
    r"\?\?",
    r"\{\{\s*\}\}",
    r"(?i)deprecat(ed|ion) in",
    r"(?i)SeLeCt count",
    r"(?i)strasse|straße",
    "пароль",
    r"(?i)ПОЛЬЗОВАТЕЛ[ья]",
    r"\bдень\b",
    r"[а-яё]{20}",
    r"\p{Han}{25}",
    "数据库",
    r"[[:xdigit:]]{40}",
    r"[A-Z]{20,}",
    r"\d{4}-\d\d-\d\dT",
    r"^.{500,}$",
    r"\w{60}",
    r"\t +\t\t\t\t\t\t\t\t",
    r"[^\x00-\x7f]{3}\d{3}",
    r"é\w+é\b",
    r"colou?r_?(map|table)",
    r"(?:ab){3}",
]
NO_LITERAL = [r"[A-Z]{12}[a-z]{3}\d", r"\w{70}\s\w", r"\d{3}[a-f]{9}\W"]
FREQUENT_WITHOUT_LITERAL = r"\d{3}"


class Hard(NamedTuple):
    """A search that trigrams help little or not at all. `arguments` are those of `search_in_files`."""

    kind: str
    pattern: str
    arguments: dict

    @property
    def flags(self):
        """The same search for ripgrep."""
        names = {"ignore_case": "-i", "whole_word": "-w", "multiline": "-U"}
        return [flag for name, flag in names.items() if self.arguments.get(name)]


_COUNT, _FOLDED, _WORD, _ACROSS = (
    {"output": "count"},
    {"ignore_case": True},
    {"whole_word": True},
    {"multiline": True},
)
# Chosen before any tuning. The first pages are of rare or absent text, so they cannot stop early.
HARD = [
    Hard("no literal", r"^\s{40,}\S+;;$", {}),
    Hard("no literal", r"[A-Z]{12}[a-z]{3}\d", {}),
    Hard("no literal", r"\b[a-z]+[A-Z]\w*\d{5}\b", _COUNT),
    Hard("no literal", r"\b\d{1,3}(\.\d{1,3}){3}\b", _COUNT),
    Hard("short literals", r"@@\w+@", {}),
    Hard("short literals", r"\w~\d", _COUNT),
    Hard("short literals", r"qz|zq|jx", _COUNT),
    Hard("short literals", r"zq", _WORD),
    Hard("dense counts", r"\d{3}", _COUNT),
    Hard("dense counts", r"e", _COUNT),
    Hard("dense counts", r"^\s*$", _COUNT),
    Hard("dense counts", r"\w+\(.*\)", _COUNT),
    Hard("case folding", r"error|warning|fail", _FOLDED | _COUNT),
    Hard("case folding", r"if", _FOLDED | _WORD | _COUNT),
    Hard("case folding", r"xq[a-z]\d", _FOLDED),
    Hard("case folding", r"set\w*\(\w+, \w+\)", _FOLDED | _COUNT),
    Hard("Cyrillic", r"[а-яё]{24}", {}),
    Hard("Cyrillic", r"\p{Cyrillic}+", _COUNT),
    Hard("Cyrillic", r"не", _FOLDED | _WORD | _COUNT),
    Hard("Cyrillic", r"\b\w+ость\b", _FOLDED | _COUNT),
    Hard("multiline", r"\n\n\n\n\n\n", _ACROSS),
    Hard("multiline", r"\{\n\s*\}", _ACROSS | _COUNT),
    Hard("multiline", r"return\b.*\n\s*return\b.*\n\s*return\b", _ACROSS),
    Hard("multiline", r",\n\s*\)", _ACROSS | _COUNT),
]
QUESTIONS = [
    "where is the timeout of a connection set",
    "how are permissions checked",
    "free unused memory",
    "parse the command line options",
    "retry after a failed write",
    "how to configure logging",
    "convert a string to a number",
    "lock ordering and deadlock detection",
    "how do I run the tests",
    "validate the size of an uploaded file",
]
_FORMS = [
    lambda a, b: a,
    lambda a, b: a,
    lambda a, b: a[2:-1],
    lambda a, b: f"(?i){a.upper()}",
    lambda a, b: rf"\b{a}\b",
    lambda a, b: f"{a}|{b}",
    lambda a, b: rf"{a[:-2]}\w*\(",
    lambda a, b: f"{a}_{b[:4]}",
]


def names(root: Path, paths, seed):
    """Identifiers of random source files, without end."""
    rng = random.Random(seed)
    sources = [path for path in paths if path.endswith(SOURCES)]
    seen = set()
    while True:
        text = (root / rng.choice(sources)).read_text("utf-8", "replace")
        if found := sorted(set(re.findall(r"\b[A-Za-z_][A-Za-z0-9_]{7,40}\b", text)) - seen):
            seen.add(name := rng.choice(found))
            yield name


def selective(root, paths, count, seed):
    """Patterns of several forms, each with ripgrep's time and output."""
    source, found = names(root, paths, seed), []
    while len(found) < count:
        pattern = _FORMS[len(found) % len(_FORMS)](next(source), next(source))
        seconds, output = ripgrep(root, pattern)
        if len(output) <= SELECTIVE_LINES:
            found.append((pattern, seconds, output))
    return found


def commonest_word(root: Path, paths):
    """The word of four letters or more that most of a sample of files hold."""
    counts = {}
    for path in paths[:: max(1, len(paths) // 300)]:
        for word in set(re.findall(r"\b[a-z]{4,}\b", (root / path).read_text("utf-8", "replace"))):
            counts[word] = counts.get(word, 0) + 1
    return max(sorted(counts), key=counts.get)
