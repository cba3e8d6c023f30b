"""The words of a question that its answer does not have."""

from collections.abc import Sequence

from indexer.analysis.code.vocabulary import FILLERS
from indexer.search.ranking.code.forms import forms_of
from indexer.search.ranking.question import MOST_TERMS, Question
from indexer.store.corpus import Corpus, StoredChunk
from indexer.store.snapshot import Snapshot
from indexer.text.terms import terms, word_terms

_READ_BYTES = 24 * 1024
_MOST_READ = 10


def lacking_words(
    snapshot: Snapshot, question: Question, shown: Sequence[StoredChunk]
) -> tuple[list[str], str | None]:
    """Those of its subject that no source file has; and the rarest of the others, if no result has it."""
    corpus = snapshot.derived(Corpus, "code")
    counts, forms = dict[str, int](), dict[str, set[str]]()
    for word in [word for word, weight in question.keywords.items() if weight == 1][:MOST_TERMS]:
        # A body has a compound name only as its pieces, and neither numbers nor single letters.
        whole, *pieces = word_terms(word)
        for term in (
            each for each in pieces or [whole] if each not in FILLERS and each[1:] and not each.isdigit()
        ):
            own = {whole, *forms_of(term)}
            count = sum(len(corpus.postings(form).chunks) for form in own)
            if count < counts.get(word, count + 1):
                counts[word], forms[word] = count, own
    unknown = [word for word, count in counts.items() if not count]
    rarest = min((word for word in counts if counts[word]), key=counts.__getitem__, default=None)
    if rarest is None or len(shown) > _MOST_READ:
        return unknown, None
    return unknown, rarest if all(forms[rarest].isdisjoint(_terms_of(chunk)) for chunk in shown) else None


def _terms_of(chunk: StoredChunk) -> list[str]:
    text = chunk.file.between(chunk.start, min(chunk.end, chunk.start + _READ_BYTES))
    return terms(f"{chunk.file.path} {chunk.label} {text}")
