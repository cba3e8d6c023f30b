"""Ranked answers from the documents."""
