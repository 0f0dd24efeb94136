"""A short summary of a piece's harmony, for drawing up a shortlist of versions.

It says which pitch classes tend to follow which. That hardly depends on tempo or on the repeats
taken, and a change of key only rotates it.
"""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit
from suppmapp.piece import PieceLike, features_of

PITCH_CLASSES = 12
# Shorter pieces, and features with fewer dimensions, agree by chance too often.
MIN_STEPS = 16
MIN_DIMENSIONS = 6
# Below 1, so that inner voices count; much lower, and so does a recording's noise.
COMPRESSION = 0.7
# A view for each: the number of steps over which the past fades by a factor of e.
MEMORIES = (2, 12)
# Whitening amplifies no direction beyond one that has this share of the largest variance.
WHITENING_FLOOR = 0.02
# All views together have a norm below 4096 after rounding, so float32 products are exact.
VIEW_NORM = 2880
NEGLIGIBLE = 1e-6


def unit_steps(chroma: Floats) -> Floats:
    """Return (dimensions, steps) features without loudness: a step has length 1, or 0 if silent.

    A piece that is too short to be compared is silent throughout.
    """
    steps = np.asarray(chroma, dtype=np.float64)
    if len(steps) < MIN_DIMENSIONS or steps.shape[1] < MIN_STEPS or not steps.any():
        return np.zeros_like(steps)
    if len(steps) == PITCH_CLASSES:
        steps = np.sign(steps) * np.abs(steps / np.abs(steps).max()) ** COMPRESSION
        steps -= steps.mean(axis=0)
    else:
        # Other features, such as MFCCs, have an offset and a scale of their own in each dimension.
        steps = steps - np.median(steps, axis=1, keepdims=True)
        spread = np.sqrt((steps**2).mean(axis=1, keepdims=True))
        steps /= np.where(spread > 0, spread, 1)
    lengths = np.linalg.norm(steps, axis=0)
    return steps / np.where(lengths > NEGLIGIBLE, lengths, np.inf)


def centred(steps: Floats) -> Floats:
    """Take the mean, which says little more than the key, from the steps that are not silent."""
    sounding = steps.any(axis=0)
    total = steps.sum(axis=1, keepdims=True, dtype=np.float64)
    return (steps - total / max(int(sounding.sum()), 1)) * sounding


def harmony(piece: PieceLike) -> Ints:
    """Summarise (dimensions, steps) features as int16 (views, 144).

    The summary of a silent, static or very short piece is zero.
    """
    chroma = features_of(piece)
    views = np.zeros((len(MEMORIES), PITCH_CLASSES**2), dtype=np.int16)
    # Features that are not chroma are folded into twelve dimensions.
    steps = np.zeros((PITCH_CLASSES, chroma.shape[1]))
    for dimension, values in enumerate(centred(unit_steps(chroma))):
        steps[dimension % PITCH_CLASSES] += values
    if np.abs(steps).max(initial=0) < NEGLIGIBLE:
        return views
    variances, axes = np.linalg.eigh(steps @ steps.T)
    steps = (axes / np.sqrt(variances + WHITENING_FLOOR * variances[-1])) @ axes.T @ steps
    for view, memory in zip(views, MEMORIES, strict=True):
        table = _without_common_intervals(steps @ _past(steps.T.copy(), memory)).ravel()
        view[:] = np.rint(VIEW_NORM * table / max(float(np.linalg.norm(table)), NEGLIGIBLE))
    return views


@jit()
def _past(steps: Floats, memory: int) -> Floats:
    """Return for each of (steps, classes) the fading sum of the `6 * memory` steps before it."""
    past, fading, span = np.zeros_like(steps), np.exp(-1 / memory), 6 * memory
    faded = fading**span
    for step in range(1, len(steps)):
        for k in range(steps.shape[1]):
            forgotten = faded * steps[step - 1 - span, k] if step > span else 0.0
            past[step, k] = fading * past[step - 1, k] + steps[step - 1, k] - forgotten
    return past


def _without_common_intervals(table: Floats) -> Floats:
    """Remove each interval's mean over the twelve pitch classes, which most music shares."""
    classes = np.arange(PITCH_CLASSES)
    intervals = (classes - classes[:, None]) % PITCH_CLASSES
    return table - np.bincount(intervals.ravel(), table.ravel())[intervals] / PITCH_CLASSES
