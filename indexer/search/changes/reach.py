"""The tests that reach some definitions: backwards along the references, the likeliest way first.

A way's weight falls with each step, and more so where the step is uncertain. A test's score is the sum of the
ways that end in it.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from indexer.analysis.model import Definition
from indexer.search.changes.definitions import Edits
from indexer.search.changes.runnable import is_test, subject_of
from indexer.search.changes.targets import target_for
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.uses import ELSEWHERE, NAMED_ALIKE, NEAR, RESOLVED, Reference, Uses
from indexer.search.symbols.outlines import FileOutline, outline_of
from indexer.store.snapshot import File

# Work is counted in the uses that are judged, so that an answer does not depend on the machine.
_MOST_WORK = 12_000
_MOST_DIRECT_WORK = 50_000  # the changed definitions themselves may take more
_FILE_WORK = 3
_MOST_FILES = 150  # that use the name of a definition on the way: a common name costs most, and tells least

_STEPS = {RESOLVED: 0.7, NAMED_ALIKE: 0.4, NEAR: 0.3, ELSEWHERE: 0.15}
_ADDED = 0.9  # such a definition is mostly reached through changed ones
_BESIDE = 0.3  # each definition of a file in which other code has changed
_FIXTURE = 0.5  # the least step from a `conftest.py`, whose fixtures pytest passes by their names
_TO_OWNER = 0.25  # a framework or the language may call a method for whoever uses its class
_TO_ENCLOSING = 0.7  # a nested function runs for those who call the one around it
_LEAST_WEIGHT = 0.04
_CHANGED = 1000.0
_NAMESAKE = 3.0  # a factor, for `test_cart.py` beside a changed `cart.py`

_FUNCTIONS = ("function", "method")


class Reach:
    def __init__(self, resolver: Subtypes, changed: Iterable[File]) -> None:
        self._resolver, self._order = resolver, count()
        self._waiting: list[tuple[float, int, File, Definition]] = []
        self._followed: set[tuple[File, int]] = set()
        self._scores: dict[File, float] = defaultdict(float)
        self._subjects, self._work = set[str](), 0
        self.is_cut = False  # whether a bound left a way unfollowed
        for file in changed:
            if is_test(file):
                self._scores[file] = _CHANGED
            else:
                self._subjects.add(subject_of(file.path))

    def scores(self) -> dict[File, float]:
        """Of the tests that are reached so far."""
        return {
            file: score * (_NAMESAKE if subject_of(file.path) in self._subjects else 1)
            for file, score in self._scores.items()
        }

    def add_edits(self, file: File, own: Edits) -> None:
        for edit in own.edits:
            if edit.runs_anew:
                self.add(file, edit.definitions[0], _ADDED if edit.kind == "added" else 1.0)
        for each in outline_of(self._resolver.sources.snapshot, file).definitions() if own.is_outside else ():
            self.add(file, each, _BESIDE)

    def add(self, file: File, definition: Definition | None, weight: float = 1.0) -> None:
        """A place that runs changed code. Without a definition, it is at the top of its file."""
        # Rust keeps unit tests in the file that they test.
        is_inline = definition and file.path.endswith(".rs") and "tests" in definition.name.split(".")[:-1]
        if is_inline or is_test(file):
            self._scores[file] += weight
        elif definition and definition.kind != "key" and weight >= _LEAST_WEIGHT:
            heapq.heappush(self._waiting, (-weight, next(self._order), file, definition))

    def follow(self) -> None:
        while self._waiting:
            weight, _, file, definition = heapq.heappop(self._waiting)
            if self._work > (_MOST_WORK if -weight < 1 else _MOST_DIRECT_WORK):
                self.is_cut = True
                return
            if (file, definition.name_offset) not in self._followed:
                self._followed.add((file, definition.name_offset))
                self._step(outline_of(self._resolver.sources.snapshot, file), definition, -weight)

    def _step(self, outline: FileOutline, definition: Definition, weight: float) -> None:
        best: dict[tuple[File, Definition | None], float] = {}
        for each, step in self._uses(outline, definition, weight):
            own = None
            if not is_test(each.file):
                own = outline_of(self._resolver.sources.snapshot, each.file).around(each.offset, each.line)
            best[each.file, own] = max(best.get((each.file, own), 0.0), step)
        for (file, own), step in best.items():
            self.add(file, own, weight * step)
        qualifier = definition.name.rpartition(".")[0]
        for owner in outline.named(qualifier.rpartition(".")[2]) if qualifier else ():
            if owner.name == qualifier:
                self.add(
                    outline.file, owner, weight * (_TO_ENCLOSING if owner.kind in _FUNCTIONS else _TO_OWNER)
                )

    def _uses(
        self, outline: FileOutline, definition: Definition, weight: float
    ) -> Iterator[tuple[Reference, float]]:
        uses = Uses(self._resolver, target_for(self._resolver, outline, [definition]))
        files = list(uses.files(None))
        self._work += _FILE_WORK
        if weight < _ADDED and len(files) > _MOST_FILES:
            self.is_cut = True
            return
        self._work += sum(_FILE_WORK + len(uses.in_file(file)) for file in files)
        below = outline.file.path.rpartition("/")[0] if outline.file.path.endswith("conftest.py") else None
        for each in [*uses.resolved(files, None), *uses.possible(files, None)]:
            step = _STEPS.get(each.rank, 0.0) * (each.kind == "call" or each.rank < ELSEWHERE)
            if below is not None and each.file.path.startswith(below):
                step = max(step, _FIXTURE)
            if each.kind != "import" and weight * step >= _LEAST_WEIGHT:
                yield each, step
