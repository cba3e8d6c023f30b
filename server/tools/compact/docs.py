"""The compact forms of the docs tools."""

from collections.abc import Sequence

from indexer.api.results import Citation, DocContext, DocResult, DocResults, DocumentList, DocumentRow
from server.tools.compact.lines import Data, by_file, labelled, span, without


def context(result: DocContext) -> Data:
    """The content names each section's source itself."""
    data = without(result, "topic", "matched_file", "sources", "others")
    if others := result.get("others", []):
        data["others"] = by_file(_place(each, each["heading"]) for each in others)
    return data | _library([*result["sources"], *others]) | _editions([*result["sources"], *others])


def sections(result: DocResults) -> Data:
    rows = result["results"]
    return (
        {"results": by_file(map(_section, rows)), **without(result, "results")}
        | _library(rows)
        | _editions(rows)
    )


def documents(result: DocumentList) -> Data:
    return without(result) | {"documents": {row["id"]: _document(row) for row in result["documents"]}}


def _place(citation: Citation, text: str) -> tuple[str, str]:
    line = f"{span(citation['line'], citation['end_line'])}: {text}".rstrip()
    return citation["file"] or citation["id"], line


def _section(row: DocResult) -> tuple[str, str]:
    heading = " > ".join(filter(None, [row["within"], row["heading"]]))
    return _place(row, " — ".join(filter(None, [heading, row["excerpt"]])))


def _document(row: DocumentRow) -> str:
    marks = ["private"] * (not row["public"]) + ["featured"] * row["featured"]
    return labelled(_titled(row["title"], row["url"]), ", ".join(marks))


def _library(citations: Sequence[Citation]) -> Data:
    """What to cite for library documents, by id, unless the path says it all; and which are private."""
    cited = {
        each["id"]: _titled(each["title"], each["url"])
        for each in citations
        if "id" in each and (each["url"] or each["id"] != each["file"])
    }
    private = dict.fromkeys(each["file"] or each["id"] for each in citations if "public" in each)
    return {name: value for name, value in (("documents", cited), ("private", list(private))) if value}


def _editions(citations: Sequence[Citation]) -> Data:
    """The other versions and languages among them. Their paths show which page is in which."""
    told = {
        "version": [each["version"] for each in citations if "version" in each],
        "lang": [each["lang"] for each in citations if "lang" in each],
    }
    return {name: ", ".join(dict.fromkeys(values)) for name, values in told.items() if values}


def _titled(title: str, url: str | None) -> str:
    return f"{title} <{url}>" if url else title
