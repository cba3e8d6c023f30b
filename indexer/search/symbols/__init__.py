"""Definitions, usages and outlines."""
