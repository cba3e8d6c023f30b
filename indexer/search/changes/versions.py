"""One version of a file, as the lines that each of its definitions owns.

A line belongs to the innermost definition around it, decorators and doc comments included.
"""

from collections import defaultdict
from functools import cached_property

from indexer.analysis.code import packing
from indexer.analysis.code.facts import table, terms
from indexer.analysis.code.facts.table import Table
from indexer.analysis.model import Definition
from indexer.search.changes.comments import code_lines, import_lines, is_python
from indexer.search.symbols.outlines import FileOutline
from indexer.store.snapshot import File, Snapshot

VALUES = ("constant", "variable")

_LONGEST_SIGNATURE = 2000


class Version:
    def __init__(self, snapshot: Snapshot, file: File, packed: bytes) -> None:
        self.outline, self._packed = FileOutline(snapshot, file, packed), packed
        self.text = file.text()
        self.named: dict[str, list[Definition]] = {}
        self.fields: dict[str, dict[str, None]] = {}  # of each type, in their order
        self._lines = self.text.split(b"\n")
        # A comma comes and goes with the next item of a list. In Python it can make a tuple.
        self._comma = b"" if is_python(file) else b","
        self._hashes = [hash(line.rstrip(self._comma)) for line in self._lines]
        definitions = list(self.outline.definitions())
        self._own = dict(zip(definitions, _own_lines(definitions), strict=True))
        for each in definitions:
            self.named.setdefault(each.name, []).append(each)
            if each.kind in VALUES:
                self.fields.setdefault(each.name.rpartition(".")[0], {})[each.name] = None

    def bodies(self, name: str) -> list[list[int]]:
        """Equal for two versions of a name unless its own lines differ. Its place does not count."""
        return sorted([self._hashes[line - 1] for line in self._telling(each)] for each in self.named[name])

    def code(self, name: str) -> list[list[int]]:
        """The same without comments and blank lines."""
        own = ((self._code[line - 1] for line in self._own[each]) for each in self.named[name])
        return sorted(list(filter(None, lines)) for lines in own)

    def outside(self, *, with_imports: bool) -> list[int]:
        """The code that no definition owns."""
        owned = {line for own in self._own.values() for line in own}
        owned.update(() if with_imports else import_lines(self.outline, self._packed))
        return [code for line, code in enumerate(self._code, 1) if code and line not in owned]

    @cached_property
    def bindings(self) -> dict[str, str]:
        """What it imports and exports, by its path in the facts, with the term of what is imported."""
        start, end = packing.outline_end(self._packed, 0), len(self._packed)
        rows = Table(self._packed, start, end).starting(table.DECLARATION) if start < end else []
        return {
            path[1:]: term if kind == table.IMPORT else ""
            for path, kind, _, _, term, *_ in rows
            if "." not in path and "@" not in path
            if kind == table.IMPORT or path.startswith(terms.EXPORT, 1)
        }

    def signatures(self, name: str) -> set[str]:
        return {"".join(self.signature(each).split()).replace(",)", ")") for each in self.named[name]}

    def signature(self, definition: Definition) -> str:
        start = definition.signature_start
        return self.outline.file.between(start, min(definition.signature_end, start + _LONGEST_SIGNATURE))

    def _telling(self, definition: Definition) -> list[int]:
        """Blank lines come and go with members."""
        own = self._own[definition]
        has_members = len(own) <= definition.end_line - definition.start_line
        return [line for line in own if self._lines[line - 1].strip()] if has_members else own

    @cached_property
    def _code(self) -> list[int]:
        return [
            hash(line.rstrip(self._comma)) if line else 0 for line in code_lines(self.outline, self._packed)
        ]


def _own_lines(definitions: list[Definition]) -> list[list[int]]:
    """Those with the same lines, as in `a, b = ...`, share them. Each also owns the line of its name."""
    spans = [(each.start_line, each.end_line) for each in definitions]
    owners: dict[int, tuple[int, int]] = {}
    for span in sorted(dict.fromkeys(spans), key=lambda span: span[0] - span[1]):
        owners.update(dict.fromkeys(range(span[0], span[1] + 1), span))
    own = defaultdict(list)
    for line, span in owners.items():
        own[span].append(line)
    return [sorted({*own[span], each.line}) for each, span in zip(definitions, spans, strict=True)]
