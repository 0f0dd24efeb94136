"""Dynamic time warping of two sequences from end to end, refined from coarse to fine."""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit

COARSEST = 96
FACTOR = 4
RADIUS = 16
# What a cell pays for holding one sequence still, so that a path is straight where all is alike.
HOLD = 0.08


def warp(a: Floats, b: Floats) -> tuple[Ints, float]:
    """Return the best (cells, 2) path through two (cells, dimensions), and its mean cosine."""
    low, high = np.zeros(len(a), np.int64), np.full(len(a), len(b))
    if min(len(a), len(b)) > COARSEST:
        coarse = warp(_coarser(a), _coarser(b))[0] * FACTOR
        rows = np.arange(len(a))
        before = np.searchsorted(coarse[:, 0], rows - RADIUS)
        after = np.searchsorted(coarse[:, 0], rows + RADIUS, side="right") - 1
        low = np.maximum(coarse[before, 1] - RADIUS, 0)
        high = np.minimum(coarse[after, 1] + RADIUS, len(b))
    a, b = unit(a), unit(b)
    path = _best_path(a, b, low, high)
    return path, float(np.vecdot(a[path[:, 0]], b[path[:, 1]]).mean())


def unit(rows: Floats) -> Floats:
    lengths = np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-6)
    return np.ascontiguousarray(rows / lengths[:, None], np.float32)


def _coarser(rows: Floats) -> Floats:
    return np.add.reduceat(rows, np.arange(0, len(rows), FACTOR))


@jit()
def _best_path(a: Floats, b: Floats, low: Ints, high: Ints) -> Ints:
    """Row i may take the columns from low[i] up to high[i]."""
    starts = np.zeros(len(a) + 1, np.int64)
    starts[1:] = np.cumsum(high - low)
    moves = np.empty(starts[-1], np.int8)
    # The costs of the row before and of this one, with column j at j + 1.
    above, here = np.full(len(b) + 1, np.inf), np.full(len(b) + 1, np.inf)
    above[0] = 0
    for i in range(len(a)):
        here[low[i]] = np.inf
        for j in range(low[i], high[i]):
            cosine = np.float32(0)
            for k in range(a.shape[1]):
                cosine += a[i, k] * b[j, k]
            cost = 1.0 - cosine
            # A diagonal move advances both sequences, so it pays more than one cell.
            both, down, right = above[j] + 0.5 * cost, above[j + 1] + HOLD, here[j] + HOLD
            best = min(both, down, right)
            here[j + 1] = best + cost
            moves[starts[i] + j - low[i]] = 0 if best == both else 1 if best == down else 2
        above, here = here, above
        above[: low[i] + 1][max(low[max(i - 2, 0)] - 1, 0) :] = np.inf
    path = np.empty((len(a) + len(b), 2), np.int64)
    i, j, place = len(a) - 1, len(b) - 1, len(path)
    while i >= 0 and j >= 0:
        place -= 1
        path[place, 0], path[place, 1] = i, j
        move = moves[starts[i] + j - low[i]]
        i, j = i - (move != 2), j - (move != 1)
    return path[place:]
