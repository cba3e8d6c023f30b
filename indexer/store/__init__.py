"""The Whoosh index: segments, their codec, commits and snapshots."""

import warnings

# Whoosh 2.7.4 predates these compiler warnings, and gives them whenever it has no bytecode yet.
for _category in (SyntaxWarning, DeprecationWarning):
    warnings.filterwarnings("ignore", category=_category, module=r".*whoosh.*")
