"""Which files a test runner would run, as against the helpers and data that lie among them."""

import re

from indexer.analysis.code.languages import language_of
from indexer.sources.worktree.tiers import TESTS
from indexer.store.snapshot import File, SegmentView

_TEST_NAME = re.compile(r"^(?:tests?[_.]|Test[A-Z])|(?:[_.-](?:test|spec|cy)s?|[a-z0-9](?:Tests?|Spec|IT))\.")
_AFFIXES = re.compile(r"^(?:tests?_|Test)|(?:[_.-](?:test|spec)s?|Tests?|Spec)?\.[^.]*$")
# Their runners choose files by name. In other languages the text tells.
_BY_NAME = frozenset({"python", "go", "ruby", "elixir"})
_CASE = re.compile(
    rb"""(?m)^[ \t]*+(?:(?:describe|it|test|suite|TEST\w*)[\w.]*+[ (]++["'`A-Z]"""
    rb"|#\[(?:\w+::)*test\b|@\w*[Tt]est\b|\[(?:Fact|Theory|Test\w*)\b|func test)"
)


def is_test(file: File) -> bool:
    if file.tier != TESTS:
        return False
    if file.number not in (verdicts := file.view.derived(_verdicts)):
        verdicts[file.number] = _judge(file)
    return verdicts[file.number]


def _verdicts(_view: SegmentView) -> dict[int, bool]:
    return {}


def _judge(file: File) -> bool:
    if (language := language_of(file.path)) is None:
        return False
    if _TEST_NAME.search(file.path.rpartition("/")[2]):
        return True
    return language.name not in _BY_NAME and bool(_CASE.search(file.text()))


def subject_of(path: str) -> str:
    """The same for `cart.py` and `test_cart.py`."""
    return _AFFIXES.sub("", path.rpartition("/")[2]).strip("_").lower()
