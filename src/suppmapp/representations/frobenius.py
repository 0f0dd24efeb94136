"""Frobenius distances between MaPPs (equation 4), the same to the bit however they are batched."""

import math
from functools import cache

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.options.mapp import MappOptions, parse_width

_BITS = 12
_COMPONENTS_PER_WIDTH = 1.0, 1.85  # along length and time; the default widths need 80 by 20
_FEWEST = 20
_CELLS_AT_ONCE = 2000


def quantise(values: Floats) -> Floats:
    """Round to 12 bits of the largest value, as float32.

    Sums of products of such values are exact in float64, so no distance depends on the order in
    which a matrix product adds them. They also compress well.
    """
    step = 2.0 ** (math.frexp(max(values.max(initial=0), -values.min(initial=0)))[1] - _BITS)
    # Beside this number a float64 has no bits below the step, so adding it rounds, and never to -0.
    large = 1.5 * 2**52 * step
    rounded = np.add(values, large, dtype=np.float64)
    return np.subtract(rounded, large, out=rounded).astype(np.float32)


def sketch(matrix: Floats, options: MappOptions = MappOptions()) -> Floats:
    """Return a MaPP's lowest cosine components: as many as keep the distances at these widths."""
    length_axis = options.length_width, options.length_bounds[1]
    time_axis = options.time_width, options.time_bounds[1] - options.time_bounds[0]
    counts = []
    for (width, extent), size, per_width in zip(
        (length_axis, time_axis), matrix.shape, _COMPONENTS_PER_WIDTH, strict=True
    ):
        # A width that varies may be as narrow as a cell, and other kernels have corners.
        factor, *varies = (0.0, True) if callable(width) else parse_width(width)
        is_smooth = options.kernel == "gaussian" and not any(varies)
        counts.append(round(per_width * extent / factor) if is_smooth else size)
    rows, columns = map(_cosines, np.maximum(counts, _FEWEST).tolist(), matrix.shape)
    return quantise((rows @ (matrix @ columns.T)).ravel())


def frobenius_distances(a: Floats, b: Floats) -> Floats:
    """Return (n, m) distances between (n, cells) and (m, cells) quantised MaPPs or sketches."""
    products = dot_products(a, b)
    of_a, of_b = (
        products.diagonal() if b is a else np.einsum("ij,ij->i", one, one, dtype=float)
        for one in (a, b)
    )
    return np.sqrt(np.maximum(of_a[:, None] + of_b - 2 * products, 0))


def dot_products(a: Floats, b: Floats) -> Floats:
    """Return `a @ b.T` in float64. Stretches of zeros, which fill most of a MaPP, cost nothing."""
    products = np.zeros((len(a), len(b)))
    for start in range(0, a.shape[1], _CELLS_AT_ONCE):
        rows, left = _not_zero(a[:, start : start + _CELLS_AT_ONCE])
        columns, right = (rows, left) if b is a else _not_zero(b[:, start : start + _CELLS_AT_ONCE])
        if (len(rows), len(columns)) == products.shape:
            products += left @ right.T
        else:
            products.ravel()[rows[:, None] * len(b) + columns] += left @ right.T
    return products


def _not_zero(block: Floats) -> tuple[Ints, Floats]:
    rows = (block != 0).any(axis=1).nonzero()[0]
    return rows, block[rows].astype(float, copy=False)


@cache
def _cosines(count: int, size: int) -> Floats:
    """The first rows of the orthonormal DCT-II matrix, without the cost of importing SciPy."""
    basis = np.cos(np.pi / size * np.outer(np.arange(min(count, size)), np.arange(size) + 0.5))
    return basis / np.linalg.norm(basis, axis=1, keepdims=True)
