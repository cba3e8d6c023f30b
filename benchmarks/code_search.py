"""What the benchmarks of `search_code` share: asking it, and keeping half of the data unseen."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from server.call import Call, Caller, open_project
from server.envelope import invoke
from server.settings import load_settings
from server.tools.registry import tools_of

DEPTH = 10
TUNED, HELD_OUT = "tuned", "held out"
_PATIENCE_SECONDS = 600

Row = dict[str, Any]
Ask = Callable[[str], list[Row] | None]
"""A query's results, or None if it is refused."""


@contextmanager
def searching(root: Path, index_dir: Path | None) -> Iterator[Ask]:
    with tempfile.TemporaryDirectory() as temporary:
        settings = load_settings({"root": [str(root)], "index_dir": str(index_dir or temporary)})
        project = open_project(settings, watch=False)
        caller, tool = Caller(settings.role, settings.toolsets), tools_of(["code"])["search_code"]

        def ask(query: str) -> list[Row] | None:
            call = Call(project, settings, caller, patience=_PATIENCE_SECONDS)
            envelope = invoke(tool, call, {"query": query})
            return None if envelope["error"] else envelope["data"]["results"][:DEPTH]

        try:
            yield ask
        finally:
            project.close()


def part_of(place: int) -> str:
    """Every second tree is held out: its misses are never listed, so no rule can come from them."""
    return HELD_OUT if place % 2 else TUNED


def parser_of(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trees", type=Path)
    parser.add_argument("--index-dir", type=Path, help="keep the indexes here between runs")
    parser.add_argument("--misses", action="store_true", help="list the misses in the tuned trees")
    return parser
