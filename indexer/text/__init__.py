"""Bytes to text, text to terms, and globs."""
