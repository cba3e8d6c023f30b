"""Where an index lives, and clearing the indexes of projects that are gone."""

import contextlib
import glob
import hashlib
import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

FORMAT = 4
"""Raise it whenever the layout of a segment, decoding or analysis changes what is stored."""

ROOT_NOTE = "root"
# The packages whose output is stored: the grammars, the stemmer, the documents' readers and the decoder.
_PRODUCERS = re.compile(
    r"(tree_sitter|pystemmer|markdown_it_py|lxml|pypdfium2|python_docx|charset_normalizer).*\.dist-info"
)
_MAKER_DIGITS, _PLACE_DIGITS = 8, 16
_NAME = re.compile(r".*-(?:[0-9a-f]{8})?[0-9a-f]{16}")


def producers() -> list[str]:
    """Their names and versions. Importing `importlib.metadata` would add a twentieth to each command."""
    installed = (name.lower() for folder in sys.path for name in glob.iglob("*.dist-info", root_dir=folder))
    return sorted({name.removesuffix(".dist-info") for name in installed if _PRODUCERS.fullmatch(name)})


def index_path(index_dir: Path, root: Path, *settings: object) -> Path:
    """Servers share a folder only if they would store the same bytes in it.

    The settings are those that choose or decode files. The name ends with a digest of the code that fills
    the folder, and then one of the root and the settings.
    """
    maker = _digest(FORMAT, producers(), unicodedata.unidata_version, sys.hash_info.width)[:_MAKER_DIGITS]
    place = _digest(str(root), settings)[:_PLACE_DIGITS]
    return index_dir / f"{re.sub(r'[^A-Za-z0-9_]+', '_', root.name)[:32]}-{maker}{place}"


def _digest(*identity: object) -> str:
    return hashlib.sha256(ascii(identity).encode()).hexdigest()


def folders_like(own: Path) -> list[str]:
    """The other folders of its cache in which the same path and text get the same analysis."""
    maker, cache = slice(-_PLACE_DIGITS - _MAKER_DIGITS, -_PLACE_DIGITS), str(own.parent)
    with contextlib.suppress(OSError):
        names = set(os.listdir(cache)) - {own.name}
        return [f"{cache}/{name}" for name in sorted(names) if name[maker] == own.name[maker]]
    return []


def prune(index_dir: Path) -> Iterator[Path]:
    """Removes each index whose root no longer exists, and yields that root."""
    for note in sorted(index_dir.glob(f"*/{ROOT_NOTE}")):
        if _NAME.fullmatch(note.parent.name) and note.is_file():
            root = Path(os.fsdecode(note.read_bytes()))
            if not root.is_dir():
                shutil.rmtree(note.parent)
                yield root
