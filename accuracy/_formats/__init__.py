"""Floating-point formats as data, and rounding to them once."""

from accuracy._formats.format import BF16, FORMATS, FP16, FP32, ROUNDING_MODES, Format, find_format

__all__ = ["BF16", "FORMATS", "FP16", "FP32", "ROUNDING_MODES", "Format", "find_format"]
