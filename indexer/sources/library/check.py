"""The faults of a library that show only when its manifest is compared with its folder."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from indexer.sources.library.manifest import Fault, Manifest, file_key
from indexer.text.decoding import to_text
from indexer.text.formats import is_binary_document

# The manifest, and what git and file managers leave in a folder.
_NOT_DOCUMENTS = frozenset(
    {"manifest.json", ".gitignore", ".gitattributes", ".gitkeep", ".DS_Store", "Thumbs.db", "desktop.ini"}
)


def disk_faults(
    manifest: Manifest, folder: Path, max_file_size: int, source: Path | None = None
) -> list[Fault]:
    """Return the faults of the sound rows' files, then the files in `folder` that no row lists.

    `source` is the manifest's own file.
    """
    if manifest.broken:
        return []
    present = sorted(file for file in _files(folder) if folder / file != source)
    spellings = {file_key(file): file for file in present}
    faults = []
    for row in manifest.rows:
        if message := _file_fault(folder, row.file, max_file_size, spellings):
            faults.append(Fault(row.number, row.file, message))
    # A file that a faulty row names has been reported with that row.
    named = {row.file for row in manifest.rows} | {fault.file for fault in manifest.faults}
    named |= {_meant(fault.file, spellings) for fault in faults if fault.file}
    message = "no row lists this file, so readers cannot see it. Add a row, or move it elsewhere."
    return faults + [Fault(None, file, message) for file in present if file not in named]


def _file_fault(folder: Path, file: str, max_file_size: int, spellings: dict[str, str]) -> str | None:
    path = folder
    try:
        for part in file.split("/"):
            path /= part
            if path.is_symlink():
                link = path.relative_to(folder).as_posix()
                return f"{link} is a link, and links are not followed. Put the real thing in its place."
        return _content_fault(path, max_file_size)
    except (FileNotFoundError, NotADirectoryError):
        if meant := _meant(file, spellings):
            return f'the file is missing, but "{meant}" is there. Copy that spelling into the row.'
        return "the file is missing. Put it in the library, correct the path, or remove the row."
    except OSError as error:
        return f"the file cannot be read ({error.strerror}). Check its name and its permissions."


def _content_fault(path: Path, max_file_size: int) -> str | None:
    status = path.lstat()
    # Checked before reading, since a named pipe would block for ever.
    if not stat.S_ISREG(status.st_mode):
        return "this is not a regular file. Name a document."
    if status.st_size > max_file_size:
        return (
            f"the file is too large: {status.st_size:,} bytes, over the limit of {max_file_size:,}. "
            "Split it, or raise --max-file-size."
        )
    if not is_binary_document(path.as_posix()) and to_text(path.read_bytes()) is None:
        return "the file is not text. Save it as Markdown in UTF-8."
    return None


def _meant(file: str, spellings: dict[str, str]) -> str | None:
    return spellings.get(file_key(file)) or spellings.get(file_key(file).removeprefix("corpus/"))


def _files(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        for name in names:
            if name not in _NOT_DOCUMENTS and name != ".git":
                yield Path(parent, name).relative_to(folder).as_posix()
