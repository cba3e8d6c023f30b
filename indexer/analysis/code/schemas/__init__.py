"""Schema languages, read from their tokens.

Protobuf's and GraphQL's grammars have no wheels. SQL has too many dialects for one grammar, and they agree
on little more than how a definition begins.
"""
