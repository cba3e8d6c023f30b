"""Everyday tasks: the calls and characters of compact answers, beside those of ripgrep and reading.

    python -m benchmarks.tasks DATA TREES [--only N]... [--show] [--scratch DIR]

DATA holds tasks.json, a list of `{project, version, task, right_answer, ripgrep, ripgrep_characters}`. TREES
holds each project at that version, in a folder named after it or its owner: miniflux with its history, and
umami with date-fns-tz 1.3.8 in node_modules. The calls in `task_calls.json` go through MCP, and their whole
text counts. Exits 1 if a fact is missing, or if the calls or characters in all miss their target.
"""

import argparse
import json
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.wire import Kartoteka

TARGET_SHARE = 0.6  # of ripgrep's characters
_PLACE = re.compile(r"(\S+):(\d+(?:,\d+)*)")


class Outcome(NamedTuple):
    calls: int
    characters: int
    their_calls: int
    their_characters: int

    def __str__(self) -> str:
        return "{:>5}{:>8,}{:>8}{:>8,}".format(*self)


def total_of(outcomes: list[Outcome]) -> Outcome:
    return Outcome(*map(sum, zip(*outcomes, strict=True)))


def places(value: Any, file: str = "") -> Iterator[tuple[str, int]]:
    """The file and the number of each line that a compact answer shows or cites."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from places(inner, key)
    elif isinstance(value, list):
        yield from ((file, int(found[0])) for line in value if (found := re.match(r"\d+", str(line))))
    elif isinstance(value, str):
        yield from ((path, int(line)) for path, line in re.findall(r"(\S+):(\d+)", value))


def holds(texts: list[str], fact: str, *, every: bool = True) -> bool:
    if not (place := _PLACE.fullmatch(fact)):
        return any(fact in text for text in texts)
    shown = (each for text in texts for each in places(json.loads(text)["data"]))
    lines = {line for file, line in shown if file.endswith(place[1])}
    return (all if every else any)(int(line) in lines for line in place[2].split(","))


def tree_of(trees: Path, project: str) -> Path:
    names = project.lower().split("/")
    for folder in sorted(trees.iterdir()):
        if re.sub(r"-[\d.]+$", "", folder.name.lower()) in names:
            return folder
    sys.exit(f"{trees} has no folder for {project}.")


def replay(server: Kartoteka, script: dict[str, Any], *, show: bool) -> tuple[list[str], list[str]]:
    """The answers, and what is wrong with them."""
    texts = [server.call(tool, **arguments)["content"][0]["text"] for tool, arguments in script["calls"]]
    if show:
        print(*texts, sep="\n")
    faults = [f"lacks {fact}" for fact in script["facts"] if not holds(texts, fact)]
    faults += [f"has {fact}" for fact in script.get("absent", []) if holds(texts, fact, every=False)]
    return texts, faults + ["an error" for text in texts if json.loads(text)["error"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("trees", type=Path)
    parser.add_argument("--only", type=int, action="append", help="a task's number")
    parser.add_argument("--show", action="store_true", help="print the answers")
    parser.add_argument("--scratch", type=Path, help="keep the indexes here, for the next run")
    options = parser.parse_args()
    tasks = json.loads((options.data / "tasks.json").read_bytes())
    scripts = json.loads(Path(__file__).with_name("task_calls.json").read_bytes())["tasks"]
    groups, servers, right = defaultdict(list), {}, True
    print(f"{'':<64}    Kartoteka         ripgrep\n{'':<64}calls   chars   calls   chars")
    with ExitStack() as stack:
        scratch = options.scratch or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for number, task in enumerate(tasks, 1):
            if options.only and number not in options.only:
                continue
            title = f"{number:>2} {task['task'][:59]:<61}"
            script = scripts[str(number)]
            if (tree := tree_of(options.trees, task["project"])) not in servers:
                servers[tree] = stack.enter_context(Kartoteka(tree, scratch, answers="compact"))
                servers[tree].wait_ready()
            texts, faults = replay(servers[tree], script, show=options.show)
            outcome = Outcome(
                len(texts), sum(map(len, texts)), len(task["ripgrep"]), task["ripgrep_characters"]
            )
            groups[script.get("needs", "text alone")].append(outcome)
            right &= not faults
            print(f"{title}{outcome}   {'WRONG: ' + '; '.join(faults) if faults else 'right'}", flush=True)
    for needs, outcomes in groups.items():
        print(f"{f'{len(outcomes)} tasks that need {needs}':<64}{total_of(outcomes)}")
    total = total_of([each for outcomes in groups.values() for each in outcomes])
    share = total.characters / total.their_characters
    better = total.calls < total.their_calls and share <= TARGET_SHARE
    print(f"{'In all':<64}{total}   {share:.3f} of the characters{'' if better else '; MISSED'}")
    return 0 if right and (better or options.only) else 1


if __name__ == "__main__":
    sys.exit(main())
