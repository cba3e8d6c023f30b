"""The launcher: it starts `server` without letting the current folder shadow our packages."""
