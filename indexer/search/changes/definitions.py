"""Which definitions differ between two versions of a file.

A name is compared by its own lines, so one that only moved is unchanged, and so is the class of a method.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from indexer.analysis.code.facts.terms import own_name
from indexer.analysis.code.languages import HEAD_BYTES, language_of, settings_format_of
from indexer.analysis.model import Definition
from indexer.deadline import Deadline
from indexer.search.changes.files import Difference
from indexer.search.changes.keeping import Kept
from indexer.search.changes.new_keys import new_keys
from indexer.search.changes.outlines import old_texts, old_view
from indexer.search.changes.versions import VALUES, Version
from indexer.search.symbols.outlines import FileOutline
from indexer.sources.worktree.tree import Selection
from indexer.store.snapshot import Snapshot

Kind = Literal["added", "removed", "signature", "body", "comments"]


class Edit(NamedTuple):
    name: str
    kind: Kind
    definitions: list[Definition]  # of that name: today's, or the base's if it is removed

    @property
    def is_code(self) -> bool:
        return self.definitions[0].kind != "key"

    @property
    def runs_anew(self) -> bool:
        """Whether it is there today, and may behave otherwise than at the base."""
        return self.is_code and self.kind not in ("removed", "comments")


class Edits(NamedTuple):
    """Those of one file, in its order, and then the removed ones."""

    edits: Sequence[Edit] = ()
    fault: Literal["flawed", "lacking"] | None = None  # it has a new syntax error; git lacks the old text
    is_outside: bool = False  # code between its definitions has changed, and no edit accounts for that
    unbound: Sequence[str] = ()  # the names that it no longer imports or exports


_kept = Kept[Edits](200_000, lambda each: 1 + len(each.edits))


def may_define(difference: Difference) -> bool:
    """The keys of settings count only in a file that was there and still is."""
    old, new = difference.old, difference.new
    if new is None:
        # Only its text tells whether it was a script.
        return bool(old and (language_of(old.path) or "." not in old.path.rpartition("/")[2]))
    language = language_of(new.path, new.view.files.head_of(new.number, HEAD_BYTES))
    return bool(new.view.visible[new.number] and (language or (old and settings_format_of(new.path))))


def _key(difference: Difference, selection: Selection) -> Hashable:
    old, new = difference.old, difference.new
    return old and (old.path, old.blob.id), new and (new.path, new.digest), selection


def known_edits(difference: Difference, selection: Selection) -> Edits | None:
    return _kept.get(_key(difference, selection))


def edits_in(snapshot: Snapshot, batch: Sequence[Difference], selection: Selection) -> Iterator[Edits]:
    """The files are of one root."""
    texts = dict(old_texts((each.old for each in batch if each.old), selection))
    # One that is only renamed, or has a new mode, needs no parsing.
    plain = {e: Edits() for e in batch if e.old and e.new and texts.get(e.old) == e.new.text()}
    files = [each.new for each in batch if each not in plain and each.new and each.new.size]
    news = dict(zip(files, snapshot.structures("code", files), strict=True))
    for each in batch:
        if each.new in news and settings_format_of(each.new.path):
            old = texts.get(each.old) if each.old else None
            if old and (keys := new_keys(old, FileOutline(snapshot, each.new, news[each.new]))):
                plain[each] = Edits(_outermost_keys([Edit(key.name, "added", [key]) for key in keys]))
    wanted = {e.old: text for e in batch if e not in plain and e.old and (text := texts.get(e.old))}
    olds = old_view(snapshot, batch[0].prefix, wanted)
    for each in batch:
        Deadline.current().check()
        if each in plain:
            _kept.add(_key(each, selection), plain[each])
            yield plain[each]
            continue
        before = Version(snapshot, *olds[each.old]) if each.old in olds else None
        after = Version(snapshot, each.new, news[each.new]) if each.new in news else None
        if each.old and each.old not in texts:
            yield Edits(fault="lacking")
        elif (each.old and texts[each.old] is None) or not all(v.outline for v in (before, after) if v):
            yield Edits()  # one side is not parsed, so all of the other would seem new or gone
        else:
            _kept.add(_key(each, selection), edits := _edits(before, after))
            yield edits


def _edits(before: Version | None, after: Version | None) -> Edits:
    edits = _outermost_keys(list(_compare(before, after)))
    is_flawed = before and after and after.outline.flaw and not before.outline.flaw
    had = before.bindings if before and not is_flawed else {}
    lost = had.keys() - (after.bindings if after else ())
    return Edits(
        edits,
        "flawed" if is_flawed else None,
        bool(before and after and _differs_outside(before, after, edits)),
        sorted(set(map(own_name, lost)).difference(each.name for each in edits if each.kind == "removed")),
    )


def _differs_outside(before: Version, after: Version, edits: list[Edit]) -> bool:
    """Imports come and go with their users, so beside an edit only one that leads elsewhere counts."""
    if not all(each.is_code for each in edits):
        return False
    if all(each.kind == "comments" for each in edits):
        return before.outside(with_imports=True) != after.outside(with_imports=True)
    is_rebound = any(after.bindings.get(path, term) != term for path, term in before.bindings.items())
    return is_rebound or before.outside(with_imports=False) != after.outside(with_imports=False)


def _compare(before: Version | None, after: Version | None) -> Iterator[Edit]:
    for name, definitions in after.named.items() if after else ():
        assert after
        if not before or name not in before.named:
            yield Edit(name, "added", definitions)
        elif before.bodies(name) != after.bodies(name) or _is_reordered(name, before, after):
            yield Edit(name, _kind_of(name, before, after), definitions)
    for name, definitions in before.named.items() if before else ():
        assert before
        if not (after and (name in after.named or _is_overlooked(before.signature(definitions[0]), after))):
            yield Edit(name, "removed", definitions)


def _is_reordered(name: str, before: Version, after: Version) -> bool:
    """The order of a type's fields may be that of its arguments, and that of its constants their values."""
    old, new = before.fields.get(name, {}), after.fields.get(name, {})
    return [each for each in old if each in new] != [each for each in new if each in old]


def _kind_of(name: str, before: Version, after: Version) -> Kind:
    if before.code(name) == after.code(name) and not _is_reordered(name, before, after):
        return "comments"
    # A variable's signature holds its value.
    is_value = after.named[name][0].kind in VALUES
    return "body" if is_value or before.signatures(name) <= after.signatures(name) else "signature"


def _is_overlooked(signature: str, after: Version) -> bool:
    """A syntax error or a conflict can hide a definition that is still there."""
    return bool(after.outline.flaw) and signature.encode() in after.text


def _outermost_keys(edits: list[Edit]) -> list[Edit]:
    """A section of settings that came or went stands for all that is in it."""
    whole = {each.name for each in edits if each.kind in ("added", "removed")}
    return [each for each in edits if each.is_code or each.name.rpartition(".")[0] not in whole]
