"""The engine in this process: it takes a snapshot, calls search and applies the limits."""

from indexer.engine.local import open_engine

__all__ = ["open_engine"]
