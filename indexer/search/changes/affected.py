"""The lines that use what has changed, by the resolved references."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from indexer.analysis.code.facts import table
from indexer.analysis.model import Definition
from indexer.search.changes.definitions import Edit, Edits
from indexer.search.changes.files import Difference
from indexer.search.changes.outlines import old_texts
from indexer.search.changes.removed import Removals
from indexer.search.changes.runnable import is_test
from indexer.search.changes.targets import target_for
from indexer.search.references import relations
from indexer.search.references.languages import RULES
from indexer.search.references.sources import Source
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.uses import Reference, Uses
from indexer.search.symbols.outlines import outline_of
from indexer.sources.worktree.tree import Selection
from indexer.store.snapshot import File

Reason = Literal["removed", "signature", "body"]

_BATCH_FILES = 200  # that are restored together


class Affected(NamedTuple):
    file: File
    line: int
    symbol: str
    within: Definition | None
    reason: Reason


def orphans(
    resolver: Subtypes, changes: Mapping[Difference, Edits], selection: Selection
) -> Iterator[Affected]:
    """The uses that had a definition at the base, and have lost it."""
    by_root = defaultdict(list)
    for each, own in changes.items():
        is_loser = own.unbound or any(map(_is_lost, own.edits)) or _resigned(resolver, each, own)
        if each.is_renamed or not each.new or is_loser:
            by_root[each.prefix].append(each)
    for losers in by_root.values():
        for first in range(0, len(losers), _BATCH_FILES):
            batch = {each: changes[each] for each in losers[first : first + _BATCH_FILES]}
            yield from _orphans_in(resolver, batch, selection)


def _orphans_in(
    resolver: Subtypes, batch: dict[Difference, Edits], selection: Selection
) -> Iterator[Affected]:
    """What is found is kept with the snapshot, for a call that goes on after another ran out of time."""
    done: dict[Difference, list[Affected]] = resolver.sources.kept((orphans, *batch), dict)
    removals = None
    for each, own in batch.items():
        if each not in done:
            olds = (one.old for one in batch if one.old)
            removals = removals or Removals(resolver, each.prefix, dict(old_texts(olds, selection)))
            if not (each.old and removals.has(each.old)):
                continue
            done[each] = list(_orphans_of(resolver, removals, each, own))
        yield from done[each]


def _is_lost(edit: Edit) -> bool:
    return edit.kind == "removed" and edit.is_code


def _resigned(resolver: Subtypes, changed: Difference, own: Edits) -> set[str]:
    """Where there are overloads, a call with the old arguments does not resolve to the new signature."""
    names = {edit.name for edit in own.edits if edit.kind == "signature"}
    source = resolver.sources.of(changed.new) if names else None
    return names if source and RULES[source.language].has_overloads else set()


def _orphans_of(
    resolver: Subtypes, removals: Removals, changed: Difference, own: Edits
) -> Iterator[Affected]:
    assert changed.old
    source, resigned = resolver.sources.of(changed.new), _resigned(resolver, changed, own)
    lost = {edit.name for edit in own.edits if _is_lost(edit)}
    olds = defaultdict(list)
    for each in removals.outline(changed.old).definitions():
        # Whoever names a file's old path names an outermost one. Without facts, no name depends on a path.
        if (
            each.name in lost
            or each.name in resigned
            or (changed.is_renamed and source and "." not in each.name)
        ):
            olds[each.name].append(each)
    for name, definitions in olds.items():
        is_replaced = name in lost and _imports(source, name.rpartition(".")[2])
        for reference, is_found in removals.uses(changed.old, definitions):
            if not (is_found or is_replaced):
                yield _affected(resolver, reference, name, "signature" if name in resigned else "removed")
            elif name in lost and reference.kind != "import":
                yield _affected(resolver, reference, name, "body")
    for name in own.unbound:
        yield from (_affected(resolver, each, name, "removed") for each in removals.unbound(name))


def _imports(source: Source | None, name: str) -> bool:
    """A library's definition may have taken the place of the file's own."""
    return source is not None and any(each.kind == table.IMPORT for each in source.declared(name))


def callers(resolver: Subtypes, changes: Mapping[Difference, Edits]) -> Iterator[Affected]:
    """Those outside tests. An override counts as one where a method's signature has changed."""
    edited = {each.new: {edit.name for edit in own.edits} for each, own in changes.items() if each.new}
    for difference, own in changes.items():
        if (file := difference.new) is None or is_test(file):
            continue
        for edit in filter(_may_affect, own.edits):
            for each in _users(resolver, file, edit):
                within = each.within and each.within.name
                is_itself = each.file == file and f"{within}.".startswith(f"{edit.name}.")
                is_new = each.file in edited and (not within or within in edited[each.file])
                if not (is_itself or (edit.kind == "added" and is_new)):
                    yield each


def _may_affect(edit: Edit) -> bool:
    """Code that came with a new definition is listed itself. Older code reaches one only by dispatch."""
    return edit.runs_anew and (edit.kind != "added" or edit.definitions[0].kind == "method")


def _users(resolver: Subtypes, file: File, edit: Edit) -> Iterator[Affected]:
    target = target_for(resolver, outline_of(resolver.sources.snapshot, file), edit.definitions)
    uses = Uses(resolver, target)
    reason: Reason = "signature" if edit.kind == "signature" else "body"
    found = list(uses.resolved((each for each in uses.files(None) if not is_test(each)), None))
    if edit.kind == "signature" and target.is_method and not target.constructed:
        found += (each for each in relations.overrides(resolver, target) if not is_test(each.file))
    return (_affected(resolver, each, edit.name, reason) for each in found if each.kind != "import")


def _affected(resolver: Subtypes, reference: Reference, symbol: str, reason: Reason) -> Affected:
    file, line, offset = reference.file, reference.line, reference.offset
    return Affected(
        file, line, symbol, outline_of(resolver.sources.snapshot, file).around(offset, line), reason
    )
