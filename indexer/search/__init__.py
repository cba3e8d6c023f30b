"""Regex planning, exact search, ranking and symbol look-up, all over a snapshot."""
