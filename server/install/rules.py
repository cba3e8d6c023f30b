"""The marked block in a client's instruction file that tells its agent when to choose this server.

The first marker lists the clients that asked for the block, since their files may be links to one another.
"""

import os
import re
from collections.abc import Set
from pathlib import Path

from server.install.clients import CLIENTS
from server.install.text_file import TextFile

_ADVICE = {
    "code": [
        "- To find text or a regex, call `search_project_files` or `search_in_files` rather than grep.",
        "- To find code by what it does, call `search_code`. For a name's definition and callers, call",
        "  `find_symbol_usages`.",
        "- Rather than read a whole file, call `get_file_outline`, or `read_file_snippet` with a `symbol`.",
        "- For a library's API at the installed version, give any of these tools its name as package.",
    ],
    "docs": [
        "- For a question that the documentation may answer, call `get_doc_context`, and cite its sources."
    ],
    "memory": ["- Keep what a later session should know with `save`, and look for it with `search_memory`."],
}
_INTRODUCTION = (
    "The MCP server `kartoteka` has an index of this project that follows each edit. Try it first:"
)
_CAVEAT = "It does not see ignored files, binary files or secrets."
_MARKER = re.compile(r"(?<![^\r\n])[ \t]*<!-- kartoteka:(begin|end)((?: [\w-]+)*?) -->[ \t]*(?![^\r\n])")
_LINE_END = re.compile(r"\r\n?|\n")
_CURSOR_HEAD = "---\ndescription: When to use Kartoteka\nalwaysApply: true\n---\n"
_IMPORT = "@AGENTS.md"


def advice(toolsets: Set[str]) -> list[str]:
    tips = [line for toolset, lines in _ADVICE.items() if toolset in toolsets for line in lines]
    return ["## Kartoteka", "", _INTRODUCTION, "", *tips, "", _CAVEAT]


def rules_paths(client: str, root: Path) -> list[Path]:
    """The client's instruction files that are there, the strongest first; or else the one to create."""
    paths = [root / name for name in CLIENTS[client].rules_files]
    return [path for path in paths if os.path.lexists(path)] or paths[-1:]


class RulesFile(TextFile):
    def __init__(self, client: str, path: Path, root: Path, by_hand: str) -> None:
        super().__init__(path, root, by_hand)
        self._client = client
        self._head = _CURSOR_HEAD if path.suffix == ".mdc" else ""
        # Claude Code reads AGENTS.md only where there is no CLAUDE.md, so a new one must bring it in.
        self._hides_agents = (
            client == "claude-code" and self.content is None and (root / "AGENTS.md").is_file()
        )

    def installed(self, toolsets: Set[str]) -> bytes:
        return self.edited(lambda text: self._with_block(text, advice(toolsets)))

    def removed(self) -> bytes | None:
        """Its content without the block; None if the file is there only for that."""
        if not self.content or b"kartoteka:" not in self.content.replace(b"\0", b""):
            return self.content
        rest = self.edited(self._without_block)
        is_ours = rest.replace(b"\r", b"") == self._head.encode() and not self.content.startswith(
            (b"\n", b"\r")
        )
        return None if is_ours else rest

    def _with_block(self, text: str, lines: list[str]) -> str:
        newline = next(iter(_LINE_END.findall(text)), "\n")
        start, end, clients = _find(text) or (0, 0, set())
        imports = self._hides_agents or _IMPORT in text[start:end].splitlines()
        marked = [
            _begin({*clients, self._client}),
            *[_IMPORT, ""] * imports,
            *lines,
            "<!-- kartoteka:end -->",
        ]
        block = newline.join(marked)
        if end:
            return text[:start] + block + text[end:]
        if self.content is None:
            return f"{self._head}{block}\n"
        # Either way two line ends are added, so that taking two away gives back the text as it was.
        is_ended = not text or text.endswith(("\n", "\r"))
        return text + newline + (block + newline if is_ended else newline + block)

    def _without_block(self, text: str) -> str:
        if not (found := _find(text)):
            return text
        start, end, clients = found
        if others := clients - {self._client}:
            return text[:start] + _MARKER.sub(_begin(others), text[start:end], count=1) + text[end:]
        before, after = text[:start], text[end:]
        newline = next(iter(_LINE_END.findall(text[start:])))
        if not after:
            return before.removesuffix(newline).removesuffix(newline)
        ends_blank = not before.removesuffix(newline)[-1:].strip("\r\n")
        return (before.removesuffix(newline) if ends_blank else before) + after.removeprefix(newline)


def _begin(clients: Set[str]) -> str:
    return f"<!-- kartoteka:begin {' '.join(sorted(clients))} -->"


def _find(text: str) -> tuple[int, int, set[str]] | None:
    """The block's start and end, and its clients."""
    if not (markers := list(_MARKER.finditer(text))):
        return None
    if [marker[1] for marker in markers] != ["begin", "end"]:
        lines = ", ".join(str(len(_LINE_END.findall(text, 0, marker.start())) + 1) for marker in markers)
        raise ValueError(f"it must have one kartoteka:begin and then one kartoteka:end (see line {lines})")
    return markers[0].start(), markers[1].end(), set(markers[0][2].split())
