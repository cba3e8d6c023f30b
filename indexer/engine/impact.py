"""From changed files to their definitions, users and tests, each stage within its share of the time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby

from indexer.api import KartotekaError
from indexer.engine.changed_files import path_of
from indexer.engine.changes_page import Key, file_key
from indexer.engine.inquiry import Inquiry
from indexer.search.changes.affected import Affected, callers, orphans
from indexer.search.changes.definitions import Edits, edits_in, known_edits, may_define
from indexer.search.changes.files import Difference
from indexer.search.changes.reach import Reach
from indexer.search.references.subtypes import Subtypes
from indexer.store.snapshot import File, Snapshot

_BATCH_FILES = 100
_BATCH_BYTES = 8 * 2**20
_KEPT_IMPACTS = 4
# Of the time that is left when the stage begins.
_EDITS_SHARE, _CALLERS_SHARE, _TESTS_SHARE = 0.6, 0.6, 0.8
_CUT = "Time ran out, so some of these are missing: {}. Asking again goes on from there."


def _kept_impacts(_snapshot: Snapshot) -> "dict[tuple[Difference, ...], Impact]":
    return {}


@dataclass
class Impact:
    edits: dict[Difference, Edits] = field(default_factory=dict)
    affected: list[Affected] = field(default_factory=list)
    tests: list[tuple[File, float]] = field(default_factory=list)
    reaches_further: bool = False  # than the search for tests goes
    missing: list[str] = field(default_factory=list)  # what time ran out for

    @staticmethod
    def of(inquiry: Inquiry, snapshot: Snapshot, differences: list[Difference], after: Key) -> "Impact":
        """`after` is the key of the last file that earlier pages have shown."""
        kept = snapshot.derived(_kept_impacts)
        if (impact := kept.get(tuple(differences))) is None:
            impact = Impact()
            impact._find_edits(inquiry, snapshot, differences, after)
            impact._find_users(inquiry, snapshot, differences)
            if impact.missing:
                inquiry.incomplete = _CUT.format(", ".join(impact.missing))
            elif not any(each.fault == "lacking" for each in impact.edits.values()):
                if len(kept) >= _KEPT_IMPACTS:
                    kept.clear()
                kept[tuple(differences)] = impact
        return impact

    @contextmanager
    def _stage(self, inquiry: Inquiry, share: float, finds: str) -> Iterator[None]:
        try:
            with inquiry.deadline.sooner(inquiry.deadline.remaining() * share).applied():
                yield
        except KartotekaError as error:
            if error.code != "timeout" or inquiry.deadline.cancelled:
                raise
            self.missing.append(finds)

    def _find_edits(
        self, inquiry: Inquiry, snapshot: Snapshot, differences: list[Difference], after: Key
    ) -> None:
        selection, wanted = inquiry.engine.options.selection, list(filter(may_define, differences))
        found = {each: own for each in wanted if (own := known_edits(each, selection))}
        # Those of this page come first.
        waiting = sorted((e for e in wanted if e not in found), key=lambda e: file_key(path_of(e)) <= after)
        with self._stage(inquiry, _EDITS_SHARE, "symbols"):
            for batch in _batches(waiting):
                found.update(zip(batch, edits_in(snapshot, batch, selection), strict=True))
        self.edits = {each: found[each] for each in wanted if each in found}

    def _find_users(self, inquiry: Inquiry, snapshot: Snapshot, differences: list[Difference]) -> None:
        orphaned: list[Affected] = []
        with self._stage(inquiry, _CALLERS_SHARE, "callers"):
            resolver = Subtypes(snapshot)
            orphaned.extend(orphans(resolver, self.edits, inquiry.engine.options.selection))
            self.affected.extend(callers(resolver, self.edits))
        self.affected += orphaned
        with self._stage(inquiry, _TESTS_SHARE, "tests"):
            reach = Reach(Subtypes(snapshot), (each.new for each in differences if each.new))
            for each in orphaned:
                reach.add(each.file, each.within)
            for changed, own in self.edits.items():
                if changed.new:
                    reach.add_edits(changed.new, own)
            reach.follow()
        self.tests, self.reaches_further = list(reach.scores().items()), reach.is_cut


def _batches(differences: list[Difference]) -> Iterator[list[Difference]]:
    for _, same_root in groupby(differences, key=lambda each: each.prefix):
        batch, size = [], 0
        for each in same_root:
            batch.append(each)
            if (size := size + (each.new.size if each.new else 0)) > _BATCH_BYTES or len(
                batch
            ) == _BATCH_FILES:
                yield batch
                batch, size = [], 0
        yield from [batch] if batch else ()
