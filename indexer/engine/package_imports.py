"""Which installed package a name comes from, when the project imports it and does not define it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from indexer.api import Deadline, KartotekaError
from indexer.engine.inquiry import Inquiry
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.words import SourceSearch, word_search
from indexer.store.snapshot import Snapshot

_MOST_FILES = 200
_MOST_MODULES = 3
_READ_BYTES = 256 * 1024
_SECONDS = 1.0
_QUOTED = r"""["'`](?P<module>@?\w[^"'`\n]*)["'`]"""
# Each has the module, and the text that names what is taken from it.
_IMPORTS = {
    re.compile(r"\.pyi?$"): (
        r"^[ \t]*from (?P<module>\w[\w.]*) import (?P<names>\([^)]*\)|.*)",
        r"(?:^[ \t]*import|(?<=\w),) (?P<names>(?P<module>\w[\w.]*)(?: as \w+)?)(?=,|[ \t]*(?:#|$))",
    ),
    re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte|astro)$"): (
        rf"\b(?:import|export)\s(?P<names>[\w$\s,*{{}}]{{1,3000}}?)from\s*{_QUOTED}",
        rf"\b(?:const|let|var)\s(?P<names>[\w$\s,:{{}}]{{1,3000}})=\s*(?:require|await import)\({_QUOTED}",
    ),
    re.compile(r"\.go$"): (r'^(?:import )?[ \t]*(?P<names>(?:\w+ )?"(?P<module>[\w-]+\.[^"\n]*)")',),
    re.compile(r"\.rs$"): (
        r"\buse (?:::)?(?P<names>(?P<module>\w+)[^;]*);",
        r"(?<![:\w])(?P<names>(?P<module>\w+)::)",
    ),
}


def importing(inquiry: Inquiry, snapshot: Snapshot, symbol: Symbol) -> tuple[str, str] | None:
    """The package with its version, and the argument that asks it."""
    packages = inquiry.engine.packages
    with suppress(KartotekaError), inquiry.deadline.sooner(_SECONDS).applied():
        for module in islice(_distinct(_modules(inquiry, snapshot, symbol)), _MOST_MODULES):
            # Only the search for imports is cut short, so that a busy machine finds the same package.
            with suppress(KartotekaError), inquiry.deadline.applied():
                if found := packages().installed(inquiry.roots, module, inquiry.request, inquiry.waiting):
                    is_subpath = found.inner and found.ecosystem in ("npm", "go")
                    name = module.partition(":")[2] if is_subpath or found.ecosystem == "npm" else found.name
                    return found.label, name
    return None


def _distinct(names: Iterator[str]) -> Iterator[str]:
    seen = set[str]()
    for name in names:
        yield from {name} - seen
        seen.add(name)


def _modules(inquiry: Inquiry, snapshot: Snapshot, symbol: Symbol) -> Iterator[str]:
    """Those that a file takes the name from, or the owner that it writes before the name."""
    for word in dict.fromkeys([symbol.name, *symbol.owners[:1]]):
        search = SourceSearch(word_search(snapshot, word, None, inquiry.deadline))
        for hit in islice(search.hits(one_per_file=True), _MOST_FILES):
            Deadline.current().check()
            text = hit.file.between(0, _READ_BYTES)
            before = re.findall(
                rf"(?<![\w$.])([\w$]+)(?:(?:\.|::)[\w$]+)*?(?:\.|::){re.escape(word)}\b", text
            )
            for name in dict.fromkeys([*symbol.owners[:1], word, *before[:_MOST_MODULES]]):
                yield from _binding(hit.file.path, text, name)


def _binding(path: str, text: str, name: str) -> Iterator[str]:
    named = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
    for ecosystem, (ending, patterns) in zip(("pypi", "npm", "go", "cargo"), _IMPORTS.items(), strict=True):
        for pattern in patterns if ending.search(path) else ():
            found = (each for each in re.finditer(pattern, text, re.MULTILINE) if named.search(each["names"]))
            yield from (f"{ecosystem}:{each['module']}" for each in found)
