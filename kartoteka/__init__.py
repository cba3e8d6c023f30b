"""The launcher, and what the engine and the server both need from the operating system."""
