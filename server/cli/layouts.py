"""The ranked and the structural tools' answers as lines for people. An empty answer has no lines."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from server.cli.terminal import Printer, harmless

Data = Mapping[str, Any]
Paths = Callable[[str], str]
Layout = Callable[[Data, Printer, Paths], Iterator[str]]


def ranked_code(data: Data, printer: Printer, here: Paths) -> Iterator[str]:
    for number, result in enumerate(data["results"]):
        if number:
            yield ""
        place = printer.place(here(result["file"]), result["line"])
        yield f"{place}: {printer.paint('strong', result['symbol'] or '')}".rstrip()
        yield from (f"    {harmless(line)}".rstrip() for line in result["content"].split("\n"))


def doc_context(data: Data, printer: Printer, here: Paths) -> Iterator[str]:
    if not data["found"]:
        return
    yield from map(harmless, data["content"].rstrip().split("\n"))
    yield from ("", printer.paint("strong", "Sources"))
    for source in data["sources"]:
        yield _source(source, printer, here)


def doc_list(data: Data, printer: Printer, here: Paths) -> Iterator[str]:
    return (_source(result, printer, here) for result in data["results"])


def _source(source: Data, printer: Printer, here: Paths) -> str:
    place = printer.place(here(source["file"]) if source["file"] else source["id"], source["line"])
    marks = [f"[{name} {source[name]}]" for name in ("version", "lang") if name in source]
    return f"{place}: " + harmless("  ".join(filter(None, [source["heading"], *marks, source.get("url")])))


def first_possible(data: Data, here: Paths) -> str | None:
    """Resolved usages come first, so one place tells where they end."""
    code = (item for item in data["usages"] if item["kind"] not in ("comment", "string", "text"))
    return next((f"{here(i['file'])}:{i['line']}" for i in code if i["certainty"] == "possible"), None)


def usages(data: Data, printer: Printer, here: Paths) -> Iterator[str]:
    def line(item: Data, style: str, label: str) -> str:
        place = printer.place(here(item["file"]), item["line"])
        return f"{place}: {printer.paint(style, f'[{label}]')} {harmless(item['content'])}"

    for item in data["definitions"]:
        yield line(item, "strong", f"{item['kind']} {item['name']}")
    for item in data["usages"]:
        label = " in ".join(filter(None, [item["kind"], item["within"]]))
        yield line(item, "faint", f"{label}, via {item['via']}" if "via" in item else label)


def outline(data: Data, printer: Printer, here: Paths) -> Iterator[str]:
    """A definition is indented below those that hold it."""
    holders: list[tuple[str, int]] = []  # each one's file and last line
    for item in data["symbols"]:
        file = item.get("file") or data["file"]
        holders = [(other, end) for other, end in holders if other == file and end >= item["end_line"]]
        text = item["signature"] or f"{item['kind']} {item['name']}"
        yield f"{printer.place(here(file), item['line'])}: {'  ' * len(holders)}{harmless(text)}"
        holders.append((file, item["end_line"]))


def overview(data: Data, printer: Printer, here: Paths) -> Iterator[str]:
    """Its paths start at the root."""
    from server.tools.compact.code import folder_summary

    if data["about"]:
        yield harmless(data["about"])
    parts = {
        "Languages": data["languages"],
        "Folders": {row["path"]: folder_summary(row) for row in data["folders"]},
        "Manifests": data["manifests"],
        "Entry points": dict.fromkeys(data["entry_points"], ""),
        "Tests": data["tests"],
        "Docs": data["docs"],
    }
    for title, rows in parts.items():
        if rows:
            yield printer.paint("strong", title)
            yield from (harmless(f"  {name}  {told}".rstrip()) for name, told in rows.items())
