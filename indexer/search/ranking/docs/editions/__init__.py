"""Versions and translations: which pages are one page, and which of them a question gets."""
