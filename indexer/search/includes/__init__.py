"""Includes and embeds, resolved for each answer from its snapshot: never stale, never past a mask."""
