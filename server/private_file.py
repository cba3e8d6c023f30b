"""Writing a file of the user's own data, so that it is whole, on disk and private."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from kartoteka.system import flush_file, flush_folder, replace_file

TEMPORARY_SUFFIX = ".tmp"


def write_private(path: Path, content: bytes) -> None:
    """Readers see the old content or the new. On return the new survives a power cut. Raises OSError."""
    # Replacing a link would cut the file off from where the user keeps it.
    target = Path(os.path.realpath(path))
    make_private_folder(target.parent)
    # `mkstemp` gives mode 0600, and the index hides every sibling named `<name>.*`.
    descriptor, temporary = tempfile.mkstemp(TEMPORARY_SUFFIX, f"{target.name}.", target.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            flush_file(descriptor)
        replace_file(temporary, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    flush_folder(target.parent)


def make_private_folder(folder: Path) -> None:
    """Makes what is missing of a folder's path, with mode 0700. Existing folders keep their mode."""
    if not folder.is_dir() and folder.parent != folder:
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        flush_folder(folder.parent)
