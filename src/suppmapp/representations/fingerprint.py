"""Method `structure`: a fixed-length sketch of how a piece resembles itself.

A patch is a small square on the main diagonal of the self-similarity matrix. The sketch records
which patches occur in the piece, and not where or how often, so repeats that are played or skipped
hardly change it. Each view holds patches of one size, as a share of the piece's length.
"""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit
from suppmapp.piece import PieceLike, features_of

VIEWS = 8
WIDTH = 500
MIN_STEPS = 16

# Chosen on the tuning half of the collections; see docs/methods/structure.md.
_COMPRESSION = 0.7
_PATCH_CELLS = 14
_MAX_LAG = 7
_DIAGONALS = range(_PATCH_CELLS - 1, _PATCH_CELLS - 1 - _MAX_LAG, -1)  # their lengths
_ENTRIES = sum(_DIAGONALS) - _MAX_LAG
_OVERHANG_CELLS = 7
_HOPS_PER_CELL = 2
_MAX_HOPS_PER_STEP = 4
_COARSEST_CELLS = 16.6
_SIZES_PER_VIEW = 2
_VIEWS_PER_OCTAVE = 2
_BLUR = np.exp(-0.5 * np.arange(-3, 4, dtype=np.float32) ** 2)

# The whole fingerprint has a norm below 2**12, so that float32 holds every sum of products exactly.
VIEW_NORM = int(4095 / VIEWS**0.5)
# Differences below this, in features of unit length, are rounding.
_FLAT = 1e-6


def fingerprint(features: PieceLike) -> Ints:
    """Return the (VIEWS, WIDTH) int16 fingerprint of (dimensions, steps) features.

    It is all zeros if fewer than `MIN_STEPS` steps sound, or if they all sound alike.
    """
    features = features_of(features)
    views = np.zeros((VIEWS, WIDTH), np.int16)
    steps = features.T[features.any(axis=0)].astype(float)
    if len(steps) < MIN_STEPS:
        return views
    steps = np.sign(steps) * np.abs(steps) ** _COMPRESSION
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    steps -= steps.mean(axis=0)
    if np.abs(steps).max() < _FLAT:
        return views
    totals = np.pad(steps.cumsum(axis=0), ((1, 0), (0, 0)))
    octaves = np.arange(VIEWS * _SIZES_PER_VIEW) / (_VIEWS_PER_OCTAVE * _SIZES_PER_VIEW)
    hop_counts = np.rint(_HOPS_PER_CELL * _COARSEST_CELLS * 2**octaves).astype(int)
    # Inside a single step there is nothing more to see.
    hop_counts = np.minimum(hop_counts, _MAX_HOPS_PER_STEP * len(steps))
    for view, counts in zip(views, hop_counts.reshape(VIEWS, -1), strict=True):
        view[:] = _sketch(_patches(_cells(totals, count)) for count in set(counts.tolist()))
    return views


@jit()
def _cells(totals: Floats, hops: int) -> Floats:
    """Resample a piece, given by its running totals, to (dimensions, hops) overlapping cells."""
    steps, dimensions = totals.shape[0] - 1, totals.shape[1]
    # Patches hang over the ends, so that the opening and the close are in as many as the rest.
    margin, hop = _OVERHANG_CELLS * _HOPS_PER_CELL + len(_BLUR) // 2, steps / hops
    means, before = np.zeros((dimensions, hops + 2 * margin), np.float32), np.zeros(dimensions)
    for edge in range(1, hops + 1):
        time = edge * hop if edge < hops else steps
        whole = min(int(time), steps - 1)
        for row in range(dimensions):
            low = totals[whole, row]
            total = low + (totals[whole + 1, row] - low) * (time - whole)
            means[row, margin + edge - 1], before[row] = (total - before[row]) / hop, total
    cells = np.zeros((dimensions, means.shape[1] - len(_BLUR) + 1), np.float32)
    for row in range(dimensions):
        for tap in range(len(_BLUR)):
            shifted = means[row, tap:]
            for cell in range(cells.shape[1]):
                cells[row, cell] += shifted[cell] * _BLUR[tap]
    return cells


@jit()
def _patches(cells: Floats) -> Floats:
    """Return (entries, positions) patches of unit length, or shorter where nothing changes.

    Near cells are more alike than far ones in all music, so each diagonal is centred. Its last
    entry then follows from the others, and is left out.
    """
    positions = cells.shape[1] - (_PATCH_CELLS - 1) * _HOPS_PER_CELL
    patches, squares = (
        np.empty((_ENTRIES + 1, positions), np.float32),
        np.zeros(positions, np.float32),
    )
    entry = 0
    for lag in range(1, _MAX_LAG + 1):
        diagonal = np.zeros(cells.shape[1] - lag * _HOPS_PER_CELL, np.float32)
        for row in range(len(cells)):
            later = cells[row, lag * _HOPS_PER_CELL :]
            for cell in range(len(diagonal)):
                diagonal[cell] += cells[row, cell] * later[cell]
        sums, share = np.zeros(positions, np.float32), np.float32(1 / (_PATCH_CELLS - lag))
        for row in range(_PATCH_CELLS - lag):
            shifted = diagonal[row * _HOPS_PER_CELL :]
            for at in range(positions):
                sums[at] += shifted[at]
        for row in range(_PATCH_CELLS - lag):
            shifted = diagonal[row * _HOPS_PER_CELL :]
            for at in range(positions):
                patches[entry, at] = value = shifted[at] - sums[at] * share
                squares[at] += value * value
            entry += row < _PATCH_CELLS - lag - 1
    for at in range(positions):
        squares[at] = 1 / max(math.sqrt(squares[at]), _FLAT)
    for entry in range(_ENTRIES):
        for at in range(positions):
            patches[entry, at] *= squares[at]
    return patches[:_ENTRIES]


def _sketch(sets: Iterable[Floats]) -> Ints:
    """Summarise patches by the middle of their extent along each of `WIDTH` fixed directions."""
    low, high = np.full(WIDTH, np.inf, np.float32), np.full(WIDTH, -np.inf, np.float32)
    for patches in sets:
        _extend(low, high, patches.T @ _directions())
    middles = low + high
    return (middles * VIEW_NORM / max(np.sqrt(middles @ middles), _FLAT)).astype(np.int16)


@jit(fastmath={"nnan", "nsz"})
def _extend(low: Floats, high: Floats, projections: Floats) -> None:
    for row in range(0, len(projections), 2):  # Two rows at once spare stores.
        other = min(row + 1, len(projections) - 1)
        for at in range(WIDTH):
            a, b = projections[row, at], projections[other, at]
            low[at], high[at] = min(low[at], a, b), max(high[at], a, b)


@cache
def _directions() -> Floats:
    # Unlike `default_rng`, `RandomState` promises the same numbers in every version of NumPy.
    directions = np.random.RandomState(0).standard_normal((sum(_DIAGONALS), WIDTH))
    # They are drawn for a patch's entries row by row, and `_patches` goes by diagonals.
    rows, columns = np.triu_indices(_PATCH_CELLS, 1)
    lags = (columns - rows)[columns - rows <= _MAX_LAG]
    diagonals = (directions[lags == lag] for lag in range(1, _MAX_LAG + 1))
    return np.vstack([one[:-1] - one[-1] for one in diagonals], dtype=np.float32)
