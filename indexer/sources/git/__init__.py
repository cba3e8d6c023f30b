"""A repository's past, read by plumbing that never opens a file of the work tree.

So no filter, diff driver or monitor has cause to run, and git refreshes nothing.
"""
