"""Ranking documents, judging whether they cover a question, and packing the answer."""
