"""Questions about code: definitions, usages, outlines and ranked search."""
