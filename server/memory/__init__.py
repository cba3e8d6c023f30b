"""The key-value file behind the memory toolset."""
