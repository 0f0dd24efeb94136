"""Checks on the numbers of a feature table, from whichever kind of file."""

from pathlib import Path
from typing import Any

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.errors import InputError, LimitError

MAX_VALUES = 50_000_000
# Sums of squares of larger values overflow in single precision.
MAX_MAGNITUDE = 1e15


def load_values(array: Any, path: Path) -> Floats:
    """Load a mapped NumPy array or an HDF5 dataset as a two-dimensional table of floats."""
    if array.dtype.kind not in "buif":
        raise InputError(f"holds values of type {array.dtype}, not real numbers", path)
    check_count(array.size, path)
    shape = array.shape if array.ndim == 2 else [length for length in array.shape if length != 1]
    if len(shape) > 2:
        raise InputError(f"has the shape {array.shape}; a table has two axes", path)
    return np.array(array, dtype=float).reshape([1, 1, *shape][-2:])


def check_values(values: Floats, path: Path) -> None:
    """Refuse NaN and infinities, naming the place of the first."""
    if place := first_unusable(values):
        raise InputError(f"holds {values[place]} at index {list(place)}", path)


def first_unusable(values: Floats) -> tuple[int, ...]:
    usable = (values > -MAX_MAGNITUDE) & (values < MAX_MAGNITUDE)
    return () if usable.all() else divmod(int(np.argmin(usable)), values.shape[1])


def check_count(size: int, path: Path) -> None:
    if size > MAX_VALUES:
        raise LimitError(f"holds {size:,} values; the limit is {MAX_VALUES:,}", path)


def rises(values: Floats) -> bool:
    return bool(np.all(np.diff(values) > 0))
