"""Which symbol a name means: the facts of single files (`analysis/code/facts`), joined at query time.

Nothing that is concluded here is stored, so an edit to one file makes no other file's facts stale.
"""
