"""How a format's bit patterns lie in an array."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from accuracy._support.arrays import Array
from accuracy._support.errors import InputError, import_extra

_OF_NUMPY = ("float16", "float32", "float64", "int8", "uint8", "int32", "bool")


@dataclass(frozen=True, kw_only=True)
class Storage:
    """A float's pattern is a sign bit and then a magnitude, which counts the values from zero up.

    An element is what an array or a file holds for a pattern. For most formats the two are the same.
    """

    width: int
    """The number of bits in a pattern."""
    dtype_name: str
    """The name of the array type."""
    nan_bits: int
    """The NaN that stands for every NaN in stored outputs and checksums. A format without NaN has 0."""
    padding: int = 0
    """The number of zero bits below the pattern in an element, as tf32 has in a float32."""
    elements: bytes = b""
    """The element of each pattern, for a format of 8 bits whose elements are not in the order of their values."""
    package: str = "ml_dtypes"
    """The package that has the array type, unless NumPy has."""

    @property
    def is_of_numpy(self) -> bool:
        return self.dtype_name in _OF_NUMPY

    @cached_property
    def itemsize(self) -> int:
        return -(-(self.width + self.padding) // 8)

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        if self.is_of_numpy:
            return np.dtype(self.dtype_name)
        # ml_dtypes is slow to import, and many sweeps never need it.
        home = import_extra(self.package, self.dtype_name)
        if not hasattr(home, self.dtype_name):
            raise InputError(f"{self.package} {home.__version__} has no {self.dtype_name}. Upgrade it.")
        return np.dtype(getattr(home, self.dtype_name))  # type: ignore[no-any-return]

    @cached_property
    def bits_dtype(self) -> np.dtype[Any]:
        return np.dtype(f"u{self.itemsize}")

    def to_elements(self, bits: Array) -> Array:
        """The patterns as the unsigned integers that an array of the dtype holds."""
        if self.elements:
            return np.asarray(np.frombuffer(self.elements, np.uint8)[bits])
        return bits << self.bits_dtype.type(self.padding) if self.padding else bits

    def from_elements(self, elements: Array) -> Array:
        if self.elements:
            return np.asarray(np.argsort(np.frombuffer(self.elements, np.uint8)).astype(np.uint8)[elements])
        return elements >> self.bits_dtype.type(self.padding) if self.padding else elements
