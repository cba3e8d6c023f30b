"""A search pattern: its syntax tree, its trigram plan, and its form for RE2."""
