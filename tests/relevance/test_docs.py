"""A ranking change must not break what works. The benchmarks measure more; this fails in CI."""

import os

import pytest

from tests.relevance.handbook import FOREIGN, IN_ITS_WORDS, PAGES, PARAPHRASES, filler
from tests.support import run, write

HUB_MODEL = os.environ.get("KARTOTEKA_TEST_MODEL")


def handbook(root, extra=None):
    write(root, {f"docs/{name}.md": text for name, text in (PAGES | (extra or {})).items()})


def misses(tools, questions):
    """Those whose page is not the one that is returned."""
    answers = {question: tools.data("get_doc_context", topic=question) for question in questions}
    return {
        question: answer["matched_file"]
        for question, answer in answers.items()
        if answer["matched_file"] != f"docs/{questions[question]}.md"
    }


def accepted(tools):
    return [question for question in FOREIGN if tools.data("get_doc_context", topic=question)["found"]]


@pytest.mark.parametrize("seed", range(2))
def test_questions_in_the_pages_words_find_them(root, local, seed):
    handbook(root, filler(seed, 30))
    assert misses(local(root), IN_ITS_WORDS) == {}


def test_questions_about_what_no_page_has_are_declined(root, local):
    handbook(root)
    tools = local(root)
    assert accepted(tools) == []
    assert 'No document has "LDAP"' in tools.data("get_doc_context", topic=FOREIGN[0])["hint"]


def test_a_name_that_no_page_has_is_not_corrected_to_another(root, local):
    write(root, {"docs/a.md": "# Transport\n\nServe the site over HTTPS."})
    assert not local(root).data("get_doc_context", topic="serve the site over HTTPX")["found"]


@pytest.mark.skipif(not HUB_MODEL, reason="KARTOTEKA_TEST_MODEL names a model to download")
def test_a_model_from_the_hub_finds_paraphrases_and_loses_nothing(root, local):
    handbook(root)
    fetched = run("model", "get", HUB_MODEL)
    assert (fetched.returncode, f"--embeddings {HUB_MODEL}" in fetched.stdout) == (0, True), fetched.stderr
    assert len(misses(local(root), PARAPHRASES)) >= 8
    tools = local(root, embeddings=HUB_MODEL)
    tools.wait_ready()
    assert len(wrong := misses(tools, PARAPHRASES)) <= 3, wrong
    assert misses(tools, IN_ITS_WORDS) == {}
    assert accepted(tools) == []
