"""The walker for Rust."""
