"""Code to symbols. `languages.language_of` and `outline.outline` are the way in.

Nothing is imported here, so that asking for a file's language never loads a parser.
"""
