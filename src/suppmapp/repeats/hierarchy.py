"""Aligned hierarchies: every repeat of a piece on one time axis.

The five steps are described in docs/methods/mapp.md. Positions and lengths are in shingles.
"""

from dataclasses import dataclass

import numpy as np

from suppmapp.arrays import Ints
from suppmapp.errors import LimitError
from suppmapp.options.repeats import SHINGLE, THRESHOLD
from suppmapp.piece import PieceLike
from suppmapp.repeats.sdm import Sdm, self_dissimilarity
from suppmapp.repeats.symbols import essential_symbols, repeated_strings

MAX_REPEATS = 10_000_000


@dataclass(frozen=True)
class Hierarchy:
    """One entry per repeat, in shingles from 0, ordered by row and then by start.

    Repeats with the same `rows` value repeat each other. Rows count from 0 and are ordered by
    length, then by first start. `width` is the number of shingles in the piece.
    """

    starts: Ints
    lengths: Ints
    rows: Ints
    width: int


def aligned_hierarchy(
    features: PieceLike, *, shingle: int = SHINGLE, threshold: float = THRESHOLD
) -> Hierarchy:
    """Return the aligned hierarchy of a piece, or of (dimensions, steps) features."""
    return hierarchy_from_sdm(self_dissimilarity(features, shingle=shingle, threshold=threshold))


def hierarchy_from_sdm(sdm: Sdm) -> Hierarchy:
    """Return the aligned hierarchy of a thresholded self-dissimilarity matrix."""
    pairs = _pairs(sdm.runs.astype(np.int32, copy=False))
    # NumPy sorts numbers of 16 bits in linear time.
    shortfall = (sdm.width - pairs[:, 2]).astype(np.min_scalar_type(sdm.width))
    pairs = pairs.take(shortfall.argsort(kind="stable"), axis=0)
    span = sdm.width + 1
    sides = (pairs[:, 2:] * np.int64(span) + pairs[:, :2]).ravel()
    sides.sort()
    stretches = np.append(sides[:1], sides[1:][sides[1:] != sides[:-1]])
    edges, symbols = essential_symbols(pairs, stretches, sdm.width)
    repeats = repeated_strings(edges, symbols, MAX_REPEATS)
    if len(repeats) > MAX_REPEATS:
        raise LimitError(
            f"the hierarchy has more than the limit of {MAX_REPEATS:,} repeats; "
            "use a lower threshold or a longer shingle, or split the piece"
        )
    starts, lengths, leaders = repeats.T
    row_names = lengths.astype(np.int64) * span + leaders
    order = np.argsort(row_names, kind="stable")
    row_names, rows = row_names[order], np.zeros(len(order), np.int32)
    np.cumsum(row_names[1:] > row_names[:-1], out=rows[1:])
    return Hierarchy(starts[order], lengths[order], rows, sdm.width)


def _pairs(runs: Ints) -> Ints:
    """Replace each run that overlaps itself by its head, its tail and what lies between."""
    overlaps = runs[:, 1] - runs[:, 0] < runs[:, 2]
    if not overlaps.any():
        return runs
    first, second, length = runs[overlaps].T
    lag = second - first
    heads = np.column_stack([first, second, lag])
    tails = np.column_stack([first + length - lag, first + length, lag])
    middles = np.column_stack([second, second + lag, length - 2 * lag])[length > 2 * lag]
    return np.concatenate([runs[~overlaps], heads, tails, middles])
