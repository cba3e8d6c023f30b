"""Texts to vectors. Only `bert` and `encoder` need the extra `semantic`, and the engine imports neither."""
