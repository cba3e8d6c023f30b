"""Following which repositories there are below a folder."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from indexer.live.hints import Tripwire
from indexer.live.reconciler import POLL_SECONDS
from indexer.live.runtime import Runtime
from indexer.sources.worktree.repositories import MARKS, Repositories, find_repositories

log = logging.getLogger(__name__)

_SETTLING_SECONDS = 0.25  # after an event, unless a call comes first
_MOST_LOOKS = 3


class RootFinder:
    def __init__(
        self, top: Path, runtime: Runtime, serve: Callable[[Repositories], bool], *, watch: bool
    ) -> None:
        """`serve` is told of each result, and returns False to be told again in a while."""
        self._top, self._runtime, self._serve, self._watch = top, runtime, serve, watch
        self._tripwire = runtime.watchers.tripwire(self._hinted, MARKS) if watch else Tripwire()
        self._lock = threading.Lock()
        self._looked_at: set[str] = set()
        self._known: tuple[object, float] = None, 0.0  # an epoch, and until when its result is trusted

    def catch_up(self) -> None:
        """Call it after draining the watchers. Where no event tells of a change, one shows within seconds."""
        if not self._is_current():
            with self._lock:
                if not self._is_current():
                    self._look()

    def _is_current(self) -> bool:
        epoch, until = self._known
        return epoch is self._tripwire.epoch and time.monotonic() < until

    def _look(self) -> None:
        """A result holds only if all that it depends on was watched before it was looked at."""
        for _ in range(_MOST_LOOKS):
            epoch, covered = self._tripwire.epoch, self._looked_at
            is_covered = self._tripwire.cover(covered)
            result = find_repositories(self._top)
            self._looked_at = result.looked_at
            if not is_covered or result.looked_at == covered:
                break
        is_sure = self._serve(result) and is_covered and result.looked_at == covered
        until = time.monotonic() + (POLL_SECONDS if self._watch and not is_sure else float("inf"))
        self._known = epoch, until
        self._runtime.call_by(until, self._look_soon)

    def _hinted(self) -> None:
        self._runtime.call_by(time.monotonic() + _SETTLING_SECONDS, self._look_soon)

    def _look_soon(self) -> None:
        self._runtime.start("search for roots", self._try)

    def _try(self) -> None:
        try:
            self.catch_up()
            self._runtime.call_by(self._known[1], self._look_soon)
        except Exception:
            log.exception("The search for repositories failed")
            self._runtime.call_by(time.monotonic() + POLL_SECONDS, self._look_soon)
