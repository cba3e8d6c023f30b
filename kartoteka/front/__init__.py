"""The thin front: the process that a user or an editor starts, and that hands its work to a resident engine.

A command is mostly the start of Python, so nothing on its way imports more than built-in modules.
`typing`, `contextlib`, `re`, `socket` and `json` would each take longer than a search.
"""
