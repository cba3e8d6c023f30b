"""The compact form of each result: a function from the full one. docs/tools.md shows them.

The engine fills a page by `Inquiry.sizer`, so a form adds no more to a row's values than that allows.
"""
