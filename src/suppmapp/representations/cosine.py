"""Cosine distances that are the same to the bit in any batch, and the baseline `histogram`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.piece import PieceLike, features_of

# Unit vectors are scaled by this and rounded, so that float64 holds their dot products exactly.
_SCALE = 2.0**24
_FEWEST_STEPS = 16
_ROWS_AT_ONCE = 4  # whose products in all keys stay in the processor's cache


def unit_vectors(arrays: Sequence[Any]) -> Floats:
    """Stack arrays of one size as rounded unit vectors. An empty one, or None, gives zeros."""
    rows = np.zeros((len(arrays), max([1, *(np.size(one) for one in arrays)])), np.float32)
    for row, array in zip(rows, arrays, strict=True):
        if array is not None and np.any(array):
            values = np.ravel(array).astype(float)
            values /= np.abs(values).max()
            row[:] = np.rint(values * (_SCALE / np.sqrt(np.square(values).sum())))
    return rows


def cosine_distances(a: Floats, b: Floats) -> Floats:
    """Return the (n, m) distances between two stacks from `unit_vectors`."""
    a, b = a.astype(float), b.astype(float)
    return _from_products(a, b, a @ b.T)


def histogram(piece: PieceLike) -> Floats:
    """Return (12,) summed chroma; zeros for a piece that is silent, very short or not chroma."""
    chroma = features_of(piece)
    is_usable = len(chroma) == 12 and chroma.shape[1] >= _FEWEST_STEPS
    return unit_vectors([chroma.sum(axis=1) if is_usable else np.zeros(12)])[0]


def histogram_distances(a: Floats, b: Floats) -> Floats:
    """Return the (n, m) cosine distances between two stacks of histograms, each in its best key."""
    a, b = a.astype(float), b.astype(float)
    keys = np.stack([np.roll(a, shift, axis=1) for shift in range(12)], axis=1)
    best = np.empty((len(a), len(b)))
    for first in range(0, len(a), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        (keys[rows] @ b.T).max(axis=1, out=best[rows])
    return _from_products(a, b, best)


def _from_products(a: Floats, b: Floats, products: Floats) -> Floats:
    squares = np.square(a).sum(axis=1)[:, None] + np.square(b).sum(axis=1)
    return (squares - 2 * products) / (2 * _SCALE**2)
