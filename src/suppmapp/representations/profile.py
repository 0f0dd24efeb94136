"""The structure profile: a short vector that says in what manner a piece repeats itself.

Everything derives from cosines between steps of the one piece, so key and loudness do not matter.
MaPP says where repeats lie, which tells works apart. This says how far back and how closely music
returns, which the pieces of a genre share.
"""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit
from suppmapp.piece import PieceLike, features_of

# In steps: about a bar, and about a phrase.
SHINGLES = (4, 16)
PERIODS = 32
# Returns from further back are not sought, which keeps time and memory linear.
MAX_LAG = 1024

# Centres of the histograms' bins.
_STEP_COSINES = np.linspace(-0.5, 1, 7)
_RETURN_COSINES = np.array([0.2, 0.4, 0.6, 0.8, 0.9, 1])
_LOG_LAGS = np.arange(2, 9.5, 0.5)

# Of earlier passages that match about equally well, the latest is the one that returns.
_TIE = 0.02
_NEGLIGIBLE = 1e-6

_RETURNS_START = len(_STEP_COSINES) + PERIODS
PROFILE_SIZE = _RETURNS_START + len(SHINGLES) * (len(_RETURN_COSINES) + len(_LOG_LAGS))
PROFILE_PARTS = {
    "texture": slice(0, len(_STEP_COSINES)),
    "period": slice(len(_STEP_COSINES), _RETURNS_START),
    "returns": slice(_RETURNS_START, PROFILE_SIZE),
}


def structure_profile(features: PieceLike) -> Floats:
    """Return the (PROFILE_SIZE,) profile of (dimensions, steps) features, each value within ±1.

    `PROFILE_PARTS` names its parts:

    - texture: a histogram of how much each step resembles the next.
    - period: the mean resemblance of steps that are 1 to 32 apart.
    - returns: for each shingle size, histograms of how closely each shingle repeats an earlier
      one, and from how far back.

    A piece that never changes, or has fewer than eight steps, gives zeros.
    """
    steps = _departures(features_of(features).T)
    if len(steps) < 2 * min(SHINGLES) or not steps.any():
        return np.zeros(PROFILE_SIZE)
    periods = [
        np.vdot(steps[lag:], steps[:-lag]) / max(len(steps) - lag, 1)
        for lag in range(1, PERIODS + 1)
    ]
    parts = [
        _histogram(np.sum(steps[1:] * steps[:-1], axis=1), _STEP_COSINES),
        _tidy(np.array(periods)),
    ]
    for shingle in SHINGLES:
        cosines, lags = _returns(steps[::-1].T.copy(), shingle, MAX_LAG)
        parts.append(_histogram(cosines, _RETURN_COSINES))
        # The lag of a poor match is chance, so it counts only from a cosine of 0.5 upwards.
        parts.append(_histogram(np.log2(lags), _LOG_LAGS, np.maximum(2 * cosines - 1, 0)))
    return np.concatenate(parts)


def _departures(steps: Floats) -> Floats:
    """Return the direction in which each step departs from the piece's mean; zero for silence.

    Without the mean, cosines no longer depend on how thick the chords are throughout.
    """
    directions = _unit_rows(steps, least=0)
    sounding = directions.any(axis=1)
    if sounding.any():
        directions[sounding] -= directions[sounding].mean(axis=0)
    return _unit_rows(directions, least=_NEGLIGIBLE)


def _unit_rows(rows: Floats, *, least: float) -> Floats:
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.divide(rows, norms, out=np.zeros(rows.shape), where=norms > least)


@jit()
def _returns(backwards: Floats, shingle: int, max_lag: int) -> tuple[Floats, Ints]:
    """For each shingle with a whole one before it, give its best earlier match and the lag.

    `backwards` is (dimensions, steps) from the last step to the first, so that lags rise along it.
    """
    steps = backwards.shape[1]
    count = max(steps - 2 * shingle + 1, 0)
    cosines, lags = np.zeros(count), np.zeros(count, np.int64)
    # The last steps' products with those before them, by lag from `shingle` on.
    recent, sums = np.empty((shingle, max_lag)), np.empty(max_lag)
    for step in range(shingle, steps):
        reach, now = min(step, max_lag) - shingle + 1, steps - 1 - step
        products = recent[step % shingle, :reach]
        products[:] = 0.0
        for row in range(len(backwards)):
            own, earlier = backwards[row, now], backwards[row, now + shingle :]
            for lag in range(reach):
                products[lag] += own * earlier[lag]
        if step < 2 * shingle - 1:
            continue
        start = step - shingle + 1
        reach = min(start, max_lag) - shingle + 1
        sums[:reach] = 0.0
        for row in range(shingle):
            for lag in range(reach):
                sums[lag] += recent[row, lag]
        best = -np.inf
        for lag in range(reach):
            best = max(best, sums[lag])
        latest = 0
        while sums[latest] / shingle < best / shingle - _TIE:
            latest += 1
        cosines[start - shingle], lags[start - shingle] = best / shingle, shingle + latest
    return cosines, lags


def _histogram(values: Floats, centres: Floats, weights: Floats | float = 1.0) -> Floats:
    """Split each value between the two nearest bins, and return the root of each bin's share.

    With roots, Euclidean distance is Hellinger's, in which rare bins still count.
    """
    bins = np.arange(len(centres))
    nearness = np.maximum(1 - np.abs(np.interp(values, centres, bins) - bins[:, None]), 0)
    shares = (nearness * weights).sum(axis=1) / max(len(values), 1)
    return np.sqrt(_tidy(shares))


def _tidy(values: Floats) -> Floats:
    """Remove rounding errors and -0.0, so that a transposed copy is an exact duplicate."""
    return np.round(values, 10) + 0.0
