import random

import pytest

from indexer.deadline import Deadline
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import Search
from indexer.search.exact.sweeping import can_sweep, sweep
from tests.support import write

WORDS = ["kiss", "KISS", "kisses", "\u212aiss", "ёkiss", "—kiss", "мир", "id", "\n", "\n"]
QUERIES = [
    Query(text, ignore_case=folded, whole_word=whole)
    for text, folded, whole in [
        *(("kiss", folded, whole) for folded in (False, True) for whole in (False, True)),
        ("мир|id", False, False),
        (r"\bid\b", False, False),
        ("i", True, False),
        ("absent", False, False),
        (r"k\w+s\s", False, False),
        (r"(?<=ё)ki.s", True, False),
    ]
]


def test_a_sweep_finds_the_lines_that_single_steps_do(root, local):
    rng = random.Random(1)

    def text(parts):
        """Stretches of ASCII, of other text and of no match alternate, so that runs have gaps."""
        pools = [WORDS, [word for word in WORDS if word.isascii()], ["hay" * 9, "\n"]]
        return " ".join(word for _ in range(parts) for word in rng.choices(rng.choice(pools), k=2000))

    write(root, {"large.txt": text(120), "a.txt": "kiss", "empty.txt": "", "tests/b.txt": text(3)})
    tools = local(root)
    tools.new_call().snapshot()
    write(root, {"b.txt": text(2)})
    snapshot = tools.new_call().snapshot()
    for query in QUERIES:
        search = Search(snapshot, Matcher(query, Deadline()))
        swept = [(file, *line) for file, *columns in sweep(search) for line in zip(*columns, strict=True)]
        assert can_sweep(search)
        assert swept == [hit[:3] for hit in search.hits()], query


@pytest.mark.parametrize("query", [Query("kiss\nid", multiline=True), Query("long")])
def test_a_match_across_lines_or_a_huge_line_is_not_swept(root, local, query):
    write(root, {"a.txt": "kiss\nid\n", "b.txt": "long " * 300_000})
    assert not can_sweep(Search(local(root).new_call().snapshot(), Matcher(query, Deadline())))
