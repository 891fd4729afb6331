"""The exact functions that kernels are measured against."""
