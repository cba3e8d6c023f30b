"""The index of an installed package. It never changes: other content gets another index."""
