"""The lines that still use a definition that is gone, or that has moved to another file.

Nothing resolves to it any more. So the base's version of its file is put back beside today's files, and a
use that resolves to it there, and to nothing today, has lost its definition.
"""

from collections.abc import Iterator, Mapping, Sequence

from indexer.analysis.code.facts import table
from indexer.analysis.code.symbols import reference_key
from indexer.analysis.model import ChunkKind, Definition
from indexer.search.changes.files import Old
from indexer.search.changes.outlines import old_view
from indexer.search.changes.targets import target_for
from indexer.search.references.sources import Declaration, Source, Sources
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.uses import Reference, Uses
from indexer.search.references.values import Named
from indexer.search.symbols.outlines import FileOutline
from indexer.sources.worktree.tiers import FileKey
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.globs import Globs


class _Restored(Source):
    """Today's file, which also declares all that it did."""

    def __init__(self, today: Source, old: Source) -> None:
        super().__init__(today.file, today.table)
        self._old = old

    def declared(self, path: str) -> tuple[Declaration, ...]:
        return super().declared(path) + self._old.declared(path)


class _WithThePast(Sources):
    def __init__(self, snapshot: Snapshot, olds: Mapping[str, File]) -> None:
        super().__init__(snapshot)
        self._olds = olds

    def of(self, file: File | None) -> Source | None:
        source = super().of(file)
        if source is None or (old := self._olds.get(source.file.path, file)) == file:
            return source
        if (before := super().of(old)) is None:
            return source
        return self.kept((_Restored, file), lambda: _Restored(source, before))

    def _holding(
        self, view: SegmentView, word: str, globs: Globs | None, start: FileKey | None
    ) -> list[File]:
        """The base's few files are parsed already, and a search costs more than a look at each."""
        if not (olds := [file for file in self._olds.values() if file.view is view]):
            return super()._holding(view, word, globs, start)
        text, wanted = view.files.text, word.lstrip("/").encode()
        found = (each for each in olds if text.find(wanted, each.offset, each.offset + each.size) >= 0)
        return sorted(found, key=lambda file: file.key)


class Removals:
    """Of the files of one root that have lost definitions."""

    def __init__(self, today: Subtypes, prefix: str, texts: Mapping[Old, bytes | None]) -> None:
        self._today, snapshot = today, today.sources.snapshot
        self._olds = old_view(snapshot, prefix, {old: text for old, text in texts.items() if text})
        packed = dict(self._olds.values())

        def analyse(kind: ChunkKind, files: Sequence[File]) -> list[bytes]:
            others = iter(snapshot.structures(kind, [file for file in files if file not in packed]))
            return [packed[file] if file in packed else next(others) for file in files]

        # The base's view comes first, so that an import of one of its paths leads there.
        self._views = {file.view for file in packed}
        both = Snapshot([*self._views, *snapshot.views], [], analyse)
        self._resolver = Subtypes(both)
        self._resolver.sources = _WithThePast(both, {file.path: file for file in packed})

    def has(self, old: Old) -> bool:
        return old in self._olds

    def outline(self, old: Old) -> FileOutline:
        return FileOutline(self._resolver.sources.snapshot, *self._olds[old])

    def uses(self, old: Old, definitions: list[Definition]) -> Iterator[tuple[Reference, bool]]:
        """Each with whether it has found another definition, as by a re-export or in a base class."""
        uses = Uses(self._resolver, target_for(self._resolver, self.outline(old), definitions))
        for each in uses.resolved((file for file in uses.files(None) if file.view not in self._views), None):
            yield each, self._resolves_today(each)

    def unbound(self, name: str) -> Iterator[Reference]:
        """The uses of a name that led to a definition by way of an import or an export, and no longer do."""
        sources = self._today.sources
        for file in sources.files([reference_key(name)], name):
            today, then = sources.of(file), self._resolver.sources.of(file)
            self._today.deadline.check()
            for term, places in today.table.uses(name) if today else ():
                if not _is_named(self._today, today, term) and _is_named(self._resolver, then, term):
                    offsets = (int(place, 16) >> table.KIND_BITS for place in places.split(","))
                    yield from (Reference(file, file.line_at(each), each, "reference") for each in offsets)

    def _resolves_today(self, reference: Reference) -> bool:
        if (source := self._today.sources.of(reference.file)) is None:
            return False
        terms = self._today.sources.kept((_terms, source), lambda: _terms(source))
        return any(_is_named(self._today, source, term) for term in terms.get(reference.offset, ()))


def _is_named(resolver: Subtypes, source: Source | None, term: str) -> bool:
    return source is not None and any(isinstance(each, Named) for each in resolver.evaluate(source, term))


def _terms(source: Source) -> dict[int, list[str]]:
    """Those that are used at each offset."""
    terms: dict[int, list[str]] = {}
    for term, places in source.table.uses():
        for place in places.split(","):
            terms.setdefault(int(place, 16) >> table.KIND_BITS, []).append(term)
    return terms
