"""The thresholded self-dissimilarity matrix (SDM), kept as its diagonal runs of matches."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from suppmapp.arrays import Bools, Floats, Ints, as_uint64
from suppmapp.errors import LimitError, require
from suppmapp.jit import jit
from suppmapp.options.repeats import SHINGLE, THRESHOLD
from suppmapp.piece import PieceLike, check_products, features_of

MAX_RUNS = 20_000_000

# Scores give distances that equal a threshold exactly; rounding must not decide those.
_SLACK = 1e-12
_LAGS = 256
# A long piece is refused at once if a sample of so many narrow strips is this far past the limit.
_SAMPLED, _SURELY = 32, 1.25
_AT_ONCE = 16  # lags in one turn of a vectorised loop
_ROWS = 6  # features taken at once, which spares stores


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
    dimensions, steps = values.shape
    if (width := steps - int(shingle) + 1) <= 0:
        return Sdm(np.zeros((0, 3), np.int32), 0)
    check_products(dimensions, steps)
    # More shingles, which match nothing, close each diagonal's last run and round off the loops.
    padded = np.zeros((dimensions + -dimensions % _ROWS, steps + _AT_ONCE))
    padded[:dimensions, :steps] = values
    norms = np.sqrt(np.convolve(np.square(padded).sum(axis=0), np.ones(int(shingle)), "valid"))
    norms[width:] = np.inf
    find = partial(_matching_runs, padded, norms, 1 - threshold - _SLACK, MAX_RUNS)
    is_hopeless = width**2 > 4 * MAX_RUNS and _estimate(find, width) > _SURELY * MAX_RUNS
    if is_hopeless or len(runs := find(np.arange(1, width, _LAGS), _LAGS)) > MAX_RUNS:
        raise LimitError(
            f"more than the limit of {MAX_RUNS:,} separate matching stretches; "
            "use a lower threshold or a longer shingle"
        )
    return Sdm(runs, width)


def _estimate(find: Callable[[Ints, int], Ints], width: int) -> float:
    """Count the runs at unevenly spaced lags, with which no loop keeps step, and scale that up."""
    places = np.arange(_SAMPLED) + np.random.RandomState(0).random_sample(_SAMPLED)
    lags = 1 + (places * (width - 1) / _SAMPLED).astype(np.int64)
    return len(find(lags, _AT_ONCE)) * width / (_SAMPLED * _AT_ONCE)


@jit(fastmath={"contract"})
def _matching_runs(
    values: Floats, norms: Floats, least_cosine: float, limit: int, strips: Ints, breadth: int
) -> Ints:
    """The matrix passes by in strips of lags that fit the cache, each from top to bottom.

    `strips` holds the first lag of each. Stops once there are more than `limit` runs.
    """
    shingle, width = values.shape[1] - len(norms) + 1, len(norms) - _AT_ONCE
    sums, totals = np.zeros((shingle + 2, _LAGS)), np.empty(_LAGS)
    opened = np.empty(_LAGS, np.int32)  # The start of each lag's open run, or -1.
    changes = np.zeros(_LAGS // 8, np.uint64)
    changed = changes.view(np.uint8)
    found = []
    for lag in strips:
        opened[:] = -1
        for step in range(width + shingle - lag):
            start = step - shingle + 1
            lags = min(breadth, (width - start - lag) // _AT_ONCE * _AT_ONCE + _AT_ONCE)
            _products(values, step, lag, lags, sums, step % shingle)
            _window_sums(sums, step % shingle, lags, totals)
            if start < 0:
                continue
            least, later = least_cosine * norms[start], as_uint64(start + lag)
            for k in range(lags):
                is_close = totals[k] >= least * norms[later + as_uint64(k)]
                changed[k] = (is_close & (totals[k] > 0)) == (opened[k] < 0)
            for eight in range(lags // 8):
                for k in range(8 * eight, 8 * eight + 8 if changes[eight] else 0):
                    first = opened[k]
                    if changed[k] and first >= 0:
                        found.append((first, np.int32(first + lag + k), np.int32(start - first)))
                        opened[k] = -1
                    elif changed[k]:
                        opened[k] = start
        if len(found) > limit:
            break
    runs = np.empty((len(found), 3), np.int32)
    for index, run in enumerate(found):
        runs[index, 0], runs[index, 1], runs[index, 2] = run
    return runs


@jit(inline="always")
def _products(values: Floats, step: int, lag: int, lags: int, sums: Floats, phase: int) -> None:
    """Set `sums[phase]` to the dot products of a step with the steps from `lag` later on."""
    first = as_uint64(step + lag)
    for row in range(0, len(values), _ROWS):
        a, b, c = values[row, step], values[row + 1, step], values[row + 2, step]
        d, e, f = values[row + 3, step], values[row + 4, step], values[row + 5, step]
        for k in range(lags):
            at = first + as_uint64(k)
            total = a * values[row, at] + b * values[row + 1, at] + c * values[row + 2, at]
            more = d * values[row + 3, at] + e * values[row + 4, at] + f * values[row + 5, at]
            sums[phase, k] = total + more + (sums[phase, k] if row else 0.0)


@jit(inline="always")
def _window_sums(sums: Floats, phase: int, lags: int, totals: Floats) -> None:
    """Set `totals` to the sums of the last shingle's products, at three additions each.

    Steps come in blocks of one shingle, and a sum is the last block's tail plus this block's head.
    Nothing is subtracted, which would let loud music leak into later silence. `sums` holds the
    tail from each `phase`, which this block's products replace; then zeros; then the head.
    """
    head = len(sums) - 1
    for k in range(lags):
        sums[head, k] = total = sums[phase, k] + (sums[head, k] if phase else 0.0)
        totals[k] = total + sums[phase + 1, k]
    if phase == head - 2:
        for back in range(phase - 1, 0, -1):
            for k in range(lags):
                sums[back, k] += sums[back + 1, k]
