"""A package's source as pages of a reference: a section for each definition, with its signature."""

from contextlib import suppress
from typing import TYPE_CHECKING

from indexer.analysis.limits import OversizedError
from indexer.analysis.model import Analysis
from indexer.sources.packages.copies import is_declaration, is_typed_script, module_of

if TYPE_CHECKING:
    from indexer.analysis.code.doc_comments import Entry, Lines

Page = tuple[int, str, list["Entry"]]  # a file's number, path and entries


def read_pages(files: list[tuple[int, str, bytes]]) -> list[Page]:
    from indexer.analysis.code.doc_comments import entries_of

    pages = []
    for number, path, text in files:
        with suppress(OversizedError):
            pages.append((number, path, entries_of(path, text)))
    return pages


def without_repeats(pages: list[Page]) -> list[Page]:
    """A module and its declarations say the same twice. The typed one is kept, unless the other says more."""
    is_typed = any(is_typed_script(path) for _, path, _ in pages)
    earlier: set[tuple[str, str, str]] = set()  # a name, its module or signature, and its text
    kept = []
    for number, path, entries in sorted(pages, key=lambda page: (not is_declaration(page[1]), page[0])):
        module, own = module_of(path), []
        for entry in entries:
            text, form = _flat(entry.text), _flat(entry.signature)
            is_bare = is_typed and not text and path.endswith("js")
            if not is_bare and earlier.isdisjoint((entry.name, each, text) for each in (module, form)):
                own.append(entry)
                earlier.add((entry.name, form if text else module, text))
        earlier.update((each.name, module, text) for each in own for text in ("", _flat(each.text)))
        kept.append((number, path, own))
    return sorted(page for page in kept if page[2])


def _flat(lines: "Lines") -> str:
    return " ".join(" ".join(line for line, _ in lines).split())


def analyse_page(path: str, entries: list["Entry"]) -> Analysis:
    from indexer.analysis.documents.chunks import _analyse_rendition
    from indexer.analysis.documents.conversion.draft import Draft
    from indexer.analysis.documents.refusals import RefusedError

    draft = Draft()
    try:
        for name, line, signature, text in entries:
            draft.heading(2, name, line)
            draft.code(signature)
            draft.gap()
            for each in text:
                draft.add(*each)
    except RefusedError as error:
        return error.analysis()
    return _analyse_rendition(path, draft.packed(path))
