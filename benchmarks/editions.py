"""Whether answers come from the right version and language, once.

    python -m benchmarks.editions [--pnpm DIR] [--feature-sliced DIR] [--vitepress DIR] [--show]

The folders are checkouts of pnpm/pnpm.io, feature-sliced/documentation and vuejs/vitepress. The questions, in
`edition_questions.json`, are model-written. A result's version and language are read from its path by each
site's own rule, not taken from the answer. Needs the `bench` extra. Exits 1 if a target is missed.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.docs_relevance import Docs, Report, served


class Site(NamedTuple):
    edition: re.Pattern[str]  # the part of a path that names a version or a language
    asked_by: str  # the question's key
    default: str


SITES = {
    "pnpm": Site(re.compile(r"^versioned_docs\w*/version-([^/]+)/"), "version", "current"),
    "feature-sliced": Site(re.compile(r"(?<=^src/content/docs/)(\w\w)/|\.(ru)(?=\.md$)"), "lang", "en"),
    "vitepress": Site(re.compile(r"(?<=^docs/)(\w\w)/"), "lang", "en"),
}


def edition_of(site: Site, path: str) -> str:
    match = site.edition.search(path)
    return match[match.lastindex].replace("kr", "ko") if match else site.default


def judge(report: Report, name: str, docs: Docs, show: bool) -> None:
    site = SITES[name]
    questions = json.loads(Path(__file__).with_name("edition_questions.json").read_bytes())[name]
    first = strays = twins = found = total = 0
    for question in questions:
        wanted = question.get(site.asked_by, site.default)
        context = docs.ask("get_doc_context", topic=question["query"])
        results = docs.ask("search_docs", query=question["query"])["results"]
        paths = list(dict.fromkeys(each["file"] for each in [*context["sources"], *results]))
        editions = [edition_of(site, path) for path in paths]
        first += editions[:1] == [wanted]
        strays += sum(edition not in (wanted, site.default) for edition in editions)
        twins += len(paths) - len({site.edition.sub("", path).removeprefix("docs/") for path in paths})
        found, total = found + context["found"], total + len(paths)
        if show:
            print(f"    {question['query']}  ->  {' '.join(paths)}")
    report.line(
        f"{name}, first in the right edition", f"{first} of {len(questions)}", first == len(questions)
    )
    report.line(f"{name}, pages of another edition", f"{strays} of {total}", not strays)
    report.line(f"{name}, pages beside their own copy", f"{twins} of {total}", not twins)
    report.line(f"{name}, found", f"{found} of {len(questions)}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in SITES:
        parser.add_argument(f"--{name}", dest=name, type=Path, metavar="DIR")
    parser.add_argument("--show", action="store_true", help="list each question's pages")
    arguments = vars(parser.parse_args())
    report = Report(misses=False)
    for name in filter(arguments.get, SITES):
        with tempfile.TemporaryDirectory() as scratch, served(arguments[name], Path(scratch)) as docs:
            judge(report, name, docs, arguments["show"])
    return 0 if report.passed else 1


if __name__ == "__main__":
    sys.exit(main())
