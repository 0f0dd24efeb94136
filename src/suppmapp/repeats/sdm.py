"""The thresholded self-dissimilarity matrix (SDM), kept as its diagonal runs of matches."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from suppmapp.arrays import Bools, Floats, Ints, as_int64
from suppmapp.errors import LimitError, require
from suppmapp.options.repeats import SHINGLE, THRESHOLD
from suppmapp.piece import PieceLike, features_of

MAX_RUNS = 20_000_000

# Scores give distances that equal a threshold exactly; rounding must not decide those.
_SLACK = 1e-12
_TILE = 512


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
    if len(values) % 3:
        values = np.pad(values, ((0, -len(values) % 3), (0, 0)))
    runs = _matching_runs(values, int(shingle), width, 1 - threshold - _SLACK)
    if len(runs) > MAX_RUNS:
        raise LimitError(
            f"more than the limit of {MAX_RUNS:,} separate matching stretches; "
            "use a lower threshold or a longer shingle"
        )
    return Sdm(runs, width)


@njit(cache=True)
def _shingle_products(
    values: Floats, first: int, lag: int, shingle: int, steps: Floats, out: Floats
) -> None:
    """Fill `out` with the dot product of each shingle from `first` on and the one `lag` later."""
    count = len(out) + shingle - 1
    for step in range(count):
        steps[step] = 0.0
    # Three rows at a time spare two thirds of the stores.
    for row in range(0, len(values), 3):
        a, b, c = values[row, first:], values[row + 1, first:], values[row + 2, first:]
        x, y, z = a[lag:], b[lag:], c[lag:]
        for step in range(count):
            steps[step] = steps[step] + a[step] * x[step] + b[step] * y[step] + c[step] * z[step]
    # Each window is summed afresh: a running sum would let loud music leak into later silence.
    for start in range(len(out)):
        out[start] = 0.0
    for offset in range(0, shingle - 2, 3):
        a, b, c = steps[offset:], steps[offset + 1 :], steps[offset + 2 :]
        for start in range(len(out)):
            out[start] = out[start] + a[start] + b[start] + c[start]
    for offset in range(shingle - shingle % 3, shingle):
        a = steps[offset:]
        for start in range(len(out)):
            out[start] += a[start]


@njit(cache=True)
def _matching_runs(values: Floats, shingle: int, width: int, least_cosine: float) -> Ints:
    """`values` has a multiple of three rows. The matrix passes by in tiles that fit the cache."""
    steps, norms = np.empty(values.shape[1]), np.empty(width)
    products, matches = np.empty(_TILE), np.empty(_TILE, np.bool_)
    if width:
        _shingle_products(values, as_int64(0), as_int64(0), shingle, steps, norms)
    for start in range(width):
        norms[start] = np.sqrt(norms[start])
    lengths = np.zeros(width, np.int64)  # Of the run that is open at each lag.
    found = []
    for first in range(0, width, _TILE):
        for lag in range(1, width - first):
            count = min(_TILE, width - lag - first)
            _shingle_products(values, first, lag, shingle, steps, products[:count])
            early, late, total = norms[first:], norms[first + lag :], 0
            for i in range(count):
                is_close = products[i] >= least_cosine * early[i] * late[i]
                matches[i] = is_close & (products[i] > 0)
                total += matches[i]
            length = lengths[lag]
            # One step past the diagonal's end closes its last run.
            for i in range(count + (first + count + lag == width) if total or length else 0):
                if i < count and matches[i]:
                    length += 1
                elif length:
                    start = first + i - length
                    found.append((np.int32(start), np.int32(start + lag), np.int32(length)))
                    length = 0
            lengths[lag] = length
        if len(found) > MAX_RUNS:
            break
    runs = np.empty((len(found), 3), np.int32)
    for index, run in enumerate(found):
        runs[index, 0], runs[index, 1], runs[index, 2] = run
    return runs
