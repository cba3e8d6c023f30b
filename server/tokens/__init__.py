"""The tokens that may use the HTTP server."""
