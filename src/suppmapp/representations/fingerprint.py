"""Method `structure`: a fixed-length sketch of how a piece resembles itself.

A patch is a small square on the main diagonal of the self-similarity matrix. The sketch records
which patches occur in the piece, and not where or how often, so repeats that are played or skipped
hardly change it. Each view holds patches of one size, as a share of the piece's length.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from suppmapp.arrays import Floats, Ints
from suppmapp.piece import PieceLike, features_of

VIEWS = 8
WIDTH = 500
MIN_STEPS = 16

# Chosen on the tuning half of the collections; see docs/methods/structure.md.
_COMPRESSION = 0.7
_PATCH_CELLS = 14
_MAX_LAG = 7
_OVERHANG_CELLS = 7
_HOPS_PER_CELL = 2
_MAX_HOPS_PER_STEP = 4
_COARSEST_CELLS = 16.6
_SIZES_PER_VIEW = 2
_VIEWS_PER_OCTAVE = 2
_BLUR = np.exp(-0.5 * np.arange(-3, 4, dtype=np.float32) ** 2)

# Playing every repeat doubles the length, which moves each patch on by two views, and a da capo
# on top of that by three. That is rare and leaves few views to compare, so it counts for less.
_SHIFT_WEIGHTS = {-3: 0.75, -2: 1.0, -1: 1.0, 0: 1.0, 1: 1.0, 2: 1.0, 3: 0.75}
# The whole fingerprint has a norm below 2**12, so that float32 holds every sum of products exactly.
_VIEW_NORM = int(4095 / VIEWS**0.5)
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
        view[:] = _sketch(np.vstack([_patches(_cells(totals, count)) for count in counts]))
    return views


def fingerprint_distances(a: Ints, b: Ints) -> Floats:
    """Return (n, m) float32 distances between (n, VIEWS, WIDTH) and (m, VIEWS, WIDTH) fingerprints.

    A distance is the cosine distance of the views that overlap, at the best shift of one piece's
    views against the other's. It is from 0 to 1, or infinite if either piece is empty.
    """
    rows, columns = (prints.reshape(-1, VIEWS * WIDTH).astype(np.float32) for prints in (a, b))
    best = np.zeros((len(a), len(b)), np.float32)
    for shift, weight in _SHIFT_WEIGHTS.items():
        left, right = _overlap(rows, shift), _overlap(columns, -shift)
        norms = np.sqrt(np.outer(np.vecdot(left, left), np.vecdot(right, right)))
        np.maximum(best, left @ right.T / np.maximum(norms, 1) * weight, out=best)
    return np.where(np.outer(rows.any(axis=1), columns.any(axis=1)), 1 - best, np.inf)


def _overlap(prints: Floats, shift: int) -> Floats:
    return prints[:, max(shift, 0) * WIDTH : (VIEWS + min(shift, 0)) * WIDTH]


def _cells(totals: Floats, hops: int) -> Floats:
    """Resample a piece, given by its running totals, to (hops, dimensions) overlapping cells."""
    edges = np.linspace(0, len(totals) - 1, hops + 1)
    whole = np.minimum(edges.astype(int), len(totals) - 2)
    at_edges = totals[whole] + (totals[whole + 1] - totals[whole]) * (edges - whole)[:, None]
    # Patches hang over the ends, so that the opening and the close are in as many as the rest.
    margin = _OVERHANG_CELLS * _HOPS_PER_CELL + len(_BLUR) // 2
    means = np.zeros((hops + 2 * margin, totals.shape[1]), np.float32)
    means[margin:-margin] = np.diff(at_edges, axis=0) / edges[1]
    return sliding_window_view(means, len(_BLUR), axis=0) @ _BLUR


def _patches(cells: Floats) -> Floats:
    """Return (positions, entries) patches of unit length, or shorter where nothing changes."""
    rows, columns, centring = _patch_layout()
    positions = len(cells) - (_PATCH_CELLS - 1) * _HOPS_PER_CELL
    starts = np.arange(positions)[:, None] * (len(cells) + 1)
    patches = (cells @ cells.T).take(starts + (rows * len(cells) + columns)) @ centring
    return patches / np.maximum(np.linalg.norm(patches, axis=1, keepdims=True), _FLAT)


def _sketch(patches: Floats) -> Ints:
    """Summarise a set by the middle of its extent along each of `WIDTH` fixed directions."""
    projections = patches @ _directions()
    middles = projections.max(axis=0) + projections.min(axis=0)
    return (middles * _VIEW_NORM / max(np.linalg.norm(middles), _FLAT)).astype(np.int16)


@cache
def _patch_layout() -> tuple[Ints, Ints, Floats]:
    """Return a patch's rows and columns, in hops, and the matrix that centres each diagonal.

    Near cells are more alike than far ones in all music. Centring takes that away.
    """
    rows, columns = np.triu_indices(_PATCH_CELLS, 1)
    near = columns - rows <= _MAX_LAG
    rows, columns = rows[near], columns[near]
    same_lag = np.equal.outer(columns - rows, columns - rows)
    centring = np.eye(len(rows)) - same_lag / same_lag.sum(axis=0)
    return rows * _HOPS_PER_CELL, columns * _HOPS_PER_CELL, centring.astype(np.float32)


@cache
def _directions() -> Floats:
    # Unlike `default_rng`, `RandomState` promises the same numbers in every version of NumPy.
    entries = len(_patch_layout()[0])
    return np.random.RandomState(0).standard_normal((entries, WIDTH)).astype(np.float32)
