"""Listing and reading the library's documents."""
