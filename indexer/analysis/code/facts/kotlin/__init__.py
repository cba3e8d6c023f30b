"""The walker for Kotlin."""
