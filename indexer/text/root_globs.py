"""Choosing roots by their names. Rights depend on it, so a glob always starts at the name's beginning."""

from collections.abc import Sequence
from functools import lru_cache

from indexer.text.decoding import compose
from indexer.text.globs import Globs


def chosen_names(globs: Sequence[str], names: Sequence[str]) -> list[bool]:
    """No glob chooses no name."""
    return root_globs(tuple(globs)).select(list(map(compose, names))) if globs else [False] * len(names)


@lru_cache(maxsize=256)
def root_globs(globs: tuple[str, ...]) -> Globs:
    """`api/` and `api/**` also mean a root that is named `api`."""
    anchored: list[str] = []
    for glob in map(compose, globs):
        sign, body = "!" * glob.startswith("!"), glob.removeprefix("!").removeprefix("./").strip("/")
        anchored += (f"{sign}/{each}" for each in dict.fromkeys([body.removesuffix("/**"), body]))
    return Globs(anchored)
