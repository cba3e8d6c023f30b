"""Values computed from an object that never changes, which live and die with it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")


class Immutable:
    def derived(self, compute: Callable[..., T], *args: Hashable) -> T:
        """`compute(self, *args)`, made once. Nothing is evicted, so the arguments come from a small set."""
        key = compute, args
        if key not in self._derived:
            self._derived[key] = compute(self, *args)
        value: T = self._derived[key]
        return value

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}
