"""The tests that reach some definitions: backwards along the references, the likeliest way first.

A way's weight falls with each step, and more so where the step is uncertain. A test's score is the sum of the
ways that end in it.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from indexer.analysis.code.languages import language_of
from indexer.analysis.model import Definition
from indexer.search.changes.definitions import Edits
from indexer.search.changes.targets import target_for
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.uses import ELSEWHERE, NAMED_ALIKE, NEAR, RESOLVED, Reference, Uses
from indexer.search.symbols.outlines import FileOutline, outline_of
from indexer.sources.worktree.tiers import TESTS
from indexer.store.snapshot import File

_MOST_FOLLOWED = 300  # definitions, beside the changed ones
_MOST_READ = 6000  # files that use their names: common names cost most, and tell least

_STEPS = {RESOLVED: 0.7, NAMED_ALIKE: 0.4, NEAR: 0.3, ELSEWHERE: 0.15}
_ADDED = 0.9  # such a definition is mostly reached through changed ones
_BESIDE = 0.3  # each definition of a file in which only other code has changed
_FIXTURE = 0.5  # the least step from a `conftest.py`, whose fixtures pytest passes by their names
_TO_OWNER = 0.25  # a framework or the language may call a method for whoever uses its class
_TO_ENCLOSING = 0.7  # a nested function runs for those who call the one around it
_LEAST_WEIGHT = 0.04
_CHANGED = 1000.0
_NAMESAKE = 3.0  # a factor, for `test_cart.py` beside a changed `cart.py`

_FUNCTIONS = ("function", "method")
_TEST_NAME = re.compile(
    r"^(?:tests?_|Test[A-Z]|tests?\.)|(?:[_.-](?:test|spec|cy)s?|[a-z0-9](?:Tests?|Spec|IT))\."
)
_AFFIXES = re.compile(r"^(?:tests?_|Test)|(?:[_.-](?:test|spec)s?|Tests?|Spec)?\.[^.]*$")
# Their runners choose files by name, so any other file among tests is a helper.
_BY_NAME = frozenset({"python", "go", "java", "kotlin", "csharp", "php", "ruby", "elixir"})
_HELPERS = re.compile(r"(?:^|/)(?:testdata|fixtures?|support|helpers?|utils?|common|__mocks__|setup)[/.]")


def is_test(path: str) -> bool:
    """Given that it lies among the tests."""
    if (language := language_of(path)) is None:
        return False
    if _TEST_NAME.search(path.rpartition("/")[2]):
        return True
    return language.name not in _BY_NAME and not _HELPERS.search(path)


def _stem(path: str) -> str:
    return _AFFIXES.sub("", path.rpartition("/")[2]).strip("_").lower()


class Reach:
    def __init__(self, resolver: Subtypes, changed: Iterable[File]) -> None:
        self._resolver, self._order = resolver, count()
        self._waiting: list[tuple[float, int, File, Definition]] = []
        self._followed: set[tuple[File, int]] = set()
        self._scores: dict[File, float] = defaultdict(float)
        self._stems, self._read = set[str](), 0
        for file in changed:
            if file.tier != TESTS:
                self._stems.add(_stem(file.path))
            elif is_test(file.path):
                self._scores[file] = _CHANGED

    def scores(self) -> dict[File, float]:
        """Of the tests that are reached so far."""
        return {
            file: score * (_NAMESAKE if _stem(file.path) in self._stems else 1)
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
        if is_inline or (file.tier == TESTS and is_test(file.path)):
            self._scores[file] += weight
        elif definition and definition.kind != "key" and weight >= _LEAST_WEIGHT:
            heapq.heappush(self._waiting, (-weight, next(self._order), file, definition))

    def follow(self) -> None:
        """Each definition of full weight, and the others within the bounds."""
        most = sum(weight <= -1 for weight, *_ in self._waiting) + _MOST_FOLLOWED
        while self._waiting:
            weight, _, file, definition = heapq.heappop(self._waiting)
            if -weight < 1 and (len(self._followed) >= most or self._read > _MOST_READ):
                return
            if (file, definition.name_offset) not in self._followed:
                self._followed.add((file, definition.name_offset))
                self._step(outline_of(self._resolver.sources.snapshot, file), definition, -weight)

    def _step(self, outline: FileOutline, definition: Definition, weight: float) -> None:
        best: dict[tuple[File, Definition | None], float] = {}
        for each, step in self._uses(outline, definition, weight):
            own = None
            if not (each.file.tier == TESTS and is_test(each.file.path)):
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
        self._read += len(files)
        below = outline.file.path.rpartition("/")[0] if outline.file.path.endswith("conftest.py") else None
        for each in [*uses.resolved(files, None), *uses.possible(files, None)]:
            step = _STEPS.get(each.rank, 0.0) * (each.kind == "call" or each.rank < ELSEWHERE)
            if below is not None and each.file.path.startswith(below):
                step = max(step, _FIXTURE)
            if each.kind != "import" and weight * step >= _LEAST_WEIGHT:
                yield each, step
