"""The files of a library in place that may repeat or name a private page, where no rule expects it."""

import re
from pathlib import Path

from indexer.sources.library.rules import RULES
from indexer.sources.library.traces import copy_names
from indexer.text.formats import is_document

_RULES_NAMES = copy_names(Path(RULES))
_STATE_FOLDER = re.compile(
    r"/(?:\.(?:obsidian|trash|history|ipynb_checkpoints|stversions|docusaurus|idea)|logseq/bak)/"
)
_BACKUP = re.compile(
    r"~\Z|\A(?:~\$|\.?#|\._|\.~lock\.)|\.(?:bak|backup|orig|old|rej|save|te?mp|sw[a-p])\Z"
    r"|\.sync-conflict-|conflicted copy|_(?:backup|base|local|remote)_\d+\.\w+\Z"
)
# As in a.md.tmp.4711, a.md___jb_old___ and the a.rst.txt of a built site.
_PAGE_IN_NAME = re.compile(r"\.(?:mdx?|markdown|rst|adoc|html?|ipynb)[._-]")


def is_rules_or_copy(path: str) -> bool:
    return "kartoteka" in path.lower() and bool(_RULES_NAMES.search(path.rpartition("/")[2]))


def is_leftover(path: str) -> bool:
    """A backup, a swap file, a copy from a conflict, or an editor's own state and trash."""
    path = "/" + path.lower()
    name = path.rpartition("/")[2]
    if _BACKUP.search(name) or _STATE_FOLDER.search(path):
        return True
    return bool(_PAGE_IN_NAME.search(name)) and (name.startswith("readme") or not is_document(name))
