"""The Whoosh index: segments, their codec, commits and snapshots."""
