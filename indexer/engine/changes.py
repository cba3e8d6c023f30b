"""What has changed since a base, what that affects, and the tests that reach it."""

from indexer.api import KartotekaError
from indexer.api.changes import Changes, GetChanges
from indexer.engine.inquiry import Inquiry


def get_changes(inquiry: Inquiry, request: GetChanges) -> Changes:
    raise KartotekaError("unavailable", "No tool asks for changes yet.")
