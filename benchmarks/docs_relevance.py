"""How well the docs tools answer, beside plain BM25, and how honestly they say "no source".

    python -m benchmarks.docs_relevance DATA [DJANGO] [--misses]

DATA holds `xquad/{en,ru}.json`, lists of `{title, paragraphs: [{text, questions}]}`, and `aws-docs/` with
`documents.tar.xz` and `questions.json`, a list of `{query, document}`. DJANGO is Django 5.2's source tree;
its questions, in `django_questions.json`, are model-labelled. Needs the `bench` extra.

On XQuAD the right answer is a section, and the rank is that of `search_docs`. Elsewhere it is a page, and the
rank counts distinct pages, as BM25 over whole pages does. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import shutil
import statistics
import sys
import tarfile
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import bm25s
import Stemmer

from benchmarks.peers import ripgrep
from benchmarks.wire import Kartoteka, timed
from server.call import Call, Caller, open_project
from server.envelope import invoke
from server.settings import load_settings
from server.tools.registry import tools_of

DEPTH = 10
SECTIONS_FOR_PAGES = 80  # enough sections to hold ten pages
AWS_MARGIN = 0.05
LEAST_FOUND = 0.95
LEAST_REFUSED = 0.9
LEAST_DJANGO = 24
COMMAND_QUESTION = "how do I write a custom management command"
COMMAND_PAGE = "docs/howto/custom-management-commands.txt"


class Case(NamedTuple):
    query: str
    right: Sequence[str]


class Docs:
    """The docs tools on one folder, as a reader calls them."""

    def __init__(self, root: Path, index: Path, model: str = "none") -> None:
        self._settings = load_settings({"root": [str(root)], "index_dir": str(index), "embeddings": model})
        self.project = open_project(self._settings, watch=True)
        self._tools = tools_of(["docs"])

    def ask(self, tool: str, **arguments: object) -> Any:
        caller = Caller(self._settings.role, self._settings.toolsets)
        envelope = invoke(
            self._tools[tool], Call(self.project, self._settings, caller, patience=600), arguments
        )
        assert envelope["status"] == "success" and "incomplete" not in envelope["data"], envelope
        return envelope["data"]

    def await_vectors(self) -> None:
        self.ask("search_docs", query="anything")
        while self.ask("index_status")["state"] == "building":
            time.sleep(1)

    def close(self) -> None:
        self.project.close()

    def sections(self, query: str) -> list[str]:
        results = self.ask("search_docs", query=query, max_results=DEPTH)["results"]
        return [f"{result['file']}:{result['line']}" for result in results]

    def pages(self, query: str) -> list[str]:
        results = self.ask("search_docs", query=query, max_results=SECTIONS_FOR_PAGES)["results"]
        return list(dict.fromkeys(result["file"] for result in results))

    def found(self, cases: Sequence[Case]) -> float:
        return statistics.mean(self.ask("get_doc_context", topic=case.query)["found"] for case in cases)

    def milliseconds(self, cases: Sequence[Case]) -> float:
        times = []
        for case in cases:
            began = time.perf_counter()
            self.ask("get_doc_context", topic=case.query)
            times.append(time.perf_counter() - began)
        return 1000 * statistics.median(times)


def served(root: Path, scratch: Path) -> closing[Docs]:
    return closing(Docs(root, scratch / "index"))


def rank(case: Case, answers: Sequence[str]) -> int | None:
    return next((place for place, answer in enumerate(answers[:DEPTH], 1) if answer in case.right), None)


def mrr(cases: Sequence[Case], answers: Sequence[Sequence[str]]) -> float:
    return statistics.mean(1 / place if place else 0 for place in map(rank, cases, answers))


def plain_bm25(texts: Mapping[str, str], cases: Sequence[Case], language: str) -> float:
    """The best of bm25s with and without stemming and stop words, so that the baseline is not a weak one."""
    names, figures = list(texts), []
    for stemmer in (None, Stemmer.Stemmer(language)):
        for stopwords in (None, language):
            options = {"stemmer": stemmer, "stopwords": stopwords, "show_progress": False}
            retriever = bm25s.BM25()
            retriever.index(bm25s.tokenize(list(texts.values()), **options), show_progress=False)
            queries = bm25s.tokenize([case.query for case in cases], **options)
            numbers, _ = retriever.retrieve(queries, k=DEPTH, show_progress=False)
            figures.append(mrr(cases, [[names[number] for number in row] for row in numbers]))
    return max(figures)


def write_xquad(source: Path, root: Path) -> tuple[dict[str, str], list[Case]]:
    """One file an article and one section a paragraph. Returns each section's text, and the questions."""
    root.mkdir()
    texts, cases = {}, []
    for number, article in enumerate(json.loads(source.read_bytes())):
        name, lines = f"{number:02}.md", [f"# {article['title'].replace('_', ' ')}", ""]
        for place, paragraph in enumerate(article["paragraphs"], 1):
            section = f"{name}:{len(lines) + 1}"
            texts[section] = " ".join(paragraph["text"].split())
            lines += [f"## {place}", "", texts[section], ""]
            cases += [Case(question, [section]) for question in paragraph["questions"]]
        (root / name).write_text("\n".join(lines), "utf-8")
    return texts, cases


