"""The wording of each of the engine's findings, by subject."""

from server.tools.hints import changes, code, docs, exact, files, filters, library, links, packages, symbols

HINTS: dict[str, str] = {
    finding: wording
    for subject in (files, exact, symbols, code, docs, filters, library, links, changes, packages)
    for finding, wording in subject.HINTS.items()
}
