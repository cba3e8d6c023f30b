"""From a file's tree to its table of facts, and the keys under which the index finds the file."""

import re
from collections.abc import Iterator
from importlib import import_module

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.terms import LOCAL, last_name, own_name
from indexer.analysis.code.facts.walker import Facts, Walker
from indexer.analysis.code.symbols import reference_key
from indexer.analysis.model import Outline

# By the name of a `Language`: a module of this package, and its class.
_WALKERS = {
    "csharp": "csharp.declarations:CSharp",
    "go": "go:Go",
    "java": "java:Java",
    "kotlin": "kotlin.declarations:Kotlin",
    "python": "python:Python",
    "rust": "rust.declarations:Rust",
} | dict.fromkeys(
    ("astro", "javascript", "svelte", "tsx", "typescript", "vue"), "typescript.statements:TypeScript"
)
_WORD = re.compile(rb"[\w$\x80-\xff]+")
_CALL, _IMPORT, _REFERENCE = range(len(table.USE_KINDS))


def facts_of(
    language: str, path: str, text: bytes, root: Node, outline: Outline
) -> tuple[bytes, set[str] | None]:
    """Empty, and without keys, for a language that has no walker."""
    if language not in _WALKERS:
        return b"", None
    module, name = _WALKERS[language].split(":")
    walker: Walker = getattr(import_module(f"{__package__}.{module}"), name)(path, text)
    facts, keys = walker.walk(root, outline), set[str]()
    rows = [
        "\t".join([table.HEAD, facts.language, *facts.namespaces]),
        *_declarations(facts, keys),
        *_uses(facts, _kinds(outline, text), keys),
        *(f"{table.ALIAS}{original}\t{alias}" for original, alias in facts.aliases),
        *("\t".join([f"{table.LIST}{number}", *terms]) for terms, number in facts.lists.items()),
        *("\t".join([table.WILDCARDS + key, *terms]) for key, terms in facts.wildcards.items()),
    ]
    rows = sorted([row.replace("\n", "\x1f") for row in rows])  # broken syntax makes names of anything
    keys.update(table.relation_key(table.ALIAS, original) for original, _ in facts.aliases)
    keys.update(map(table.namespace_key, _with_outer(facts.namespaces)))
    return (
        "\n".join(["", *rows, ""]).encode("latin-1"),
        {key if key.isascii() else key.encode("latin-1").decode(errors="replace") for key in keys},
    )


def _with_outer(namespaces: list[str]) -> Iterator[str]:
    for namespace in namespaces:
        yield namespace
        while namespace := namespace.rpartition(".")[0]:
            yield namespace


def _declarations(facts: Facts, keys: set[str]) -> Iterator[str]:
    for each in facts.declarations:
        path, name = each.path.replace("\t", "\x1f"), own_name(each.path)
        row = f"{table.DECLARATION}{path}\t{each.kind}\t{each.offset}\t{each.signature}\t{each.term}"
        yield "\t".join([row, *each.bases, *each.parameters]) if each.bases or each.parameters else row
        if each.kind == table.EXTENSION:
            keys.add(table.extension_key(name))
        elif "." in path:
            keys.add(table.member_key(name))
        if facts.namespaces and each.kind != table.IMPORT:
            keys.update(_namespace_keys(facts.namespaces, path))
        for base in filter(None, map(last_name, each.bases)):
            keys.add(table.relation_key(table.SUBTYPE, base))
            yield f"{table.SUBTYPE}{base}\t{path}"


def _namespace_keys(namespaces: list[str], path: str) -> Iterator[str]:
    """A path is `name` in the file's first namespace, or `A/B:name` in another: the namespace A.B."""
    if "." not in path and "@" not in path and not path.startswith("+"):
        spelled, colon, name = path.rpartition(":")
        if (namespace := spelled.replace("/", ".") if colon else namespaces[0]) in namespaces:
            yield table.namespace_key(namespace, name)


def _kinds(outline: Outline, text: bytes) -> dict[int, int]:
    kinds = dict.fromkeys(outline.calls, _CALL)
    for start, end, kind in outline.spans:
        if kind == "import":
            kinds.update((word.start(), _IMPORT) for word in _WORD.finditer(text, start, end))
    return kinds


def _uses(facts: Facts, kinds: dict[int, int], keys: set[str]) -> Iterator[str]:
    """`kinds` has the calls and the imports."""
    kind_at, spellings, bits = kinds.get, facts.spellings, table.KIND_BITS
    for term, offsets in facts.uses.items():
        if offsets and term and "\t" not in term:
            if len(offsets) == 1:  # as most are
                places = f"{offsets[0] << bits | kind_at(offsets[0], _REFERENCE):x}"
            else:
                numbers = tuple([n << bits | kind_at(n, _REFERENCE) for n in offsets])
                places = ("%x," * len(numbers) % numbers)[:-1]
            key_of = table.local_key if term[0] == LOCAL else reference_key
            for name in spellings[term] if term in spellings else (last_name(term),):
                if name and "\t" not in name:
                    keys.add(key_of(name))
                    yield f"{table.USE}{name}\t{term.replace(name, table.OWN_NAME)}\t{places}"
