"""What the base's `.ignore` and `.rgignore` files kept out. Git's own rules spare what it tracks."""

from indexer.sources.git.past import LINK, Past
from indexer.sources.worktree.folders import Folder
from kartoteka.stamps import MAX_CONTROL_FILE

_NAMES = (".ignore", ".rgignore")
_EVERYTHING = b"*"


class PastIgnores:
    def __init__(self, past: Past) -> None:
        self._past = past
        self._folders = {"": Folder()}

    def ignores(self, path: str) -> bool:
        above, _, name = path.rpartition("/")
        return self._folder(above).ignoring(name, False) is not None

    def _folder(self, path: str) -> Folder:
        if path not in self._folders:
            above, _, name = path.rpartition("/")
            folder = self._folder(above).inherited_by(name)
            for file in (f"{path}/{each}" for each in _NAMES):
                if (blob := self._past.blobs.get(file)) and blob.mode != LINK:
                    rules = self._past.read(file, MAX_CONTROL_FILE)
                    folder.overrides = folder.overrides.with_file(
                        file, _EVERYTHING if rules is None else rules
                    )
            self._folders[path] = folder
        return self._folders[path]
