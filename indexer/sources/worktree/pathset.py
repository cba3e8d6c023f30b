"""A set of file paths that also knows which folders hold one."""

from bisect import bisect_left
from collections.abc import Iterable


class PathSet:
    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.paths = sorted(paths)

    def holds(self, path: str, is_folder: bool = False) -> bool:
        """Whether `path` is in the set, or is a folder with a member below it."""
        if is_folder and self._first_from(path + "/").startswith(path + "/"):
            return True
        return self._first_from(path) == path

    def differences(self, other: "PathSet") -> set[str]:
        """The paths that are in only one of the two."""
        return set() if self.paths == other.paths else set(self.paths) ^ set(other.paths)

    def _first_from(self, key: str) -> str:
        at = bisect_left(self.paths, key)
        return self.paths[at] if at < len(self.paths) else "\0"
