"""Reading a command line as ripgrep does, and printing in its layouts."""
