"""The choice of a watcher."""

import sys
from collections.abc import Callable
from pathlib import Path

from indexer.live.hints import POLLED, Watcher


def start_watcher(root: Path, index: Path, wake: Callable[[], None]) -> Watcher:
    """The best watcher that this platform and file system allow."""
    if sys.platform != "linux":
        from indexer.live.observer import ObserverWatcher

        return ObserverWatcher(root, wake)
    from indexer.live.inotify import InotifyWatcher

    try:
        return InotifyWatcher(root, index, wake)
    except OSError:
        watcher = Watcher()
        watcher.problem = POLLED.format("the limit fs.inotify.max_user_instances is reached")
        return watcher
