"""Questions about installed packages through MCP: whether one call answers each, and how long calls take.

    python -m benchmarks.packages PYTHON_PROJECT TYPESCRIPT_PROJECT [--only questions|times]

The questions and the text that a right answer holds are model-written: package_questions.json. Set-up:

    in a checkout of FastAPI:  uv venv; uv pip install httpx starlette pydantic pyyaml types-PyYAML protobuf
                               pillow jinja2 itsdangerous click requests
                               uv venv .tox/old; uv pip install --python .tox/old httpx==0.23.3
    in a checkout of umami:    npm install --ignore-scripts date-fns-tz@1.3.8 zod3@npm:zod@3.22.4

"First" is the first call on a package, with no index of it, by a server that has indexed the project. "Later"
is the median of the same call, beside that of a server whose root is a copy of the package.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.wire import Kartoteka, timed

QUESTIONS = json.loads(Path(__file__).with_name("package_questions.json").read_bytes())
REPEATS = 30
SETTLING_SECONDS = 3  # for what a first call leaves running
# A package, where it lies, and the words for a text, a symbol and a question.
TIMED = {
    "python": (
        "httpx",
        ".venv/lib/*/site-packages/httpx",
        "follow_redirects",
        "Client.send",
        "set a timeout",
    ),
    "typescript": (
        "zod",
        "node_modules/zod",
        "invalid_union",
        "discriminatedUnion",
        "parse without throwing",
    ),
}


def calls(text, symbol, question):
    return {
        "search_project_files": {"query": text},
        "read_file_snippet": {"symbol": symbol},
        "find_symbol_usages": {"symbol": symbol},
        "get_doc_context": {"topic": question},
        "search_code": {"query": question},
    }


def served(root, scratch):
    server = Kartoteka(root, scratch, answers="compact")
    server.wait_ready()
    return server


def ask(root, scratch, questions):
    right = 0
    with served(root, scratch) as server:
        for each in questions:
            seconds, result = timed(server.call, each["tool"], **each["arguments"])
            text = result["content"][0]["text"]
            right += (is_right := each["holds"] in text)
            asked = " ".join(each["arguments"].values())
            print(
                f"| {asked} | {'right' if is_right else 'WRONG'} | {len(text):,} | {seconds:.2f} s |",
                flush=True,
            )
    print(f"\n{right} of {len(questions)} right in one call\n")


def time_calls(root, scratch, package, place, *words):
    copy = shutil.copytree(next(root.glob(place)), scratch / "copy" / package)
    print(f"| {package} | First | Later | As a project | Ratio |\n|---|---|---|---|---|")
    with served(copy, scratch / "peer") as peer:
        for tool, arguments in calls(*words).items():
            for folder in list(scratch.glob("own/**/packages")):
                shutil.rmtree(folder)
            with served(root, scratch / "own") as server:
                first, _ = timed(server.data, tool, package=package, **arguments)
                time.sleep(SETTLING_SECONDS)
                pairs = [
                    (
                        timed(server.data, tool, package=package, **arguments)[0],
                        timed(peer.data, tool, **arguments)[0],
                    )
                    for _ in range(REPEATS)
                ]
            later, own = (statistics.median(each) * 1000 for each in zip(*pairs, strict=True))
            print(
                f"| `{tool}` | {first:.2f} s | {later:.1f} ms | {own:.1f} ms | {later / own:.2f} |",
                flush=True,
            )
    print()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for language in QUESTIONS:
        parser.add_argument(language, type=Path)
    parser.add_argument("--only", choices=["questions", "times"])
    options = parser.parse_args()
    for language, questions in QUESTIONS.items():
        root = getattr(options, language).resolve()
        with tempfile.TemporaryDirectory() as folder:
            if options.only != "times":
                print(f"| {root.name} | Answer | Characters | Time |\n|---|---|---|---|")
                ask(root, Path(folder, "own"), questions)
            if options.only != "questions":
                time_calls(root, Path(folder), *TIMED[language])


if __name__ == "__main__":
    main()
