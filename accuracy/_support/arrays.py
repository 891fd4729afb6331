"""The array types used in annotations, the form of array that compiled loops take, and tables.

NumPy copies the rows of a table field by field in `concatenate` and in indexing by an array. `stacked`, `take` and
`compress` copy whole rows, ten times as fast.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def for_loops(array: Array) -> Array:
    """As contiguous, writable float64, so that each loop is compiled only once. It copies only if it must."""
    # A view of one element may be from `broadcast_arrays`, and NumPy warns if its flags are read.
    is_ready = type(array) is np.ndarray and array.dtype == np.float64 and 0 not in array.strides and array.flags.carray
    return array if is_ready else np.array(array, np.float64, order="C")


def stacked(tables: Sequence[Array]) -> Array:
    """The rows of all, in the dtype of the first."""
    dtype = tables[0].dtype
    rows = [table.astype(dtype, copy=False).view(f"V{dtype.itemsize}") for table in tables]
    return np.concatenate(rows).view(dtype)


class Column(Protocol):
    """Bit patterns in an array, or in a file too large to read at once."""

    def __len__(self) -> int: ...
    def __getitem__(self, part: slice, /) -> Array: ...
