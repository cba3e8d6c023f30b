"""How faithfully files are read: legacy encodings, and the headings of the CommonMark examples.

    python -m benchmarks.fidelity DATA

DATA holds `encodings/raw/` with each text's right decoding under the same name in `encodings/utf8/`, and
`commonmark/examples.json`, a list of `{example, markdown, headings: [{level, text}]}`. Exits 1 on any miss.
"""

import argparse
import json
import sys
from pathlib import Path

from indexer.analysis.documents.split import split_document
from indexer.text.decoding import decode


def encodings(folder: Path) -> dict[str, bool]:
    return {
        file.name: decode(file.read_bytes()) == (folder / "utf8" / file.name).read_text("utf-8").encode()
        for file in sorted((folder / "raw").iterdir())
    }


def commonmark(folder: Path) -> dict[str, bool]:
    results = {}
    for example in json.loads((folder / "examples.json").read_bytes()):
        sections = split_document("example.md", example["markdown"]).sections
        found = [(section.level, section.headings[-1]) for section in sections if section.level]
        # A heading written over two lines is reported on one.
        expected = [(heading["level"], heading["text"].replace("\n", " ")) for heading in example["headings"]]
        results[f"example {example['example']}"] = found == expected
    return results


def report(name: str, results: dict[str, bool]) -> bool:
    print(f"{name}: {sum(results.values())} of {len(results)}")
    for case, right in results.items():
        if not right:
            print(f"  wrong: {case}")
    return all(results.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    data = parser.parse_args().data
    for needed in ("encodings/raw", "encodings/utf8", "commonmark/examples.json"):
        if not (data / needed).exists():
            parser.error(f"{data / needed} is missing; --help describes the data folder")
    decoded = report("Texts decoded exactly", encodings(data / "encodings"))
    split = report("CommonMark examples with the right headings", commonmark(data / "commonmark"))
    return 0 if decoded and split else 1


if __name__ == "__main__":
    sys.exit(main())
