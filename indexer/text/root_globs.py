"""Choosing roots by their names. Rights depend on it, so a glob always starts at the name's beginning."""

from collections.abc import Sequence
from functools import lru_cache
from operator import and_, or_

from indexer.text.decoding import compose
from indexer.text.globs import Globs


def chosen_names(globs: Sequence[str], names: Sequence[str]) -> list[bool]:
    """The last glob that matches a name decides. No glob chooses no name."""
    names = list(map(compose, names))
    chosen = [bool(globs) and all(glob.startswith("!") for glob in globs)] * len(names)
    for glob in globs:
        chosen = list(map(and_ if glob.startswith("!") else or_, chosen, root_glob(glob).select(names)))
    return chosen


@lru_cache(maxsize=1024)
def root_glob(glob: str) -> Globs:
    """`api/` and `api/**` also mean a root that is named `api`."""
    sign, body = "!" * glob.startswith("!"), compose(glob).removeprefix("!").removeprefix("./").strip("/")
    return Globs([f"{sign}/{each}" for each in dict.fromkeys([body.removesuffix("/**"), body])])
