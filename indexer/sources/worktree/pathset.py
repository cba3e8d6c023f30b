"""A set of file paths that also knows which folders hold one."""

from bisect import bisect_left
from collections.abc import Iterable


class PathSet:
    def __init__(self, paths: Iterable[str] = (), ignore_case: bool = False) -> None:
        self.paths = sorted(paths)
        self._ignore_case = ignore_case
        self._keys = sorted(map(str.lower, self.paths)) if ignore_case else self.paths

    def has(self, path: str) -> bool:
        key = path.lower() if self._ignore_case else path
        return self._first_from(key) == key

    def has_below(self, folder: str) -> bool:
        key = (folder.lower() if self._ignore_case else folder) + "/"
        return self._first_from(key).startswith(key)

    def differences(self, other: "PathSet") -> set[str]:
        """The paths that are in only one of the two."""
        return set() if self.paths == other.paths else set(self.paths) ^ set(other.paths)

    def _first_from(self, key: str) -> str:
        at = bisect_left(self._keys, key)
        return self._keys[at] if at < len(self._keys) else ""
