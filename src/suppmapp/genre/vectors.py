"""One vector per piece, in a form that is cheap to learn from."""

from hashlib import sha256

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dpstrf

from suppmapp.arrays import Floats
from suppmapp.errors import LimitError, require
from suppmapp.representations.frobenius import dot_products

# Either the pieces or the values per piece must be this few.
MAX_RANK = 6_000


def as_vectors(values: ArrayLike, *, name: str, count: int) -> Floats:
    """Check (count, ...) values, such as a stack of MaPPs, and return them as (count, d)."""
    array = np.asarray(values)
    require(
        array.ndim >= 2 and len(array) == count and array.size,
        f"{name} must have one vector for each of {count} pieces, not shape {array.shape}",
    )
    vectors = array.reshape(count, -1)
    if min(vectors.shape) > MAX_RANK:
        raise LimitError(
            f"{name} has {vectors.shape[1]:,} values for each of {count:,} pieces; above "
            f"{MAX_RANK:,} pieces the limit is {MAX_RANK:,} values (a MaPP resolution of 77)"
        )
    faulty = np.flatnonzero(~np.isfinite(vectors.sum(axis=1, dtype=np.float64)))
    require(not len(faulty), f"{name} is not finite in rows {faulty[:5].tolist()}")
    return vectors


def compact(vectors: Floats) -> Floats:
    """Return (n, at most min(n, d)) coordinates with the same distances as (n, d) vectors.

    This is a rotation, so it passes nothing from a test fold to a model, and models that see only
    distances or dot products give the same answers as on the 40,000 cells of a MaPP.
    """
    count, width = vectors.shape
    if width <= count:
        return vectors.astype(np.float64, copy=False)
    # Each row stands for its duplicates, so that rounding cannot tell them apart.
    _, distinct, places = np.unique(originals(vectors), return_index=True, return_inverse=True)
    gram = dot_products(vectors, vectors)[np.ix_(distinct, distinct)]
    # Cholesky's factor with pivoting, since empty pieces make the matrix singular.
    factor, pivots, rank, _ = dpstrf(gram, lower=True)
    return np.tril(factor)[np.argsort(pivots)[places], : max(rank, 1)]


def originals(vectors: Floats) -> list[int]:
    """Return for each row the first that equals it.

    That is in single precision, since a transposed copy differs in the last bits of a double.
    """
    firsts: dict[bytes, int] = {}
    hashes = (sha256(np.ascontiguousarray(row, np.float32).data).digest() for row in vectors)
    return [firsts.setdefault(content, place) for place, content in enumerate(hashes)]
