"""The array types used in annotations."""

from typing import Any, Protocol

from numpy.typing import NDArray

Array = NDArray[Any]


class Column(Protocol):
    """Bit patterns in an array, or in a file too large to read at once."""

    def __len__(self) -> int: ...
    def __getitem__(self, part: slice, /) -> Array: ...