class Report:
    def __init__(self, misses: bool) -> None:
        self._misses = misses
        self.passed = True

    def line(self, name: str, figures: str, met: bool = True) -> None:
        self.passed &= met
        print(f"{name:<44}{figures}{'' if met else '   MISSED'}", flush=True)

    def misses(self, cases: Sequence[Case], answers: Sequence[Sequence[str]]) -> None:
        for case, own in zip(cases, answers, strict=True):
            if self._misses and (place := rank(case, own)) != 1:
                print(f"    {place or '-':>2}  {case.query}  ->  {''.join(own[:1])}")


def xquad(report: Report, source: Path, language: str, scratch: Path) -> list[Case]:
    texts, cases = write_xquad(source, scratch / language)
    with served(scratch / language, scratch) as docs:
        ours, found = mrr(cases, [docs.sections(case.query) for case in cases]), docs.found(cases)
    plain = plain_bm25(texts, cases, language)
    report.line(f"XQuAD {language}, MRR@10", f"{ours:.3f}   BM25 {plain:.3f}", ours >= plain)
    report.line(f"XQuAD {language}, found", f"{found:.1%} of {len(cases)}")
    return cases


def aws(report: Report, folder: Path, foreign: Sequence[Case], scratch: Path) -> None:
    with tarfile.open(folder / "documents.tar.xz") as archive:
        archive.extractall(scratch / "aws", filter="data")
    root = scratch / "aws" / "documents"
    questions = json.loads((folder / "questions.json").read_bytes())
    cases = [Case(question["query"], [question["document"]]) for question in questions]
    with served(root, scratch) as docs:
        refused, took = 1 - docs.found(foreign), docs.milliseconds(cases)
        answers, found = [docs.pages(case.query) for case in cases], docs.found(cases)
    texts = {
        page.relative_to(root).as_posix(): page.read_text("utf-8") for page in sorted(root.rglob("*.md"))
    }
    ours, plain = mrr(cases, answers), plain_bm25(texts, cases, "english")
    report.line("AWS, MRR@10", f"{ours:.3f}   BM25 {plain:.3f}", ours >= plain + AWS_MARGIN)
    report.misses(cases, answers)
    report.line("AWS, found for its own questions", f"{found:.1%} of {len(cases)}", found >= LEAST_FOUND)
    report.line("AWS, no source for XQuAD's", f"{refused:.1%} of {len(foreign)}", refused >= LEAST_REFUSED)
    report.line("AWS, get_doc_context in process, median", f"{took:.1f} ms, each question new")
    if shutil.which("rg"):
        through_mcp(report, root, cases, scratch / "timed")


def through_mcp(report: Report, root: Path, cases: Sequence[Case], scratch: Path) -> None:
    with Kartoteka(root, scratch) as server:
        server.wait_saved()
        server.data("get_doc_context", topic="warm up")
        ours = statistics.median(timed(server.data, "get_doc_context", topic=case.query)[0] for case in cases)
    scan = statistics.median(ripgrep(root, f"no_such_text_{n}")[0] for n in range(15))
    figure = f"{ours * 1000:.1f} ms, {ours / scan:.2f} of a ripgrep scan"
    report.line("AWS, get_doc_context through MCP, median", figure, ours < scan / 2)


def django(report: Report, root: Path, foreign: Sequence[Case], scratch: Path) -> None:
    questions = json.loads(Path(__file__).with_name("django_questions.json").read_bytes())["questions"]
    cases = [Case(entry["query"], [f"docs/{page}" for page in entry["pages"]]) for entry in questions]
    with served(root, scratch) as docs:
        first = docs.ask("get_doc_context", topic=COMMAND_QUESTION)["matched_file"]
        answers = [docs.pages(case.query) for case in cases]
        found, refused = docs.found(cases), 1 - docs.found(foreign)
    right = sum(place == 1 for place in map(rank, cases, answers))
    report.line("Django, the management command question", str(first), first == COMMAND_PAGE)
    report.line(
        "Django, right page first (model-labelled)", f"{right} of {len(cases)}", right >= LEAST_DJANGO
    )
    report.misses(cases, answers)
    report.line("Django, found for its own questions", f"{found:.1%} of {len(cases)}")
    report.line("Django, no source for XQuAD's", f"{refused:.1%} of {len(foreign)}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("django", type=Path, nargs="?")
    parser.add_argument("--misses", action="store_true", help="list the questions whose page is not first")
    arguments = parser.parse_args()
    report = Report(arguments.misses)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in [name for name in os.environ if name.startswith("KARTOTEKA_")]:
            del os.environ[name]
        english = xquad(report, arguments.data / "xquad" / "en.json", "english", scratch)
        xquad(report, arguments.data / "xquad" / "ru.json", "russian", scratch)
        aws(report, arguments.data / "aws-docs", english, scratch)
        if arguments.django:
            django(report, arguments.django, english, scratch)
    return 0 if report.passed else 1


if __name__ == "__main__":
    sys.exit(main())
