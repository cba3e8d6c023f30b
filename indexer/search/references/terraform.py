"""Terraform has no imports or types: an expression spells a name in full, and a folder is its scope."""

import re

from indexer.search.references.target import Target
from indexer.search.references.verdicts import Verdict
from indexer.search.symbols.outlines import FileOutline

_LOOK_BACK = 300
# Read backwards: the names before this one, each perhaps with an index.
_QUALIFIER = re.compile(r"(?:\.(?:\][^][]*+\[)?[\w*-]++)*+")


def terraform_verdict(target: Target, outline: FileOutline, offset: int) -> Verdict:
    file, end = outline.file, offset + len(target.name.encode())
    before = file.between(max(0, offset - _LOOK_BACK), offset)
    if before.endswith("-") or file.between(end, end + 1) == "-":
        return Verdict.POSSIBLE if target.is_bare else Verdict.OTHER
    qualifier = found[0][::-1] if (found := _QUALIFIER.match(before[::-1])) else ""
    folder, spelled = file.path.rpartition("/")[0], qualifier + target.name
    defined = {
        (each.outline.file.path.rpartition("/")[0], each.definition.name) for each in target.definitions
    }
    if (folder, spelled) in defined:
        return Verdict.RESOLVED
    # Other tools that use HCL, as Terragrunt does, have scopes of their own.
    if target.is_bare or file.path.endswith(".hcl"):
        return Verdict.POSSIBLE
    if qualifier:
        is_meant = (
            qualifier.startswith("module.") and qualifier != "module." and "output" in target.qualifiers
        )
    else:
        around = outline.around(offset, file.line_at(offset))
        is_meant = bool(around and around.kind == "module") and "var" in target.qualifiers
    return Verdict.POSSIBLE if is_meant else Verdict.OTHER
