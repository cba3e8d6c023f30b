"""What a package keeps to itself, told without a parser."""

import re

from indexer.analysis.model import Definition


def is_crates_own(text: bytes, definition: Definition) -> bool:
    """Whether no other crate can name a Rust item. The members of traits and enums need no `pub`."""
    before = text[definition.signature_start : definition.name_offset]
    if b"macro_rules" in before:
        lines = text[: definition.name_offset].rsplit(b"\n", definition.line - definition.start_line + 1)
        return not any(b"macro_export" in line for line in lines[definition.start_line > 1 :])
    return bool(re.search(rb"\bpub\s*\(", before)) or not ("." in definition.name or b"pub" in before)
