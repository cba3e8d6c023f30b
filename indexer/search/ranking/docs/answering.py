"""Ranking the right version and language first, and the others only if those have no answer."""

from indexer.search.ranking.docs.editions.choice import Choice
from indexer.search.ranking.docs.meaning import Meaning
from indexer.search.ranking.docs.ranking import Ranking
from indexer.store.snapshot import Snapshot

LEAST_GAIN = 0.3  # of the question's subject: what an old page must cover beyond the current ones


def best_ranking(snapshot: Snapshot, choice: Choice, count: int, meaning: Meaning | None) -> Ranking:
    first = Ranking(snapshot, choice.text, count, choice, meaning)
    if choice.editions.is_plain or first.named is not None or not choice.set_aside.any():
        return first
    named = choice.by_lost_name()
    if named and (second := Ranking(snapshot, choice.text, count, named, meaning)).found:
        return second
    if first.found and first.coverage + LEAST_GAIN > 1:
        return first
    second = Ranking(snapshot, choice.text, count, choice.second(), meaning)
    if first.found:
        return second if second.found and second.coverage >= first.coverage + LEAST_GAIN else first
    return second if second.found or (second.hits and not first.hits) else first
