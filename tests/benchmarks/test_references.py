"""The rules by which the references benchmark judges a call. No oracle is run."""

import pytest

from benchmarks.references.judging import Miss, Truth, Verdict, judge

# File and Socket override Stream.close; Pipe inherits it; Door is no stream.
TYPES = [
    ("file", "a"),
    *(("method", name, name, "close", "0") for name in ("Stream", "File", "Socket", "Door")),
    *(("supertype", name, "Stream") for name in ("File", "Socket", "Pipe")),
]


def call(line, owners, receivers, signature="0"):
    return "call", "a", str(line), "close", signature, owners, receivers


@pytest.mark.parametrize(
    ("symbol", "row", "verdict"),
    [
        ("File.close", call(1, "File", "File"), Verdict.DIRECT),
        ("File.close", call(1, "Door|File", "Door|File"), Verdict.DIRECT),
        ("Stream.close", call(1, "Stream", "Pipe"), Verdict.DIRECT),
        ("Stream.close", call(1, "File", "File"), Verdict.INDIRECT),
        ("File.close", call(1, "Stream", "Stream"), Verdict.INDIRECT),
        ("File.close", call(1, "Stream", "Stream", signature="1"), Verdict.OTHER),
        ("File.close", call(1, "Stream", "Pipe"), Verdict.OTHER),
        ("File.close", call(1, "Stream", ""), Verdict.OTHER),
        ("File.close", call(1, "Socket", "Socket"), Verdict.OTHER),
        ("File.close", call(1, "-", ""), Verdict.OTHER),
        ("File.close", call(1, "", ""), Verdict.UNBOUND),
    ],
)
def test_call_is_true_only_where_it_is_bound_or_can_dispatch_within_the_family(symbol, row, verdict):
    assert Truth([*TYPES, row]).verdicts(symbol) == {("a", 1): verdict}


def test_answer_is_faulted_for_wrong_unresolved_and_missing_lines():
    direct = [call(line, "File", "File") for line in (1, 2, 3)]
    truth = Truth(
        [*TYPES, *direct, call(1, "Door", "Door"), call(4, "Door", "Door"), call(5, "Door", "Door")]
    )
    answer = {
        ("a", 1): True,
        ("a", 2): False,
        ("a", 4): True,
        ("a", 5): False,
        ("a", 6): True,
        ("b", 1): True,
    }
    counts, misses = judge(truth, "File.close", answer)
    assert (counts["direct"], counts["direct listed"], counts["direct resolved"]) == (3, 2, 1)
    assert misses == [
        Miss("possible", ("a", 2)),
        Miss("missing", ("a", 3)),
        Miss("wrong", ("a", 4)),
        Miss("wrong", ("a", 6)),
        Miss("unjudged", ("b", 1)),
    ]
