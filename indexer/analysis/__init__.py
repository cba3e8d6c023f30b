"""Text to terms, documents to sections, code to symbols."""
