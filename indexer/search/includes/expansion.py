"""A page's text with what it includes written in.

A directive whose target is missing, private or outside the root stays as it is written, so all look alike.
"""

from typing import NamedTuple

from indexer.analysis.documents.payloads import without_payloads
from indexer.deadline import Deadline
from indexer.search.includes.cuts import Lines, chosen_lines
from indexer.search.includes.directives import Directive, Include, directives_in, may_include
from indexer.search.includes.targets import Targets
from indexer.store.snapshot import File, Snapshot
from indexer.text.formats import is_binary_document

LARGEST_BYTES = 256 * 1024  # while a larger file keeps changing, the index may hold an older text of it
MOST_CHARS = 2_000_000  # that one page gains
MOST_INCLUDES = 1000
DEEPEST = 8
_LEAST_PART = 500  # characters; less of a long page is not worth showing
_INCLUDING = ("markdown", "mdx", "rst", "text")
_Step = tuple[str, str]  # a file's path, and the options that chose its lines


class Expanded(NamedTuple):
    text: str
    origins: list[int]  # for each line, the index of the line of the given text that it stands for
    files: list[File]  # those that it includes


def expand(snapshot: Snapshot, page: File, text: str, room: int = MOST_CHARS) -> Expanded:
    """The text gains at most `room` characters. What does not fit is named, with its lines."""
    if page.format not in _INCLUDING or not may_include(text):
        return Expanded(text, list(range(text.count("\n") + 1)), [])
    expansion = _Expansion(snapshot, page, room)
    lines = expansion.lines(page, text.split("\n"), ((page.path, ""),))
    return Expanded("\n".join(line for _, line in lines), [index for index, _ in lines], expansion.files)


class _Expansion:
    def __init__(self, snapshot: Snapshot, page: File, room: int) -> None:
        self._snapshot, self._targets, self._room = snapshot, Targets(snapshot, page), room
        self._is_rst = page.format in ("rst", "text")
        self._left = MOST_INCLUDES
        self.files: list[File] = []

    def lines(self, holder: File, lines: list[str], trail: tuple[_Step, ...]) -> list[tuple[int, str]]:
        """Each with the index of the line that it stands for."""
        written, done = list[tuple[int, str]](), 0
        for directive in directives_in(lines, rst=self._is_rst and holder.format != "markdown"):
            shown = [self._included(holder, directive, include, trail) for include in directive.includes]
            kept = directive.end if directive.is_inline or not all(shown) else directive.start
            written += enumerate(lines[done:kept], done)
            texts = [(directive.lead + line).rstrip() for each in shown for line in each]
            written += ((directive.start, text) for text in texts[:-1])
            written += ((directive.end - 1, text) for text in texts[-1:])
            done = directive.end
        return [*written, *enumerate(lines[done:], done)]

    def _included(
        self, holder: File, directive: Directive, include: Include, trail: tuple[_Step, ...]
    ) -> list[str]:
        Deadline.current().check()
        self._left -= 1
        if self._left < 0 or len(trail) > DEEPEST or not (file := self._targets.find(include, holder)):
            return []
        if self._snapshot.documents_only and not file.format:
            return []
        step = file.path, "".join(include.options.values())
        if step in trail or is_binary_document(file.path) or file.path.lower().endswith(".svg"):
            return []
        self.files.append(file)
        if file.size > LARGEST_BYTES:
            return self._taken(directive, [f"[Not shown, as it is too long: {_name(file)}]"])
        if not (chosen := _trimmed(chosen_lines(self._snapshot, file, include.options))):
            return []
        texts = without_payloads("\n".join(text for _, text in chosen)).split("\n")
        if include.is_code or directive.in_fence:
            framed = texts if directive.in_fence else [_label(file, chosen), *_fenced(texts, file, include)]
            return self._taken(directive, framed) or self._taken(directive, [_left_out(file, chosen)])
        count = self._fitting(directive, texts, 2 * len(_left_out(file, chosen)))
        frame = [_label(file, chosen[:count]), ""] if count else []
        rest = ["", _left_out(file, chosen[count:])][not count :] if count < len(chosen) else []
        if not self._taken(directive, [*frame, *texts[:count], *rest]):
            return []
        return [*frame, *(text for _, text in self.lines(file, texts[:count], (*trail, step))), *rest]

    def _fitting(self, directive: Directive, texts: list[str], reserve: int) -> int:
        """How many lines of prose to show: all, or the blocks that fit."""
        room, count, fences = self._room - reserve, 0, 0
        for index, text in enumerate(texts):
            if (room := room - len(directive.lead + text) - 1) < 0:
                return count if self._room >= _LEAST_PART else 0
            fences += text.lstrip().startswith(("```", "~~~"))
            count = count if text.strip() or fences % 2 else index
        return len(texts)

    def _taken(self, directive: Directive, lines: list[str]) -> list[str]:
        """These lines, if there is room for them."""
        if (size := sum(map(len, lines)) + (len(directive.lead) + 1) * len(lines)) > self._room:
            return []
        self._room -= size
        return lines


def _trimmed(lines: Lines) -> Lines:
    filled = [index for index, (_, text) in enumerate(lines) if text.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _fenced(texts: list[str], file: File, include: Include) -> list[str]:
    fence = "````" if any("```" in text for text in texts) else "```"
    _, dot, extension = file.path.rpartition("/")[2].rpartition(".")
    return [
        fence + (include.options.get("language") or include.options.get("code") or (dot and extension)),
        *texts,
        fence,
    ]


def _name(file: File) -> str:
    """Outside the root, a document is known by its id."""
    return file.view.origin.prefix + file.row.id if file.view.origin.external and file.row else file.path


def _place(file: File, lines: Lines) -> str:
    return f"{_name(file)}:{min(lines)[0]}-{max(lines)[0]}"


def _label(file: File, lines: Lines) -> str:
    return f"[Included from {_place(file, lines)}]"


def _left_out(file: File, lines: Lines) -> str:
    return f"[Included, but does not fit: {_place(file, lines)}]"
