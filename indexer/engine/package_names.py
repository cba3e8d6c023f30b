"""The names that a package defines, and the real one for a name that is a near miss."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, NamedTuple

from indexer.analysis.documents.chunks import OPENS_SECTION
from indexer.api.sizes import clipped
from indexer.engine.inquiry import Inquiry
from indexer.search.exposure import APART, EXPORTED, REACHED
from indexer.search.ranking.docs.pages import PageTable
from indexer.search.symbols.symbol import Symbol
from indexer.sources.packages.copies import is_declaration
from indexer.store.corpus import Corpus, StoredChunk
from indexer.store.snapshot import File, Snapshot

if TYPE_CHECKING:
    from indexer.engine.packages import Package

_MOST_NEAR = 3
_MOST_NAMED = 4
_LEAST_LIKENESS = 0.55
_SURE_LIKENESS = 0.75  # from here on, a question is answered for the real name
_RIVAL_LIKENESS = 0.88  # of the best one's
_SIGNATURE_CHARS = 150
_READ_CHARS = 500  # of a question; a pasted report names far more than it asks for
PRIORS = {EXPORTED: 1.0, REACHED: 0.8, APART: 0.7}
_NAME = r"[^\W\d][\w$]*"
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# In a sentence: with a dot, quoted, called, with an underscore or an inner capital, or capitalised inside it.
_WRITTEN_AS_CODE = re.compile(
    rf"{_NAME}(?:(?:\.|::){_NAME})+|(?<=`){_NAME}(?=!?`)|{_NAME}(?=!?\()"
    r"|\b\w*(?:[^\W_]_|[a-z][A-Z])\w+|(?<=\w )[A-Z][a-z]\w*"
)


class Named(NamedTuple):
    name: str  # qualified
    passage: int
    chunk: StoredChunk


def with_real_names(inquiry: Inquiry, text: str) -> str:
    """A question for a name that the package lacks becomes one for the name that is nearly it."""
    package = inquiry.package
    for symbol in symbols_in(package, text) if package else ():
        if symbol.owners or _is_code(symbol.name):
            _note_passed_on(inquiry, symbol)
        if package and _is_code(symbol.name) and not package.has_word(symbol.name):
            near = _nearest(inquiry, package, symbol)
            if near and near[0][0] >= _SURE_LIKENESS:
                real = near[0][1].name.rpartition(".")[2]
                inquiry.note("real_name", package.installed.label, clipped(symbol.name), clipped(real))
                text = re.sub(rf"\b{re.escape(symbol.name)}\b", lambda _: real, text)  # noqa: B023 (called at once)
            else:
                note_nearest(inquiry, symbol)
    return text


def note_near_word(inquiry: Inquiry, word: str) -> None:
    """For an exact search that found nothing."""
    if _is_code(word) and "near_in_package" not in inquiry.findings:
        note_nearest(inquiry, Symbol((), word))


def passed_on(inquiry: Inquiry, symbol: Symbol) -> tuple[str, str] | None:
    """A name that the package only exports, or may, and the package that it comes from."""
    if not (package := inquiry.package):
        return None
    name = next((each for each in symbol.owners if each[:1].isupper()), symbol.name)
    sources = package.exposure.sources_of(name)
    if not (sources and (snapshot := package.reference(inquiry.waiting))):
        return None
    return None if name in snapshot.derived(_sections) else (clipped(name), clipped(" or ".join(sources)))


def _note_passed_on(inquiry: Inquiry, symbol: Symbol) -> bool:
    if passed := passed_on(inquiry, symbol):
        inquiry.note("passed_on", *passed)
    return bool(passed)


def note_nearest(inquiry: Inquiry, symbol: Symbol) -> bool:
    is_passed_on = _note_passed_on(inquiry, symbol)
    if inquiry.package and (listed := nearest_definitions(inquiry, symbol)):
        inquiry.note("near_in_package", inquiry.package.installed.label, clipped(str(symbol)), listed)
        return True
    return is_passed_on


def nearest_definitions(inquiry: Inquiry, symbol: Symbol) -> str:
    """With their signatures and places."""
    near = _nearest(inquiry, inquiry.package, symbol) if inquiry.package else []
    return "; ".join(_told(each) for _, each in near) or _members(inquiry, symbol)


def _members(inquiry: Inquiry, symbol: Symbol) -> str:
    """What the owner has instead, when no name is like the one that was asked for."""
    snapshot = inquiry.package.reference(inquiry.waiting) if inquiry.package and symbol.owners else None
    sections = snapshot.derived(_sections).items() if snapshot else ()
    own = (
        name for name, found in sections if any(Symbol(symbol.owners[-1:], name).names(q) for q, _ in found)
    )
    return clipped(", ".join(own), 2 * _SIGNATURE_CHARS)


def _told(named: Named) -> str:
    code = named.chunk.text().partition("```\n")[2].partition("```")[0]
    overload = rf"\n(?=(?:\w+ )*{re.escape(named.name.rpartition('.')[2])}[(<])"
    code = " ".join(re.split(overload, code)[0].split())
    code = re.sub(r"^(?:(?:export|default|declare) )+|(?<=\() |,? (?=\))|;$", "", code)
    owner = named.name.rpartition(".")[0]
    within = f" in {clipped(owner)}" * (owner not in code)
    return f"{clipped(code, _SIGNATURE_CHARS)}{within} ({named.chunk.file.path[-100:]}:{_line_of(named)})"


def _line_of(named: Named) -> int:
    """The heading stands for the line of the name."""
    rendition, heading = named.chunk.rendition, named.chunk.start - 1
    return rendition.cited(*[rendition.line_at(heading)] * 2)[0] if rendition else named.chunk.line


def _nearest(inquiry: Inquiry, package: "Package", symbol: Symbol) -> list[tuple[float, Named]]:
    """If the package has the owner, its members are nearer than other names."""
    if not (snapshot := package.reference(inquiry.waiting)):
        return []
    owner = "".join(symbol.owners[-1:])
    matcher, words = SequenceMatcher(b=_plain(symbol.name), autojunk=False), words_of(symbol.name)
    scored = []
    for name in snapshot.derived(_sections):
        matcher.set_seq1(_plain(name))
        shared = 2 * len(words & (own := words_of(name))) / max(1, len(words) + len(own))
        if shared or matcher.quick_ratio() >= _SURE_LIKENESS:
            inquiry.deadline.check()
            ratio = matcher.ratio()
            scored.append((max(ratio if ratio >= _SURE_LIKENESS else 0, (ratio + shared) / 2), name))
    near = []
    for likeness, name in sorted(scored, key=lambda each: (-each[0], each[1]))[: 10 * _MOST_NEAR]:
        members = sections_defining(package, snapshot, Symbol((owner,), name)) if owner else []
        if likeness >= _LEAST_LIKENESS and (
            found := members or sections_defining(package, snapshot, Symbol((), name))
        ):
            prior = PRIORS[APART] ** (
                bool(owner and not members) + package.exposure.of(found[0].chunk.file.path, found[0].name) / 4
            )
            near.append((likeness * prior, likeness, found[0]))
    near.sort(key=lambda each: -each[0])
    return [
        (likeness, each)
        for score, likeness, each in near[:_MOST_NEAR]
        if score >= _RIVAL_LIKENESS * near[0][0]
    ]


def sections_defining(package: "Package", snapshot: Snapshot, symbol: Symbol) -> list[Named]:
    """The likeliest first. A qualifier that is no type's name may be a module's, or the importer's own."""
    corpus, sections = snapshot.derived(Corpus, "docs"), snapshot.derived(_sections)
    every = [Named(name, n, corpus.chunk(n)) for name, n in sections.get(symbol.name, ())]
    found = [each for each in every if symbol.names(each.name)]
    found = found or _in_module(symbol, every)
    if not found and not "".join(symbol.owners[-1:])[:1].isupper():
        found = every

    def likelihood(each: Named) -> tuple[object, ...]:
        path = each.chunk.file.path
        return (
            package.exposure.of(path, each.name),
            each.name.count("."),
            not is_declaration(path),
            path.count("/"),
            path,
        )

    return sorted(found, key=likelihood)


