"""The saved index is a real Whoosh index: Whoosh's own `Searcher` answers on it as we do."""

import random

import numpy as np
import pytest
from whoosh import index, query, scoring

from indexer.analysis.model import FIELDS
from indexer.search.ranking.bm25 import field_scores, idf
from indexer.store.corpus import Corpus
from kartoteka.stamps import has_settled
from tests.support import wait_until, write

WORDS = ["cache", "index", "token", "адрес", "ссылка", "request", "session", "widget", "parser", "engine"]
WEIGHTS = np.array([3.0, 2.0, 1.5, 1.0])


def fill(root, rng, folder):
    def text(count):
        return " ".join(rng.choices(WORDS, k=count))

    for n in range(12):
        sections = "".join(
            f"## {text(2)}\n\n{text(rng.randint(1, 40))}\n\n" for _ in range(rng.randint(1, 4))
        )
        function = f"def {rng.choice(WORDS[:3])}_{n}():\n    return '{text(rng.randint(1, 30))}'\n"
        write(
            root,
            {
                f"{folder}/{rng.choice(WORDS)}{n}.md": f"# {text(2)}\n\n{sections}",
                f"{folder}/m{n}.py": function,
            },
        )


@pytest.fixture
def editor(root, local):
    fill(root, random.Random(1), "docs")
    write(root, {"corpus/secret.md": "# cache\n\ntoken token адрес\n"})
    write(root, {"corpus/manifest.json": '[{"id": "s", "title": "S", "file": "secret.md", "public": false}]'})
    wait_until(lambda: has_settled((root / "corpus/manifest.json").stat()))  # or all is read again
    tools = local(root, role="editor", watch=False)
    tools.new_call().snapshot("docs", "code")
    tools.project.save()
    return tools


class Weighting(scoring.BM25F):
    def idf(self, searcher, fieldname, text):
        return 1 + idf(
            searcher.get_parent().doc_frequency(fieldname, text), searcher.get_parent().doc_count()
        )


def open_whoosh(tools, name):
    return index.open_dir(str(tools.project.workspaces[0].folder.path), indexname=name)


@pytest.mark.parametrize("kind", ["docs", "code"])
@pytest.mark.parametrize("terms", [["token"], ["cach", "адрес", "widget"], ["index", "absent"]])
def test_searcher_gives_our_documents_and_scores(editor, kind, terms):
    corpus = Corpus(editor.new_call().snapshot(kind), kind)
    scores = np.zeros(corpus.size)
    for postings in map(corpus.postings, terms):
        np.add.at(scores, postings.chunks, field_scores(corpus, postings, WEIGHTS))
    ours = {
        (corpus.chunk(n).file.path, corpus.chunk(n).line): scores[n] for n in scores.nonzero()[0].tolist()
    }
    asked = query.Or(
        [query.Term(f, term, boost=w) for term in terms for f, w in zip(FIELDS, WEIGHTS, strict=True)]
    )
    with open_whoosh(editor, kind).searcher(weighting=Weighting()) as searcher:
        theirs = {(hit["file"], hit["line"]): hit.score for hit in searcher.search(asked, limit=None)}
    assert len(ours) > 3
    assert ours == pytest.approx(theirs)


def test_searcher_answers_prefixes_and_negation(editor):
    asked = query.AndNot(query.Prefix("name", "tok"), query.Term("path", "absent"))
    with open_whoosh(editor, "code").searcher() as searcher:
        theirs = sorted(hit["label"] for hit in searcher.search(asked, limit=None))
    matches = editor.data("search_in_files", query="def token_", output="files")["files"]
    assert theirs == sorted(f"token_{path[len('docs/m') : -len('.py')]}" for path in matches) != []


def test_searcher_gives_the_stored_files(editor, root):
    with open_whoosh(editor, "files").searcher() as searcher:
        stored = {hit["path"]: hit["text"] for hit in searcher.search(query.Every(), limit=None)}
    assert stored["docs/m3.py"] == (root / "docs/m3.py").read_text("utf-8")


def test_whoosh_sees_deletions(editor, root, local):
    editor.close()
    (root / "docs/m3.py").unlink()
    again = local(root, role="editor", watch=False)
    again.data("index_status")
    again.project.save()
    with open_whoosh(again, "files").searcher() as searcher:
        assert searcher.doc_count_all() - searcher.doc_count() == 1
        assert "docs/m3.py" not in {fields["path"] for fields in searcher.all_stored_fields()}
