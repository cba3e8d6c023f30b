"""Which files count and what they say: the walk, ignore rules, secrets, decoding, the sandbox."""
