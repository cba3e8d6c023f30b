"""Ranking documents by words alone and with a model: relevance, `found`, and what the model costs.

    python -m benchmarks.meaning DATA DJANGO PYTHON_DOCS [--embeddings MODEL] [--keep DIR]

DATA and DJANGO are as for `docs_relevance`. DATA also holds `python-docs/questions.json`, a list of
`{question, pages}`, and PYTHON_DOCS is the reStructuredText of Python 3.11's manual. Weights were chosen on
that set's even questions and on the tuning paraphrases. Embedding it all takes half an hour on two cores;
`--keep` holds the indexes and vectors for the next run. Needs the extras `bench` and `semantic`.
"""

import argparse
import json
import shutil
import statistics
import tarfile
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.docs_relevance import Case, Docs, mrr, write_xquad
from benchmarks.peers import ripgrep
from benchmarks.wire import Kartoteka, timed

PARAPHRASES = json.loads(Path(__file__).with_name("django_paraphrases.json").read_bytes())
LANGUAGES = {"English": "query", "Russian": "russian"}

Sets = dict[str, Sequence[Case]]


def django_cases(part: str, language: str) -> list[Case]:
    rows = PARAPHRASES[part]
    return [Case(row[LANGUAGES[language]], [f"docs/{page}" for page in row.get("pages", ())]) for row in rows]


def compare(
    root: Path, index: Path, model: str, own: Sets, foreign: Sets, *, by_section: bool = False
) -> None:
    with closing(Docs(root, index)) as plain, closing(Docs(root, index, model)) as fused:
        fused.await_vectors()
        for name, cases in own.items():
            rankers = [docs.sections if by_section else docs.pages for docs in (plain, fused)]
            before, after = (mrr(cases, [rank(case.query) for case in cases]) for rank in rankers)
            found = f"found {plain.found(cases):4.0%} {fused.found(cases):4.0%}"
            print(f"{name:<42}{len(cases):4}   MRR@10 {before:.3f} {after:.3f}   {found}", flush=True)
        for name, cases in foreign.items():
            declined = f"declined {1 - plain.found(cases):4.0%} {1 - fused.found(cases):4.0%}"
            print(f"  {name:<40}{len(cases):4}{declined:>42}", flush=True)


def relevance(data: Path, django: Path, python: Path, model: str, scratch: Path) -> None:
    print(f"{'Each pair is by words alone, then with ' + model}")
    xquad = {}
    for code in ("en", "ru"):
        shutil.rmtree(root := scratch / f"xquad-{code}", ignore_errors=True)
        xquad[code] = write_xquad(data / "xquad" / f"{code}.json", root)[1]
        compare(root, scratch / "index", model, {f"XQuAD {code}": xquad[code]}, {}, by_section=True)
    foreign: Sets = {f"foreign: XQuAD {code}": cases for code, cases in xquad.items()}

    paraphrases: Sets = {
        f"Django paraphrases, {part}, {language}": django_cases(part, language)
        for part in ("held_out", "tuning")
        for language in LANGUAGES
    }
    absent: Sets = {f"foreign: absent subjects, {each}": django_cases("foreign", each) for each in LANGUAGES}
    compare(django, scratch / "index", model, paraphrases, absent | foreign)

    rows = json.loads((data / "python-docs" / "questions.json").read_bytes())
    cases = [Case(row["question"], row["pages"]) for row in rows]
    compare(
        python, scratch / "index", model, {"Python, held out": cases[1::2], "Python, tuning": cases[::2]}, {}
    )

    if not (scratch / "aws").is_dir():
        with tarfile.open(data / "aws-docs" / "documents.tar.xz") as archive:
            archive.extractall(scratch / "aws", filter="data")
    rows = json.loads((data / "aws-docs" / "questions.json").read_bytes())
    cases = [Case(row["query"], [row["document"]]) for row in rows]
    compare(scratch / "aws" / "documents", scratch / "index", model, {"AWS": cases}, foreign)


def heap(server: Kartoteka) -> float:
    """Of all its processes, in MB."""
    total = 0
    for process in server.family():
        with suppress(psutil.Error):
            total += (memory := process.memory_info()).rss - memory.shared
    return total / 2**20


def cost(django: Path, model: str, scratch: Path) -> None:
    with Kartoteka(django, scratch, None, "--embeddings", model) as server:
        peak = 0.0
        while (status := server.data("index_status"))["state"] == "building":
            peak = max(peak, heap(server))
            time.sleep(1)
        took, passages = time.perf_counter() - server.spawned, status["embeddings"]["passages"]
        print(
            f"Django: {passages:,} passages embedded {took:.0f} s after the start; heap {peak:.0f} MB at most"
        )
        server.wait_saved()
        cases = [case for language in LANGUAGES for case in django_cases("held_out", language)]
        ours = statistics.median(timed(server.data, "get_doc_context", topic=case.query)[0] for case in cases)
        print(f"Heap while serving: {heap(server):.0f} MB")
    scan = statistics.median(ripgrep(django, f"no_such_text_{n}")[0] for n in range(15))
    print(
        f"get_doc_context through MCP, each question new: {ours * 1000:.1f} ms, {ours / scan:.2f} of a scan"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "django", "python_docs"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--embeddings", default="default", metavar="MODEL")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("--only", choices=["cost", "relevance"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (scratch := options.keep or Path(folder)).mkdir(parents=True, exist_ok=True)
        if options.only != "relevance":
            cost(options.django, options.embeddings, scratch)
        if options.only != "cost":
            relevance(options.data, options.django, options.python_docs, options.embeddings, scratch)


if __name__ == "__main__":
    main()
