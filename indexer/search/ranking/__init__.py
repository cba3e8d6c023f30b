"""Ranked search: one core, with code and documents as two profiles of it."""
