"""A cache for what depends on files' content alone, and so outlives snapshots and bases."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Kept(Generic[T]):
    """It starts anew when the sizes of its values add up to `most`."""

    def __init__(self, most: int, size_of: Callable[[T], int]) -> None:
        self._most, self._size_of, self._size = most, size_of, 0
        self._values: dict[Hashable, T] = {}
        self.get = self._values.get

    def add(self, key: Hashable, value: T) -> None:
        if self._size > self._most:
            self._values.clear()
            self._size = 0
        self._values[key] = value
        self._size += self._size_of(value)