def _in_module(symbol: Symbol, every: list[Named]) -> list[Named]:
    """Those whose path fits the qualifier best. That may start with the package's name, which paths lack."""
    for start in range(len(symbol.owners)):
        inner = Symbol(symbol.owners[start:], symbol.name)
        fits = [inner.fit(each.chunk.file.path, each.name) for each in every]
        if best := max(fits, default=0):
            return [each for each, fit in zip(every, fits, strict=True) if fit == best]
    return []


def _sections(snapshot: Snapshot) -> dict[str, list[tuple[str, int]]]:
    """By the last name of each definition: its qualified name, and its first passage."""
    table, sections = snapshot.derived(PageTable), dict[str, list[tuple[str, int]]]()
    corpus = table.corpus
    for view, chunks, base in zip(corpus.views, corpus.chunks, corpus.bases, strict=False):
        is_source = [bool(view.visible[n]) and not File(view, n).format for n in range(len(view.files))]
        for number, (file, tag) in enumerate(zip(chunks.files.tolist(), chunks.tags.tolist(), strict=True)):
            if (
                is_source[file]
                and tag & OPENS_SECTION
                and (name := chunks.labels[number].decode().rpartition("\n")[2])
            ):
                sections.setdefault(name.rpartition(".")[2], []).append((name, base + number))
    return sections


def symbols_in(package: "Package", text: str) -> Iterator[Symbol]:
    whole = re.fullmatch(rf"\s*`?({_NAME}(?:(?:\.|::){_NAME})*)!?(?:\(\))?`?\s*", text)
    written = [whole[1]] if whole else _WRITTEN_AS_CODE.findall(text[:_READ_CHARS])
    own = [each for each in dict.fromkeys(written) if whole or each.lower() != package.installed.name.lower()]
    return map(Symbol.parse, own[:_MOST_NAMED])


def _is_code(name: str) -> bool:
    """A plain word that the package lacks is the asker's own."""
    return len(words_of(name)) > 1


def words_of(name: str) -> set[str]:
    return {word.lower() for word in _WORDS.findall(name)}


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
