"""How far a mean score could move on another sample of works.

Versions of one work fail together, so whole works are resampled, and not single queries.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from suppmapp.arrays import Floats

RESAMPLES = 2000


def resampled_means(scores: ArrayLike, works: Sequence[str]) -> Floats:
    """Return (runs, RESAMPLES) means of (runs, queries) scores; NaN with fewer than two works.

    All runs get the same samples, so that the differences between rows are paired.
    """
    values = np.asarray(scores, float)
    names, codes, sizes = np.unique(np.asarray(works, str), return_inverse=True, return_counts=True)
    means = np.full((len(values), RESAMPLES), np.nan)
    if len(names) > 1 and len(values):
        sums = np.array([np.bincount(codes, row) for row in values])
        random = np.random.default_rng(0)
        for block in np.array_split(means, min(len(names) // 25 + 1, RESAMPLES), axis=1):
            drawn = random.integers(len(names), size=(block.shape[1], len(names)))
            block[:] = sums.take(drawn, axis=1).sum(axis=2) / sizes[drawn].sum(axis=1)
    return means


def interval(means: Floats) -> Floats:
    """Return the lower and upper ends of the middle 95% along the last axis."""
    if not means.size:
        return np.zeros((2, 0))
    return np.quantile(means, [0.025, 0.975], axis=-1).round(4) + 0.0
