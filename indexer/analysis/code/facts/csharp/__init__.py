"""The walker for C#."""
