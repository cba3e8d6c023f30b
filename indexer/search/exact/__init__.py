"""Exact search: the lines that match a regex or a literal."""
