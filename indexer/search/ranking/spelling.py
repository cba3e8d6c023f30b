"""What a misspelt word or name may stand for."""

from collections.abc import Iterable
from difflib import SequenceMatcher

_LEAST_LIKENESS = 0.7


def nearest(name: str, names: Iterable[str]) -> list[str]:
    """The names most like one, whatever their case and underscores."""
    matcher = SequenceMatcher(b=_plain(name), autojunk=False)
    scored = []
    for other in set(names):
        matcher.set_seq1(_plain(other))
        if matcher.quick_ratio() >= _LEAST_LIKENESS and (likeness := matcher.ratio()) >= _LEAST_LIKENESS:
            scored.append((-likeness, other))
    return [other for _, other in sorted(scored)]


def _plain(name: str) -> str:
    return name.replace("_", "").casefold()
