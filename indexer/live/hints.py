"""Hints about which paths to look at again, and the interface of the watchers that give them."""

from collections.abc import Set
from dataclasses import dataclass, field

POLLED = "The folder cannot be watched ({}), so it is polled."


@dataclass
class Hints:
    paths: set[str] = field(default_factory=set)
    lost: bool = False  # events were dropped, so anything may have changed
    store: bool = False  # something was written in the index folder


class Tripwire:
    """Tells that some paths, which need not exist, are as they were. This one never can."""

    epoch = object()  # another object whenever something may have changed

    def cover(self, paths: Set[str]) -> bool:
        """Whether from now on a change to any of them, or to a folder's entries, brings a new epoch."""
        return False

    def trip(self) -> None:
        self.epoch = object()

    def close(self) -> None:
        pass


class Watcher:
    """Gives no hints: for a command that looks at the disk once, and for a folder without events."""

    barrier = False  # whether `drain` reports every change that finished before it was called
    reports = False  # whether changes are reported at all
    problem: str | None = None
    tripwire = Tripwire()  # each hint trips it too

    def enter(self, folder: str) -> None:
        """Called before a folder that counts is listed."""

    def leave(self, folder: str) -> None:
        """Called for a folder that no longer counts."""

    def drain(self) -> Hints:
        return Hints(store=True)

    def close(self) -> None:
        pass
