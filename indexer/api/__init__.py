"""All that a front may know of the engine, beside `indexer.engine.open_engine`.

A front may run in another process, so nothing here imports numpy, pydantic or the index.
"""

from typing import Literal

from indexer.deadline import Cancellation, Deadline
from indexer.errors import KartotekaError

__all__ = ["Cancellation", "Deadline", "Detail", "Findings", "KartotekaError", "Role"]

Role = Literal["reader", "editor"]

Detail = int | str | list[str] | dict[str, str] | dict[str, int]
Findings = dict[str, list[Detail]]
"""What the engine found out beside the result, such as why it is empty: by name, for a front to word."""
