"""The thresholded self-dissimilarity matrix (SDM), kept as its diagonal runs of matches."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.errors import LimitError, require
from suppmapp.options.repeats import SHINGLE, THRESHOLD
from suppmapp.piece import PieceLike, features_of

MAX_RUNS = 20_000_000

# Scores give distances that equal a threshold exactly; rounding must not decide those.
_SLACK = 1e-12


@dataclass(frozen=True)
class Sdm:
    """Which shingles match.

    Each row (i, j, length) of `runs`, with i < j, says that shingle i + k matches shingle j + k
    for every k below length. `width` is the number of shingles.
    """

    runs: Ints
    width: int

    def to_matrix(self) -> Bools:
        """Return the symmetric (width, width) matrix of matches, with the main diagonal set."""
        first, second, lengths = self.runs.T
        offsets = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        matrix = np.eye(self.width, dtype=bool)
        matrix[np.repeat(first, lengths) + offsets, np.repeat(second, lengths) + offsets] = True
        return matrix | matrix.T


def self_dissimilarity(
    features: PieceLike, *, shingle: int = SHINGLE, threshold: float = THRESHOLD
) -> Sdm:
    """Match the shingles of a piece, or of (dimensions, steps) features, by cosine distance.

    A shingle joins `shingle` consecutive steps. Two match when their distance is at most
    `threshold`, and a silent one matches nothing.
    """
    values = features_of(features)
    require(shingle >= 1 and shingle == int(shingle), "shingle must be a whole number from 1")
    require(0 <= threshold < 1, "threshold must be at least 0 and below 1")
    width = max(values.shape[1] - int(shingle) + 1, 0)
    runs = _matching_runs(values, int(shingle), width, 1 - threshold - _SLACK)
    if len(runs) > MAX_RUNS:
        raise LimitError(
            f"more than the limit of {MAX_RUNS:,} separate matching stretches; "
            "use a lower threshold or a longer shingle"
        )
    return Sdm(runs, width)


@njit(cache=True, inline="always")
def _shingle_products(values: Floats, lag: int, shingle: int, steps: Floats, out: Floats) -> None:
    """Put in `out` the dot product of each shingle with the one `lag` steps later."""
    count = values.shape[1] - lag
    for step in range(count):
        steps[step] = 0.0
    for dimension in range(values.shape[0]):
        early, late = values[dimension], values[dimension, lag:]
        for step in range(count):
            steps[step] += early[step] * late[step]
    # Each window is summed afresh: a running sum would let loud music leak into later silence.
    for start in range(count - shingle + 1):
        out[start] = 0.0
    for offset in range(shingle):
        shifted = steps[offset:]
        for start in range(count - shingle + 1):
            out[start] += shifted[start]


@njit(cache=True)
def _matching_runs(values: Floats, shingle: int, width: int, least_cosine: float) -> Ints:
    steps, products, norms = np.empty(values.shape[1]), np.empty(width), np.empty(width)
    found = []
    for lag in range(width):
        _shingle_products(values, lag, shingle, steps, products)
        if lag == 0:
            for start in range(width):
                norms[start] = np.sqrt(products[start])
            continue
        length = 0
        for start in range(width - lag + 1):
            if (
                start < width - lag
                and products[start] >= least_cosine * norms[start] * norms[start + lag]
                and products[start] > 0
            ):
                length += 1
            elif length:
                first = start - length
                found.append((np.int32(first), np.int32(first + lag), np.int32(length)))
                length = 0
        if len(found) > MAX_RUNS:
            break
    runs = np.empty((len(found), 3), np.int32)
    for index, run in enumerate(found):
        runs[index, 0], runs[index, 1], runs[index, 2] = run
    return runs
