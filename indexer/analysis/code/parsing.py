"""One parse and one query pass over a file."""

import time
from collections import defaultdict
from functools import cache
from importlib import import_module, resources

import tree_sitter

from indexer.analysis.code.languages import Language

Match = dict[str, list[tree_sitter.Node]]

# tree-sitter reports progress only on text that it reads through a callback. It also calls back for
# the text of every node that a query compares, so it reads little at once.
_READ_BYTES = 4096
_UNWATCHED_BYTES = 16 * 1024  # callbacks add a sixth to a parse, and so little text cannot take long

# Each open ancestor costs the query a step at every node below it. Nothing deeper is reported.
_MAX_DEPTH = 500

# Ordinary code takes about 0.3 s a megabyte, so only a grammar's worst cases reach these.
_BASE_SECONDS = 2.0
_SECONDS_PER_BYTE = 10.0 / 1_000_000
MAX_SECONDS = 20.0


@cache
def load_grammar(language: Language) -> tree_sitter.Language:
    module, function = language.grammar.split(":")
    return tree_sitter.Language(getattr(import_module(module), function)())


@cache
def _load_query(language: Language) -> tree_sitter.Query:
    folder = resources.files(__package__) / "queries"
    sources = [(folder / f"{name}.scm").read_text("utf-8") for name in language.queries.split()]
    return tree_sitter.Query(load_grammar(language), "\n".join(sources))


def is_valid(language: Language, text: bytes) -> bool:
    return not tree_sitter.Parser(load_grammar(language)).parse(text).root_node.has_error


def parse(language: Language, text: bytes) -> tuple[tree_sitter.Node, list[list[Match]]]:
    """The tree's root, and the matches of each pattern that has any, in the order of the query files."""
    cursor = tree_sitter.QueryCursor(_load_query(language))
    cursor.set_max_start_depth(_MAX_DEPTH)
    seconds = min(_BASE_SECONDS + len(text) * _SECONDS_PER_BYTE, MAX_SECONDS)
    wall_end, end = time.monotonic() + seconds, time.thread_time() + seconds

    def is_late(*_progress: object) -> bool:
        # Processor time counts. The wall clock is much the cheaper one to read, and never runs behind it.
        return time.monotonic() >= wall_end and time.thread_time() >= end

    def read(offset: int, _point: tree_sitter.Point) -> bytes:
        return text[offset : offset + _READ_BYTES]

    groups: defaultdict[int, list[Match]] = defaultdict(list)
    try:
        parser = tree_sitter.Parser(load_grammar(language))
        is_short = len(text) <= _UNWATCHED_BYTES
        tree = parser.parse(text) if is_short else parser.parse(read, progress_callback=is_late)
        for pattern, match in cursor.matches(tree.root_node, progress_callback=is_late):
            groups[pattern].append(match)
    finally:
        # A parse that was stopped raises ValueError, and a query returns what it has, without a sign.
        if is_late():
            raise TimeoutError(f"Parsing took more than {seconds:.0f} s.")
    return tree.root_node, [groups[pattern] for pattern in sorted(groups)]
