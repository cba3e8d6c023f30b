"""Matching at every place of a long text at once, with one bit for each byte.

A regex engine reads a byte at a time, and Python pays for each match that it returns. Here each step of
a pattern is a few operations on whole arrays, so the cost is low and the same for any number of matches.
"""
