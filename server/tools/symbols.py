"""Definitions, usages, outlines and ranked code search."""
