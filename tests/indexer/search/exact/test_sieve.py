"""The sieve alone against a plain scan: long lines and long repeats, which cross its words of 64 bits."""

import itertools
import math
import random
import sys

import numpy as np
import pytest
import regex

from indexer.deadline import Deadline
from indexer.search.exact import sifting
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.sieve import bits, piece, scout, sieve
from tests.indexer.search.exact.test_search import SEEDS, make_pattern, make_text, plain_scan
from tests.support import write

LONG = [
    r"a{64}b",
    r"^a{65,130}b",
    r"b.{0,70}b",
    r"^(?:ab?){3,}$",
    r"b\w*b\b",
    r"\W(?:a|ba)+bb",
    r"(?:aя?){200}",
]


def long_lines(rng, letters):
    runs = ("a" * rng.choice([0, 1, 2, 63, 64, 65, 130, 700]) + rng.choice(letters) for _ in range(150))
    return "".join(runs) + "\n"


@pytest.mark.parametrize("way", ["bits", "scout", "no wheel"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_sieve_passes_the_lines_that_match(seed, way, monkeypatch):
    monkeypatch.setattr(scout, "SCOUTED_BYTES", math.inf if way == "bits" else 0)
    monkeypatch.setattr(scout, "_BYTES_PER_MATCH", 1)
    monkeypatch.setattr(scout, "_SECONDS_PER_BYTE", 1)
    monkeypatch.setattr(sieve, "_FEW_LINES", 1)
    if way == "no wheel":
        monkeypatch.setitem(sys.modules, "hyperscan", None)
    rng, sure = random.Random(seed), 0
    for pattern in LONG * 2 + [make_pattern(rng) for _ in range(5 if way == "no wheel" else 60)]:
        made = (make_text(rng) + "\n" for _ in range(8))
        text = long_lines(rng, rng.choice(["bb \n", "bbя𠀀 \n"])) if pattern in LONG else "".join(made)
        lines = text.encode().split(b"\n")[:-1]
        ends = np.cumsum([len(line) + 1 for line in lines])
        asked = [n for n in range(len(lines)) if n // 10 % 3 != 1]
        starts = np.array([ends[n] - len(lines[n]) - 1 for n in asked])
        found, exact = Matcher(Query(pattern), Deadline()).sieve.lines(
            text.encode() + bytes(64), starts, ends[asked], ascii_only=text.isascii()
        )
        expected = [ends[n] - 1 for n in asked if regex.search(pattern, lines[n].decode())]
        assert found.tolist() == expected if exact else {*expected} <= {*found} <= {*ends[asked] - 1}, pattern
        sure += exact and bool(expected)
    assert sure > 5


ACROSS = [
    r",\n\s*\)",
    r"\n\n",
    r"\s [^a]*",  # Hyperscan loses some of these if it is asked for their starts
    r"a\n+",
    r"(?s)\(.*?\)",
    r"^a\s+b\b",
    r"b\n\b",
    r"\)\n$",
    r"a\s?",
    r"я\n.",
    r"\b",
]


@pytest.mark.parametrize("has_wheel", [True, False])
def test_matches_across_lines_that_the_scout_finds(root, local, monkeypatch, has_wheel):
    if not has_wheel:
        monkeypatch.setitem(sys.modules, "hyperscan", None)
    monkeypatch.setattr(sifting, "SIFTED_BYTES", 0)
    monkeypatch.setattr(sifting, "PIECE_BYTES", 2048)
    monkeypatch.setattr(scout, "SCOUTED_BYTES", 0)
    monkeypatch.setattr(scout, "_BYTES_PER_MATCH", 1)
    monkeypatch.setattr(scout, "_SECONDS_PER_BYTE", 1)
    rng, pieces = random.Random(SEEDS), ["a", "b", "a\n", ",\n", " ", "(", ")", "\n", "x" * 9]
    tree = {
        f"f{n}.txt": "".join(
            rng.choices(pieces + ["я", "\u00a0"] * (n % 3 == 0), k=rng.choice([0, 1, 3, 9, 60]))
        )
        for n in range(150)
    }
    write(root, tree)
    tools = local(root)
    for pattern, whole_word in itertools.product(ACROSS, (False, True) if has_wheel else (False,)):
        options = {"ignore_case": False, "whole_word": whole_word, "multiline": True}
        matches = tools.pages("search_in_files", "matches", query=pattern, **options, max_results=1000)
        expected = plain_scan(tree, pattern, **options)
        assert [(each["file"], each["line"]) for each in matches] == expected, pattern
        totals = tools.data("search_in_files", query=pattern, **options, output="count")
        assert totals["total_lines"] == len(expected), pattern


@pytest.mark.parametrize("pattern", [r"(?i)\n+b", r"(?i)\s+\nb"])
def test_pattern_that_crashes_hyperscan_in_block_mode(pattern, monkeypatch):
    pytest.importorskip("hyperscan")
    monkeypatch.setattr(scout, "SCOUTED_BYTES", 0)
    monkeypatch.setattr(scout, "_SECONDS_PER_BYTE", 1)
    text = b"a\n\nB" + b"x" * 4091 + b"\n"
    across = Matcher(Query(pattern, multiline=True), Deadline()).sieve.across
    sighted = across(text + bytes(64), np.array([0]), np.array([len(text)]), ascii_only=True)
    assert sighted.ends.tolist() == [4]


@pytest.mark.parametrize("tables", [True, False])
@pytest.mark.parametrize("pattern", [r"\d{3}", r"^\s*$", r"[а-я]k", r"(?i)k\d", r"^\W\d", r"\B\d"])
def test_lines_that_need_coding_among_those_that_do_not(pattern, tables, monkeypatch):
    monkeypatch.setattr(piece, "_MOST_TESTS", 0 if tables else math.inf)
    rng = random.Random(0)
    words = ["1", "23", " ", "k", "x" * 90, *"é数٤५𝟘я\u212a\u00a0—"]
    lines = ["".join(rng.choices(words, [9] * 5 + [1] * 9, k=rng.randrange(5))) for _ in range(1500)]
    ends = np.cumsum([len(line.encode()) + 1 for line in lines])
    asked = np.array([n for n in range(1, len(lines)) if n // 7 % 2])
    found, exact = Matcher(Query(pattern), Deadline()).sieve.lines(
        "\n".join([*lines, "\0" * 64]).encode(), ends[asked - 1], ends[asked], ascii_only=False
    )
    assert exact
    assert found.tolist() == [ends[n] - 1 for n in asked if regex.search(pattern, lines[n])] != []


def test_a_carry_runs_through_full_words():
    rng = random.Random(0)
    for _ in range(200):
        members, places = (
            sum(rng.choice(words) << 64 * n for n in range(6))
            for words in ([2**64 - 1, 2**64 - 1, rng.getrandbits(64)], [0, 0, 1 << rng.randrange(64)])
        )
        arrays = (np.frombuffer(number.to_bytes(48, "little"), "<u8") for number in (places, members))
        expected = (((places & members) + members) ^ members | places) % 2 ** (64 * 6)
        assert int.from_bytes(bits.onward(*arrays).tobytes(), "little") == expected
