"""Schema languages, read from their tokens.

Protobuf, GraphQL and Prisma need too little for a grammar each. SQL has too many dialects for one grammar,
and they agree on little more than how a definition begins.
"""
