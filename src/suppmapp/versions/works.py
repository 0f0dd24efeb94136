"""Works from pairs of pieces that are versions of each other."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from suppmapp.arrays import Ints


def group_works(count: int, confirmed_pairs: ArrayLike) -> Ints:
    """Return (count,) labels, equal for pieces that a chain of confirmed pairs joins.

    `confirmed_pairs` is (pairs, 2) indices of pieces, in any order. Works are numbered from 0 by
    their first piece, and a piece with no version is a work of its own.
    """
    first, second = np.asarray(confirmed_pairs, dtype=np.int64).reshape(-1, 2).T
    links = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.int64)
