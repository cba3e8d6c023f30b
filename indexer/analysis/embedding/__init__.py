"""Texts to vectors. Only `model` may be imported without the extra `semantic`, or outside a worker."""
