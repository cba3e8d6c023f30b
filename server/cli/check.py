"""`kartoteka check`."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from server.cli.options import Command
from server.cli.terminal import Printer, harmless, print_json, tell

if TYPE_CHECKING:
    from indexer.api.links import LinkRow
    from indexer.api.results import LibraryCheck
    from server.cli.calling import CommandCall
    from server.settings import Settings


@click.command(cls=Command)
@click.option("--links", is_flag=True, help="Also broken links, and links from public pages to private ones.")
@click.option("--json", "as_json", is_flag=True, help="Print an envelope with all that was found.")
def check(links: bool, **flags: Any) -> None:
    """Validate the library: its manifest and its files.

    Prints one line for each fault, and exits with status 1 if there is any. Only --links needs an index.

    \b
    Examples:
      kartoteka check
      kartoteka check --links --json
      kartoteka check --manifest ~/handbook/corpus/manifest.json
    """
    from indexer.api import KartotekaError
    from server.cli.place import find_place

    try:
        checks = _check_libraries(find_place(flags).settings)
    except KartotekaError as error:
        if not flags["as_json"]:
            raise
        from server.envelope import failure

        print_json(failure(error))
        sys.exit(2)
    faults = [
        harmless(f"{each['manifest']}: " * (len(checks) > 1) + fault)
        for each in checks
        for fault in each["faults"]
    ]
    data: dict[str, object] = {"libraries": checks}
    notes = [] if faults else _verdicts(checks, links)
    if links:
        from server.cli.calling import opened

        with opened(flags) as call:
            data |= _check_links(call, faults, notes)
    if flags["as_json"]:
        print_json({"status": "success", "data": {"ok": not faults, **data}, "error": None})
    else:
        Printer().print(faults)
        for note in notes:
            tell(note)
    sys.exit(2 if "incomplete" in data else 1 if faults else 0)


def _check_libraries(settings: "Settings") -> "list[LibraryCheck]":
    from indexer.api.maintenance import all_roots, check_libraries

    stores = settings.data_dir / "libraries", settings.index_dir / "libraries"
    roots = all_roots(settings.roots, settings.roots_in)
    return list(check_libraries(roots, settings.manifest, stores, settings.selection.max_file_size))


def _verdicts(checks: "list[LibraryCheck]", links: bool) -> list[str]:
    from server.tools.wording import counted

    if not (checks or links):
        return [
            "There is no library to check. Make one with `kartoteka library init DIR`, or name a --manifest."
        ]
    return [
        f"{each['manifest']} is sound: {counted(each['documents'], 'document')}, {each['public']} public."
        for each in checks
    ]


def _check_links(call: "CommandCall", faults: list[str], notes: list[str]) -> dict[str, object]:
    """Adds to the faults and the notes. Like the rest of this command, it sees what an editor does."""
    from server.cli.links import every_link, link_lines
    from server.tools.wording import counted, hint_of

    call.caller = replace(call.caller, role="editor")
    private, broken = every_link(call, None, "private"), list["LinkRow"]()
    unsure = list["LinkRow"]()
    for row in every_link(call, None, "broken"):
        (unsure if row["problem"] == "no local label" else broken).append(row)
    rows = broken + [row for row in private if "problem" not in row]
    faults += link_lines(rows, Printer("never"), call)
    hint = hint_of({name: each for name, each in call.findings.items() if name == "links_unread"})
    notes += filter(None, [hint])
    notes.append(
        f"{counted(len(broken), 'broken link')}; {len(private):,} from a public page to a private one."
    )
    if unsure:
        notes.append(f"Not counted: {counted(len(unsure), 'label')} that intersphinx may supply.")
    remarks = {"hint": hint, "incomplete": call.incomplete}
    found: dict[str, object] = {"broken": broken, "private": private, "unverified": unsure}
    return found | {name: text for name, text in remarks.items() if text}
