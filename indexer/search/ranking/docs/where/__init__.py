"""The pages that match `where`."""
