"""A Jupyter notebook, cell by cell: prose, code, and the start of what the code printed."""

import re
from typing import Any

from indexer.analysis.documents import markdown
from indexer.analysis.documents.conversion.cells import Cell, read_notebook
from indexer.analysis.documents.conversion.draft import Draft
from indexer.analysis.documents.payloads import without_payloads

_OUTPUT_LINES = 20
_OUTPUT_LINE_CHARS = 200
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_OVERWRITTEN = re.compile(r"^.*\r(?!$)", re.MULTILINE)  # a progress bar
_PLACEHOLDER = re.compile(r"<[^\n]*>\s*")  # <Figure size 640x480 with 1 Axes>


def convert(path: str, content: bytes) -> Draft:
    notebook, draft = read_notebook(content.decode()), Draft("cell")
    draft.title = notebook.title
    for number, cell in enumerate(notebook.cells, 1):
        draft.gap()
        draft.part = number
        texts = without_payloads("\n".join(text for text, _ in cell.lines)).split("\n")
        lines = [(text, line) for text, (_, line) in zip(texts, cell.lines, strict=False)]
        if cell.kind == "code":
            draft.code(lines, notebook.language)
            _add_output(draft, cell)
        elif any(map(str.strip, texts)):
            _add_prose(draft, lines)
    return draft


def _add_prose(draft: Draft, lines: list[tuple[str, int]]) -> None:
    headings, start, title = markdown.read([text for text, _ in lines], mdx=False)
    draft.title, base = draft.title or title, len(draft.lines) - start
    for text, line in lines[start:]:
        draft.add(text, line)
    draft.headings += [each._replace(start=base + each.start, end=base + each.end) for each in headings]


def _add_output(draft: Draft, cell: Cell) -> None:
    text = _OVERWRITTEN.sub("", _COLOUR.sub("", "\n".join(filter(None, map(_printed, cell.outputs)))))
    lines = [line[:_OUTPUT_LINE_CHARS] for line in text.split("\n", _OUTPUT_LINES)]
    lines[_OUTPUT_LINES:] = ["…"] * (len(lines) > _OUTPUT_LINES)
    draft.code(((line, cell.output_lines[0]) for line in lines), "output")


def _printed(output: Any) -> str:
    if not isinstance(output, dict):
        return ""
    if "ename" in output:
        return f"{output['ename']}: {output.get('evalue', '')}"
    data = output["data"] if isinstance(output.get("data"), dict) else {}
    written = output.get("text") or data.get("text/markdown") or data.get("text/plain") or ""
    text = "".join(map(str, written)) if isinstance(written, list) else str(written)
    return "" if _PLACEHOLDER.fullmatch(text) else text.rstrip()
