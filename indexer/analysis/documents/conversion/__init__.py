"""Each format's converter: a file in, a draft of its rendition out. They are imported in workers alone."""
