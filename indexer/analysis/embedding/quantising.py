"""The stored form of a vector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGEST = 127


def quantised(vector: NDArray[Any]) -> bytes:
    """Its direction in signed bytes, whose products are exact whatever the order of adding."""
    if not 0 < (largest := np.abs(vector).max()) < np.inf:
        raise ValueError("the model gave a vector without a direction")
    return bytes(np.rint(vector * (LARGEST / largest)).astype(np.int8).data)
