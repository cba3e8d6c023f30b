"""Ranking definitions and the code between them."""
