"""What changes in the ranking of documents when they are a package's, and most are its definitions."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from indexer.engine.package_names import PRIORS, Named, sections_defining, symbols_in, words_of
from indexer.engine.packing import RIVAL_SCORE
from indexer.search.exposure import Exposure
from indexer.search.ranking.docs.ranking import Ranking, ScoredSection
from indexer.sources.packages.copies import is_declaration
from indexer.store.corpus import Corpus
from indexer.store.snapshot import Snapshot
from indexer.text.stop_words import STOP_WORDS

if TYPE_CHECKING:
    from indexer.engine.packages import Package

_MOST_LEADING = 4
_PAIRED_AMONG = 10
_LEAST_PAIRED = 0.4  # of the best score
_CACHED_PASSAGES = 4096
_INNER_PRIOR = 0.7  # for a member of a private type, which a public one may inherit
_SPELT_BONUS = 1.3
_README_BONUS = 1.2  # it shows the use that its authors intend, where a reference has every corner


def lead_with_names(package: "Package", snapshot: Snapshot, ranking: Ranking) -> None:
    """The definitions that a question names come first. A source file is no page that a topic could mean."""
    table, question = ranking.table, ranking.query.question
    if ranking.named is not None and not table.file(ranking.named).format:
        ranking.named = None
    _reweigh(package, snapshot, ranking)
    leading = list[int]()
    for symbol in symbols_in(package, question.text):
        defined = sections_defining(package, snapshot, symbol)
        allowed = [each for each in defined if ranking.choice.allowed[table.page_of[each.passage]]]
        leading += [each.passage for each in _one_definition(allowed)]
    if leading := list(dict.fromkeys(leading))[:_MOST_LEADING]:
        best = ranking.hits[0].score if ranking.hits else 1.0
        first = (ScoredSection(passage, int(table.page_of[passage]), best) for passage in leading)
        rest = (hit for hit in ranking.hits if table.section(hit.passage).start not in leading)
        ranking.hits, ranking.named, ranking.found = [*first, *rest], None, True


def _reweigh(package: "Package", snapshot: Snapshot, ranking: Ranking) -> None:
    """What importing the package gives counts more, and so does a name that is made of the asker's words."""
    question, spelt = ranking.query.question, list[ScoredSection]()
    asked = {form for word in words_of(question.text) for form in (word, word.removesuffix("s"), f"{word}s")}
    traits = snapshot.derived(_traits, package.exposure)
    for hit in ranking.hits:
        prior, words = traits(hit.passage)
        hit.score *= prior
        if words and words <= asked:
            hit.score *= _SPELT_BONUS
            spelt.append(hit)
    ranking.hits.sort(key=lambda hit: (hit.page != ranking.named, -hit.score))
    _pair(ranking)
    # A reference is terse, and lacks most plain words of a question that it answers.
    if ranking.hits and ranking.hits[0] in spelt and question.names.isdisjoint(ranking.query.unknown):
        ranking.found = True


def _pair(ranking: Ranking) -> None:
    """Prose tells how and a definition tells with what, so the best of the other kind comes second."""
    hits = ranking.hits[:_PAIRED_AMONG]
    kinds = [bool(ranking.table.file(hit.page).format) for hit in hits]
    other = next((hit for hit, kind in zip(hits, kinds, strict=True) if kind != kinds[0]), None)
    if other and other.score >= _LEAST_PAIRED * hits[0].score:
        ranking.hits.remove(other)
        other.score = max(hits[1].score, RIVAL_SCORE * hits[0].score)
        ranking.hits.insert(1, other)


def _traits(snapshot: Snapshot, exposure: Exposure) -> Callable[[int], tuple[float, set[str]]]:
    """A passage's prior, and the words of its definition's name."""
    corpus = snapshot.derived(Corpus, "docs")

    @lru_cache(_CACHED_PASSAGES)
    def of(passage: int) -> tuple[float, set[str]]:
        if (chunk := corpus.chunk(passage)).file.format:
            return _README_BONUS ** chunk.file.path.lower().startswith("readme"), set()
        name = chunk.label.rpartition("\n")[2]
        prior = PRIORS[exposure.of(chunk.file.path, name)] * _INNER_PRIOR ** name.startswith("_")
        return prior, words_of(name.rpartition(".")[2]) - STOP_WORDS

    return of


def _one_definition(found: list[Named]) -> list[Named]:
    """The likeliest. If that is a bare declaration, also the section that documents it."""
    if not found or not found[0].chunk.text().rstrip().endswith("```"):
        return found[:1]
    is_stub, name = is_declaration(found[0].chunk.file.path), found[0].name
    twins = (each for each in found[1:] if is_stub and not is_declaration(each.chunk.file.path))
    told = (
        each for each in twins if name.endswith(each.name) and not each.chunk.text().rstrip().endswith("```")
    )
    return [found[0], *list(told)[:1]]
