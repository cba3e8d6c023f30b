"""A document as parts for ranking, with its sections packed for the index."""

import json
from itertools import accumulate

from indexer.analysis.model import Analysis, Document, Part, Section
from indexer.analysis.terms import terms


def analyse_document(path: str, text: bytes, *, parse: bool) -> Analysis:
    from indexer.analysis.documents.split import split_document

    offsets = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
    whole = Document("", [Section((), 0, 1, 1, len(offsets) - 1)])
    document = split_document(path, text.decode()) if parse else whole
    parts = []
    for section in document.sections:
        start, end = offsets[section.line - 1], offsets[section.end_line]
        name, context = (
            terms(" ".join(section.headings[-1:])),
            terms(" ".join([document.title, *section.headings[1:-1]])),
        )
        fields = name, context, terms(path), terms(text[start:end].decode())
        parts.append(
            Part(
                section.line, section.end_line, start, end, "\n".join(section.headings), section.level, fields
            )
        )
    return Analysis(parts, set(), json.dumps(document, ensure_ascii=False).encode())


def unpack_document(structure: bytes) -> Document:
    title, sections = json.loads(structure)
    return Document(title, [Section(tuple(headings), *rest) for headings, *rest in sections])
