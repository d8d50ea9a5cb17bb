"""NumPy's arrays, in which tables reach the kernels and come back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.kernel.jit import Record

Array = NDArray[Any]

_ROWS_IN_CACHE = 8192


def records(record: type[Record], count: int, fields: Mapping[str, Array]) -> Array:
    """Records are filled field by field, so in pieces that stay in the processor's cache. Other fields are zero."""
    table = np.zeros(count, record.dtype)
    for first in range(0, count, _ROWS_IN_CACHE):
        for name, values in fields.items():
            table[name][first : first + _ROWS_IN_CACHE] = values[first : first + _ROWS_IN_CACHE]
    return table
