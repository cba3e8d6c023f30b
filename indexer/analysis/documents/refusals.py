"""Why a document could not be read. The cause is stored as its structure, so it lasts as the file does."""

from indexer.analysis import limits
from indexer.analysis.model import Analysis

REFUSED = "\0refused"  # among its symbols, so that such files are found without a scan
MARK = b"!"

REASONS = {
    "encrypted": "It is encrypted. Save a copy without the password.",
    "scanned": "It has no text layer: its pages are scans or drawings. Run OCR on it.",
    "damaged": "It is damaged, or not of the format that its name says. Save or export it again.",
    "not_downloaded": "It is a pointer of Git LFS, not the file. Run `git lfs pull`.",
    "over_limits": f"It is over a limit: {limits.MOST_PAGES:,} pages, {limits.PARSED_LINES:,} lines, "
    f"{limits.MOST_TAGS:,} tags, or once unpacked {limits.UNPACKED_BYTES // 2**20} MB of XML or "
    f"{limits.PARSED_BYTES // 2**20} MB of text. Split it.",
}


class RefusedError(Exception):
    """Its argument is a key of `REASONS`."""

    def analysis(self) -> Analysis:
        return Analysis([], {REFUSED}, MARK + str(self).encode())


def refusal_in(structure: bytes) -> str | None:
    return structure[1:].decode() if structure.startswith(MARK) else None
