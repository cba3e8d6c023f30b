"""Which files of a package are its source. npm packages ship each module several times over."""

import re
from collections.abc import Sequence
from typing import Literal

from indexer.sources.worktree.reading import FileRecord

Layer = Literal["source", "declarations", "tests", "copies"]
"""Declarations that a compiler made of the source are quick to read as documentation, and add no symbol."""

_SCRIPT = re.compile(r"(?:\.(?:min|esm?|cjs|umd|development|production|d))*\.[cm]?[jt]sx?$")
_DECLARATION = re.compile(r"\.d\.[cm]?ts$|\.pyi$")
# Folders that say how a module was built, not which one it is.
_BUILD = re.compile(
    r"(?<![^/])(?:@types/[^/]+|_?(?:dist|build|lib|out|src|source)(?:[-.]\w+)?|_?(?:f?esm?\d*|cjs|mjs|umd|dts)"
    r"|commonjs|modules?|modern|legacy|types|typings|ts\d[\d.]*)/"
)
_ASIDE = re.compile(
    r"(?<![^/])(?:cjs|commonjs|umd|legacy|es5|ts\d[\d.]*|dist-cjs|_cjs)/|\.(?:cjs|umd)\b|\.[cm]ts$"
)
_MADE = re.compile(
    r"\.(?:map|flow|tsbuildinfo|snap)$|[.-](?:min|production|profiling|prod)\.\w*js$|\.min\.css$"
    r"|(?<![^/])_?vendor(?:ed)?/|/compiled/|(?<![^/])locales?/[a-z]{2,3}(?:-\w+)*[/.]"
)
# A package may well export `testing` or `test`; its own tests are in folders with these names.
_TEST = re.compile(
    r"(?<![^/])(?:tests|__tests__|testdata|benchmarks|benches)/|^test/|(?<![^/])test_[^/]*\.py$"
    r"|_test\.(?:go|py)$|\.(?:test|spec)\.[cm]?[jt]sx?$"
)
_EXAMPLE = re.compile(r"(?<![^/])example\w*_test\.go$")  # Go's documentation shows these
_REQUIRES = re.compile(rb"""Object\.defineProperty\(exports|\bmodule\.exports\b|^['"]use strict""", re.M)
_DOC_COMMENT = b"/**"
_HEAD_BYTES = 2000
_MINIFIED_LINE = 500  # bytes, on average


def module_of(path: str) -> str:
    """The same for every copy of a module, and for its declarations."""
    if _SCRIPT.search(path):
        return _BUILD.sub("", _SCRIPT.sub("", path)).removesuffix("/index")
    return re.sub(r"-stubs(?=/)|(?:/__init__)?\.pyi?$", "", path)


def is_declaration(path: str) -> bool:
    return bool(_DECLARATION.search(path))


def is_script(path: str) -> bool:
    return bool(_SCRIPT.search(path))


def is_typed_script(path: str) -> bool:
    """A file of TypeScript's declarations."""
    return is_script(path) and is_declaration(path)


def layers_of(records: Sequence[FileRecord]) -> list[Layer]:
    """Of each script, one implementation and one file of declarations count. The others are copies."""
    layers = {each.path: _layer(each) for each in records}
    scripts = [each for each in records if layers[each.path] == "source" and is_script(each.path)]
    best: dict[tuple[str, bool], FileRecord] = {}
    for each in sorted(scripts, key=_readability):
        first = best.setdefault((module_of(each.path), is_declaration(each.path)), each)
        # `index.js` and `lib/index.js` are two modules if one is far longer.
        preamble = _HEAD_BYTES * (_is_compiled(each) and not _is_compiled(first))
        if first is not each and len(each.text) <= 3 * len(first.text) + preamble:
            layers[each.path] = "copies"
    for (module, declares), each in best.items():
        if declares and (written := best.get((module, False))) and _is_typescript(written.path):
            layers[each.path] = "declarations"
    return list(layers.values())


def documenting(records: Sequence[FileRecord]) -> frozenset[str]:
    """The paths worth reading for doc comments. A script is not, if its declarations have them."""
    declared = {module_of(each.path): each for each in records if is_typed_script(each.path)}

    def adds(record: FileRecord) -> bool:
        if not (declared and is_script(record.path)) or is_declaration(record.path):
            return True
        if (twin := declared.get(module_of(record.path))) is None:
            return _is_typescript(record.path) or _DOC_COMMENT in record.text
        return (
            not _is_typescript(record.path) and _DOC_COMMENT in record.text and _DOC_COMMENT not in twin.text
        )

    return frozenset(each.path for each in records if adds(each))


def _is_typescript(path: str) -> bool:
    return path.endswith(("ts", "tsx"))


def _is_compiled(record: FileRecord) -> bool:
    return bool(_REQUIRES.search(record.text, 0, _HEAD_BYTES))


def _layer(record: FileRecord) -> Layer:
    lines = record.text.count(b"\n") + 4
    if _MADE.search(record.path) or (is_script(record.path) and len(record.text) > _MINIFIED_LINE * lines):
        return "copies"
    return "tests" if _TEST.search(record.path) and not _EXAMPLE.search(record.path) else "source"


def _readability(record: FileRecord) -> tuple[object, ...]:
    """As it was written, before it was compiled; with `import`, before that became `require`."""
    path = record.path
    return (
        bool(record.skip),
        not _is_typescript(path),
        bool(_ASIDE.search(path)),
        _is_compiled(record),
        len(path),
        path,
    )
