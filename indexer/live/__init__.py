"""The watcher, and keeping the store equal to the disk."""
