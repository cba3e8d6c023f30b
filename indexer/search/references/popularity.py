"""How many files use a definition. Where many have its name, a sample of them stands for all."""

import numpy as np

from indexer.analysis.code.symbols import reference_key
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.target import target_of
from indexer.search.references.uses import Uses
from indexer.search.references.verdicts import Verdict
from indexer.search.symbols.definitions import Defined
from indexer.store.snapshot import File, Snapshot

_FIRST_SAMPLE = 6  # enough if they all agree
_WHOLE_SAMPLE = 24
_POSSIBLE, _POSSIBLE_MEMBER = 0.1, 0.005  # what a file with only possible uses counts for
_OWN_FILE = 0.5  # counts for less: it tells nothing of what the rest of the project needs


def users_of(resolver: Subtypes, defined: Defined, by_name: float) -> float:
    """`by_name` is the estimate from names alone. For a language without facts it is only thinned out."""
    file, name = defined.outline.file, defined.definition.name.rpartition(".")[2]
    has_facts = resolver.sources.of(file) is not None
    uses = Uses(resolver, target_of(resolver, name, [defined], not has_facts))
    possible = 1 if not has_facts else _POSSIBLE_MEMBER if uses.target.members else _POSSIBLE
    total, sample = _sample(resolver.sources.snapshot, name)
    weights: list[float] = []
    for each in sample:
        if total > _WHOLE_SAMPLE and len(weights) == _FIRST_SAMPLE and len(set(weights)) == 1:
            break
        best = min((use.verdict for use in uses.in_file(each)), default=Verdict.OTHER)
        weight = (1, possible, _POSSIBLE_MEMBER if has_facts else 1, 0)[best]
        weights.append(weight * (_OWN_FILE if each == file else 1))
    return (total if has_facts else by_name) * sum(weights) / max(1, len(weights))


def _sample(snapshot: Snapshot, name: str) -> tuple[int, list[File]]:
    """The files with the lowest digests, which are the same however the index is laid out."""
    total, files = 0, []
    for view in snapshot.views:
        if (chunks := view.segment.chunks.get("code")) and len(
            found := chunks.files_defining(reference_key(name))
        ):
            numbers = np.sort(found[view.visible[found]])
            digests = view.files.arrays["digests"][numbers]
            total += len(numbers)
            files += [File(view, n) for n in numbers[digests.argsort(kind="stable")[:_WHOLE_SAMPLE]].tolist()]
    return total, sorted(files, key=lambda file: (file.digest, file.key))[:_WHOLE_SAMPLE]
