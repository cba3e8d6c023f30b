"""A snapshot beside a base commit: the files and definitions that differ, their users and their tests."""
