"""C and C++ before the parser: it gets only what regular expressions and arrays cannot tell."""
