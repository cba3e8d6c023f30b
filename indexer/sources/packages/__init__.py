"""A project's installed dependencies: finding one by its name, and listing its files. None is ever run."""
