"""How often `search_code`, given a whole bug report, finds what the report's fix changed.

    python -m benchmarks.bug_reports TREES CASES [--misses]

CASES is a JSON list of {id, archive, issue, files, lines}. TREES holds each archive, unpacked into a folder
NAME-VERSION; a wheel goes into that folder's lib/. Every second archive, by name, is held out.
A report counts if any file, or any definition, that its fix changed is found. Only the ten results count.
"""

import json
import re
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from benchmarks.code_search import HELD_OUT, Row, parser_of, part_of, searching

_SHORT_LINES = 300  # a class holds every change to its members, and tells little of where that is


def root_of(archive: str, trees: Path) -> Path:
    return trees / re.split(r"\.tar\.gz|\.zip|-(?:cp|py)\d", archive)[0]


def judge(case: Row, results: list[Row] | None) -> dict[str, bool]:
    files = list(dict.fromkeys(result["file"] for result in results or ()))
    return {
        "refused": results is None,
        "file first": any(file in case["files"] for file in files[:1]),
        "in five results": any(result["file"] in case["files"] for result in (results or [])[:5]),
        "in five files": any(file in case["files"] for file in files[:5]),
        "definition in ten": any(_is_changed(case, result) for result in results or ()),
        f"one of under {_SHORT_LINES} lines": any(
            _is_changed(case, each) and each["end_line"] - each["line"] < _SHORT_LINES
            for each in results or ()
        ),
    }


def _is_changed(case: Row, result: Row) -> bool:
    changed = case["lines"].get(result["file"], ())
    return any(result["line"] <= last and result["end_line"] >= first for first, last in changed)


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("cases", type=Path)
    options = parser.parse_args()
    cases = json.loads(options.cases.read_text("utf-8"))
    verdicts, seconds = defaultdict(list), []
    for place, archive in enumerate(sorted({case["archive"] for case in cases})):
        with searching(root_of(archive, options.trees), options.index_dir) as ask:
            ask("wait for the index")
            for case in (each for each in cases if each["archive"] == archive):
                start = time.process_time()
                verdict = judge(case, results := ask(case["issue"]))
                seconds.append(time.process_time() - start)
                for group in (part_of(place), "all"):
                    verdicts[group].append(verdict)
                if options.misses and part_of(place) != HELD_OUT and not verdict["file first"]:
                    print(f"  {case['id']}: {case['files']}, not {[each['file'] for each in results or ()]}")
    for group, own in sorted(verdicts.items()):
        shares = (f"{measure} {mean(each[measure] for each in own):.1%}" for measure in own[0])
        print(f"{group} ({len(own)} reports):", ", ".join(shares))
    print(f"CPU time of a call: median {median(seconds) * 1000:.0f} ms, most {max(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
