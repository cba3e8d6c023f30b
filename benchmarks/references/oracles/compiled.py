"""What the oracles share that read a compiler's output, where not every call of the source is left."""

import re
import sys
from pathlib import Path

_CALL = re.compile(r"(?<!fn )(?<!fun )\b(\w+)(?:(?:::)?<[^()]*>)?(?:\(| \{)")


def read_files() -> dict[str, list[str]]:
    """The lines of those named on stdin."""
    return {path: Path(path).read_text("utf-8").split("\n") for path in sys.stdin.read().splitlines()}


def print_rows(files: dict[str, list[str]], rows: set[tuple]) -> None:
    """What looks like a call and was not compiled as one, as inlined and disabled code is not, is unbound."""
    bound = {row[1:4] for row in rows if row[0] == "call"}
    for path, lines in files.items():
        rows.add(("file", path))
        written = {
            (path, number, name) for number, line in enumerate(lines, 1) for name in _CALL.findall(line)
        }
        rows.update(("call", *call, "", "", "") for call in written - bound)
    print("\n".join("\t".join(map(str, row)) for row in rows))
