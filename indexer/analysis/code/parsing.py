"""One parse and one query pass over a file."""

from collections import defaultdict
from functools import cache
from importlib import import_module, resources

import tree_sitter

from indexer.analysis.code.budget import Budget
from indexer.analysis.code.languages import Language

Match = dict[str, list[tree_sitter.Node]]

# tree-sitter reports progress only on text that it reads through a callback. It also calls back for
# the text of every node that a query compares, so the pieces are small.
_PIECE_BYTES = 4096

# Each open ancestor costs the query a step at every node below it. Nothing deeper is reported.
_MAX_DEPTH = 500


@cache
def load_grammar(language: Language) -> tree_sitter.Language:
    module, function = language.grammar.split(":")
    return tree_sitter.Language(getattr(import_module(module), function)())


@cache
def _load_query(language: Language) -> tree_sitter.Query:
    folder = resources.files(__package__) / "queries"
    sources = [(folder / f"{name}.scm").read_text("utf-8") for name in language.queries.split()]
    return tree_sitter.Query(load_grammar(language), "\n".join(sources))


def matches_by_pattern(language: Language, text: bytes, budget: Budget) -> list[list[Match]]:
    """The matches of each pattern that has any, in the order of the query files."""
    cursor = tree_sitter.QueryCursor(_load_query(language))
    cursor.set_max_start_depth(_MAX_DEPTH)
    tree = _parse(language, text, budget)
    groups: defaultdict[int, list[Match]] = defaultdict(list)
    for pattern, match in cursor.matches(tree.root_node, progress_callback=budget.is_spent):
        groups[pattern].append(match)
    # A query that was stopped returns what it has, without a sign.
    budget.check()
    return [groups[pattern] for pattern in sorted(groups)]


def _parse(language: Language, text: bytes, budget: Budget) -> tree_sitter.Tree:
    def read(offset: int, _point: tree_sitter.Point) -> bytes:
        return text[offset : offset + _PIECE_BYTES]

    try:
        return tree_sitter.Parser(load_grammar(language)).parse(read, progress_callback=budget.is_spent)
    except ValueError:
        budget.check()
        raise
