"""What one file says about its names, for `search/references` to join with what other files say.

A walker for each language settles scopes and shadowing, and writes what is left as terms (`terms.py`)
into a table (`table.py`). Nothing is imported here, so that reading a table never loads a parser.
"""
