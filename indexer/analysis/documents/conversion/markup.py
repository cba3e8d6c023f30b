"""A page in its own markup, less what a reader never sees: `data:` payloads, and the code of MDX."""

from bisect import bisect_left

from indexer.analysis.documents.conversion.draft import Draft
from indexer.analysis.documents.conversion.mdx import without_code
from indexer.analysis.documents.payloads import without_payloads
from indexer.analysis.documents.split import structure_of
from indexer.text.formats import format_of
from indexer.text.front_matter import end_of


def convert(path: str, content: bytes) -> Draft:
    written = content.decode().removesuffix("\n").split("\n")
    lines = without_payloads("\n".join(written)).split("\n")
    headings, start, title = structure_of(path, lines)
    if format_of(path) == "mdx":
        lines = without_code(lines, end_of(lines))
    draft, kept = Draft(), []
    for index, line in enumerate(lines):
        # Of the blank lines in the place of what is gone, one is enough.
        is_spare = not line.strip() and not (draft.lines and draft.lines[-1].text)
        if not is_spare or (index and lines[index - 1 : index + 1] == written[index - 1 : index + 1]):
            draft.add(line, index + 1)
            kept.append(index)
    draft.title, draft.start = title, bisect_left(kept, start)
    draft.headings = [
        each._replace(start=bisect_left(kept, each.start), end=bisect_left(kept, each.end))
        for each in headings
    ]
    return draft
