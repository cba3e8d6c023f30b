"""Which definitions differ between two versions of a file.

A line belongs to the innermost definition around it, decorators and doc comments included. Two versions of a
name are compared by their own lines, so one that only moved is unchanged, and so is the class of a method.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from indexer.analysis.code.languages import HEAD_BYTES, language_of, settings_format_of
from indexer.analysis.model import Definition
from indexer.deadline import Deadline
from indexer.search.changes.files import Difference, Old
from indexer.search.changes.outlines import old_texts, old_view
from indexer.search.symbols.outlines import FileOutline
from indexer.sources.worktree.tree import Selection
from indexer.store.snapshot import File, Snapshot

Kind = Literal["added", "removed", "signature", "body"]

_LONGEST_SIGNATURE = 2000


class Edit(NamedTuple):
    name: str
    kind: Kind
    definitions: list[Definition]  # of that name: today's, or the base's if it is removed


class Edits(NamedTuple):
    """Those of one file, in its order, and then the removed ones."""

    edits: Sequence[Edit] = ()
    fault: Literal["flawed", "lacking"] | None = None  # it has a new syntax error; git lacks the old text


class _Version(NamedTuple):
    definition: Definition
    signature: int
    body: int


def may_define(difference: Difference) -> bool:
    """The keys of settings count only where some of them changed."""
    old, new = difference.old, difference.new
    if new and not new.view.visible[new.number]:
        return False
    path, head = (
        (new.path, new.view.files.head_of(new.number, HEAD_BYTES)) if new else (old and old.path, b"")
    )
    is_script = not new and "." not in str(path).rpartition("/")[2]
    return is_script or bool(language_of(str(path), head) or (old and new and settings_format_of(new.path)))


def edits_in(snapshot: Snapshot, batch: Sequence[Difference], selection: Selection) -> Iterator[Edits]:
    """The files are of one root."""
    texts = dict(old_texts((each.old for each in batch if each.old), selection))
    olds = old_view(snapshot, batch[0].prefix, {old: text for old, text in texts.items() if text})
    files = [each.new for each in batch if each.new]
    news = dict(zip(files, snapshot.structures("code", files), strict=True))
    for each in batch:
        Deadline.current().check()
        before = FileOutline(snapshot, *olds[each.old]) if each.old in olds else None
        after = FileOutline(snapshot, each.new, news[each.new]) if each.new and each.new.size else None
        if each.old and each.old not in texts:
            yield Edits(fault="lacking")
        elif _is_unparsed(before) or _is_unparsed(after) or _has_no_text(each.old, texts):
            yield Edits()
        else:
            is_flawed = bool(after and after.flaw and before and not before.flaw)
            yield Edits(list(_compare(before, after)), "flawed" if is_flawed else None)


def _is_unparsed(outline: FileOutline | None) -> bool:
    return outline is not None and not outline


def _has_no_text(old: Old | None, texts: dict[Old, bytes | None]) -> bool:
    return old is not None and texts[old] is None


def _compare(before: FileOutline | None, after: FileOutline | None) -> Iterator[Edit]:
    olds, news = _versions(before), _versions(after)
    for name, own in news.items():
        old, definitions = olds.get(name, []), [each.definition for each in own]
        if not old:
            yield Edit(name, "added", definitions)
        elif sorted(each.body for each in old) != sorted(each.body for each in own):
            is_kept = {each.signature for each in old} <= {each.signature for each in own}
            yield Edit(name, "body" if is_kept else "signature", definitions)
    for name, old in olds.items():
        if name not in news and not (before and after and _is_overlooked(old[0].definition, before, after)):
            yield Edit(name, "removed", [each.definition for each in old])


def _is_overlooked(definition: Definition, before: FileOutline, after: FileOutline) -> bool:
    """A syntax error or a conflict can hide a definition that is still there."""
    return bool(after.flaw) and _signature(before.file, definition).encode() in after.file.text()


def _signature(file: File, definition: Definition) -> str:
    start = definition.signature_start
    return file.between(start, min(definition.signature_end, start + _LONGEST_SIGNATURE))


def _versions(outline: FileOutline | None) -> dict[str, list[_Version]]:
    versions: dict[str, list[_Version]] = defaultdict(list)
    if outline:
        definitions, lines = list(outline.definitions()), outline.file.text().split(b"\n")
        # A comma comes and goes with the next item of a list.
        hashes = [0, *(hash(line.rstrip(b",")) for line in lines)]
        for definition, own in zip(definitions, _own_lines(definitions), strict=True):
            if len(own) <= definition.end_line - definition.start_line:  # blank lines come with members
                own = [line for line in own if lines[line - 1].strip()]
            signature = hash(tuple(_signature(outline.file, definition).split()))
            body = hash(tuple(hashes[line] for line in own))
            versions[definition.name].append(_Version(definition, signature, body))
    return versions


def _own_lines(definitions: list[Definition]) -> list[list[int]]:
    """A line with the names of several definitions belongs to them all."""
    owners: dict[int, int] = {}
    for number in sorted(range(len(definitions)), key=lambda at: -_length(definitions[at])):
        each = definitions[number]
        owners.update(dict.fromkeys(range(each.start_line, each.end_line + 1), number))
    own: list[list[int]] = [[] for _ in definitions]
    spans = {number: (each.start_line, each.end_line) for number, each in enumerate(definitions)}
    for line in sorted(owners):
        own[owners[line]].append(line)
    by_span = {spans[number]: lines for number, lines in enumerate(own) if lines}
    return [
        sorted({*(lines or by_span.get(spans[number], [])), definitions[number].line})
        for number, lines in enumerate(own)
    ]


def _length(definition: Definition) -> int:
    return definition.end_line - definition.start_line
