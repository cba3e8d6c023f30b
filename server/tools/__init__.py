"""One module a toolset: plain typed functions that return pydantic models."""
