"""Which files of a folder count: the walk, ignore rules, secrets and the sandbox."""
