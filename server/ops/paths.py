"""Which paths a command may be given, and whose content it may print."""

import os
from pathlib import Path

from indexer.api import KartotekaError
from indexer.api.worktree import inside, is_secret, shown
from server.settings import Settings

# To some program, each of these makes a name an option, a file of arguments, a pattern or a home folder.
_SPECIAL_STARTS = tuple("-+=@:~")


class Paths:
    def __init__(self, settings: Settings) -> None:
        self.root = root = settings.places[0]
        self._own_files = [name for path in settings.own_files if (name := _below(root, path))]
        folders = (settings.data_dir, settings.index_dir)
        self._own_folders = [name for path in folders if (name := _below(root, path))]

    def hides(self, relative: str) -> bool:
        # Case is folded everywhere: git's history can hold a spelling that the disk does not.
        path = relative.lower()
        return (
            is_secret(path, self.root.name)
            or ".git" in path.split("/")
            or any(f"{path}.".startswith(f"{own}.") for own in self._own_files)
            or any(f"{path}/".startswith(f"{own}/") for own in self._own_folders)
        )

    def checked(self, given: str) -> str:
        """The path from the root with links resolved, so that the program opens what was checked."""
        relative = inside(self.root, given)
        if relative and self.hides(relative):
            raise KartotekaError(
                "forbidden",
                f"'{shown(given)}' is named like a secret, or is git's or Kartoteka's own data. "
                "No command may be given it; leave it out.",
            )
        return f"./{relative}" if relative.startswith(_SPECIAL_STARTS) else relative or "."


def _below(root: Path, path: Path) -> str:
    real, top = Path(os.path.realpath(path)).as_posix().lower(), root.as_posix().lower().rstrip("/") + "/"
    return real.removeprefix(top) if real.startswith(top) else ""
