"""Where a ranked answer may end, and whether its best result clearly wins."""

from indexer.search.ranking.code.ranking import ScoredChunk

# Shares of the best score.
LEAST_SCORE = 0.55  # below it a result is seldom the one that was meant
NEIGHBOUR_SCORE = 0.75  # for a chunk of the best file, before it loses for being a repeat
RIVAL_SCORE = 0.9  # with no other result above it, the best one clearly wins

FEWEST_RESULTS = 3  # a line each is cheap, and a second call is not
MOST_NEIGHBOURS = 4
MOST_BESIDE_WINNER = 6


def leading(ranked: list[ScoredChunk], limit: int) -> list[ScoredChunk]:
    """Those before relevance falls away. The right file may win by the wrong definition, so it gets more."""
    if not ranked:
        return []
    best, *rest = ranked
    if len(rivals(ranked)) == 1:
        limit = min(limit, 1 + MOST_BESIDE_WINNER)
    near = [
        each for each in rest if each.chunk.file == best.chunk.file and each.own >= NEIGHBOUR_SCORE * best.own
    ]
    good = (
        each
        for place, each in enumerate(ranked)
        if place < FEWEST_RESULTS or each.score >= LEAST_SCORE * best.score
    )
    kept = {best, *near[: min(MOST_NEIGHBOURS, limit // 2)]}
    for each in good:
        if len(kept) < limit:
            kept.add(each)
    return [each for each in ranked if each in kept]


def rivals(ranked: list[ScoredChunk]) -> list[ScoredChunk]:
    """The best, and those that are nearly as good. A type is no rival to its own member."""
    owner = ranked[0].chunk.label.rpartition(".")[0] if ranked else ""
    close = (each for each in ranked if each.own >= RIVAL_SCORE * ranked[0].own)
    return [each for each in close if not owner or each.chunk.label != owner]
