"""The index against a plain scan, on generated trees and patterns."""

import math
import os
import random

import pytest
import regex

from indexer.search.exact import matcher, scanning, sifting
from indexer.search.exact.sieve import piece, scout, sieve
from indexer.sources.worktree.tiers import order_key
from indexer.store import files
from tests.support import write

SEEDS = int(os.environ.get("KARTOTEKA_TEST_SEEDS", "1"))
LATIN = "foo Foo FOO bar foobar foo_bar baz a ab abab x1 42 007 kiss \u212aiss ki\u017fs straße STRASSE"
OTHERS = "привет Привет МИР мир ёж 数据库 连接 café ΣΟΦΟΣ σοφος 𝒳 😀 -> ( ) [ ] { . , * \\ $ ^"
WORDS = [*LATIN.split(), *OTHERS.split(), "\t", "  ", "\x0c", "\u2028", "\u00a0"]
SETS = r". \w \W \d \D \s \S [a-f] [^a-z] [fF] [а-я] [^\W\d] [\s,.] \p{Lu} \p{Cyrillic} \P{L} [k-s]"
ANCHORS = ["^", "$", r"\b", r"\B", r"\A", r"\Z"]


def make_text(rng):
    words = [word for word in WORDS if word.isascii()] if rng.random() < 0.5 else WORDS
    lines = [
        "".join(rng.choice(words) + rng.choice(["", " ", " "]) for _ in range(rng.choice([0, 1, 2, 4, 8])))
        for _ in range(rng.choice([0, 1, 5, 40]))
    ]
    return "\n".join(lines) + rng.choice(["", "\n"])


def make_pattern(rng, depth=0):
    def item():
        roll = rng.random()
        if roll < 0.45:
            word = rng.choice(WORDS)
            return regex.escape(word[rng.randrange(2) :] or word)
        if roll < 0.65:
            return rng.choice(SETS.split()) + rng.choice(["", "", "+", "*", "?", "{2}", "{1,3}", "+?", "*+"])
        if roll < 0.75:
            return rng.choice(ANCHORS)
        if roll < 0.8 or depth > 1:
            return rng.choice([" ", " ?", r"\n", r"(\w)(?:\1)"][: 4 if depth == 0 else 3])
        opening = rng.choice(["(?:", "(?:", "(?:", "(?i:", "(?=", "(?!", "(?<=", "(?<!", "(?>", "(?s:"])
        repeat = rng.choice(["", "", "?", "{2}", "{0,2}"]) if opening == "(?:" else ""
        return f"{opening}{make_pattern(rng, depth + 1)}){repeat}"

    return "|".join(
        "".join(item() for _ in range(rng.randint(1, 3))) for _ in range(rng.choice([1, 1, 1, 2, 3]))
    )


def plain_scan(tree, source, ignore_case, whole_word, multiline):
    source = rf"(?<!\w)(?:{source})(?!\w)" if whole_word else source
    pattern = regex.compile(source, regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0))
    found = []
    for path in sorted(tree, key=order_key):
        text = tree[path]
        lines = text.removesuffix("\n").split("\n") if text else []
        if multiline:
            numbers = set()
            for match in pattern.finditer(text):
                first = text.count("\n", 0, match.start())
                numbers.update(range(first, text.count("\n", 0, max(match.start(), match.end() - 1)) + 1))
            found += [(path, number + 1) for number in sorted(numbers) if number < len(lines)]
        else:
            found += [(path, number) for number, line in enumerate(lines, 1) if pattern.search(line)]
    return found


@pytest.mark.parametrize("seed", range(SEEDS))
def test_index_answers_as_a_plain_scan(seed, root, local, monkeypatch):
    # Tiny thresholds put block edges and every fast path within reach of small files.
    monkeypatch.setattr(files, "BLOCK_BYTES", 64)
    monkeypatch.setattr(matcher, "_WINDOW_BYTES", 24)
    monkeypatch.setattr(piece, "_SLICE_BYTES", 2048)
    monkeypatch.setattr(sieve, "_FEW_LINES", 1)
    monkeypatch.setattr(scout, "_BYTES_PER_MATCH", 16)
    rng = random.Random(seed)
    tree = {f"{rng.choice(['', 'src/', 'tests/', 'vendor/'])}f{n}.txt": make_text(rng) for n in range(30)}
    write(root, tree)
    tools = local(root)
    tools.data("index_status")
    tools.project.save()
    matched = 0
    for round_ in range(250):
        if round_ % 50 == 49:
            edited = {path: make_text(rng) for path in rng.sample(sorted(tree), 3)}
            write(root, edited)
            tree |= edited
        monkeypatch.setattr(scanning, "FEW_LINES", 0 if round_ % 5 < 2 else 200)
        monkeypatch.setattr(sifting, "SIFTED_BYTES", 48 if round_ % 5 < 2 else 2**16)
        monkeypatch.setattr(sifting, "PIECE_BYTES", 8192 if round_ % 5 < 2 else 2**21)
        monkeypatch.setattr(scout, "SCOUTED_BYTES", 0 if round_ % 5 == 0 else math.inf)
        literal = rng.random() < 0.15
        text = "".join(rng.choices([*WORDS, " "], k=rng.randint(1, 2))) if literal else make_pattern(rng)
        if not literal and rng.random() < 0.1:
            text = rf"\b{rng.choice(LATIN.split())}\b"
        options = {name: rng.random() < 0.2 for name in ("ignore_case", "whole_word", "multiline")}
        expected = plain_scan(tree, regex.escape(text) if literal else text, **options)
        tool = "search_project_files" if literal else "search_in_files"
        options["query"] = text
        matches = tools.pages(tool, "matches", **options, max_results=rng.choice([37, 1000]))
        assert [(match["file"], match["line"]) for match in matches] == expected, options
        paths = list(dict.fromkeys(path for path, _ in expected))
        assert tools.pages(tool, "files", **options, output="files", max_results=11) == paths, options
        totals = tools.data(tool, **options, output="count")
        assert (totals["total_lines"], totals["total_files"]) == (len(expected), len(paths)), options
        matched += bool(expected)
    assert matched > 80
