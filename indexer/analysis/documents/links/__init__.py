"""What one page links to, and the names by which it and its parts can be linked to."""
