"""Remembering conclusions in a way that cycles and the order of questions cannot change."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

from indexer.deadline import Deadline
from indexer.search.references.sources import Sources
from indexer.store.snapshot import Snapshot

F = TypeVar("F", bound=Callable[..., Any])

MOST_STEPS = 60  # from one declaration to another, as through bases, re-exports and return types
_MOST_KEPT = 150_000  # files and conclusions: about 60 MB


def _kept(snapshot: Snapshot) -> list[Sources]:
    return [Sources(snapshot)]


class Remembering:
    """One for each call. What it concludes is shared with all calls on its snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        kept = snapshot.derived(_kept)
        if len(kept[0]) > _MOST_KEPT:
            kept[0] = Sources(snapshot)
        self.sources, self.deadline = kept[0], Deadline.current()
        self.provisional: dict[Hashable, Any] = {}
        self.depth = self.cuts = 0


def remembered(in_a_cycle: object) -> Callable[[F], F]:
    """A conclusion that met a cycle depends on where that was entered, so it lasts for one question only."""

    def decorate(conclude: F) -> F:
        @wraps(conclude)
        def recall(self: Remembering, *arguments: Hashable) -> Any:
            key, conclusions = (conclude, *arguments), self.sources.conclusions
            if (found := conclusions.get(key)) is not None:
                return found
            if key in self.provisional or self.depth == MOST_STEPS:
                self.cuts += 1
                return self.provisional.get(key, in_a_cycle)
            self.deadline.check()
            self.provisional[key], cuts = in_a_cycle, self.cuts
            self.depth += 1
            try:
                self.provisional[key] = found = conclude(self, *arguments)
            except RecursionError:  # a cycle among values, as where a type's bound is itself
                if self.depth > 1:
                    raise
                return in_a_cycle
            finally:
                self.depth -= 1
                if not self.depth:
                    self.provisional.clear()
            if cuts == self.cuts:
                conclusions[key] = found
            return found

        return cast(F, recall)

    return decorate
