"""Multiscale signatures (Kinnaird's poster): a piece's repeat IDs in time order, at several sizes.

The distance matrix is never held. It passes by one row at a time, from the main diagonal to the
right, so that a place in a row is a lag and a diagonal run is a sum of consecutive rows.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import LimitError, require
from suppmapp.jit import jit
from suppmapp.options.signature import MAX_DISTANCE, SignatureOptions
from suppmapp.piece import check_products

FRAME_SECONDS = 0.1
BEAT_SECONDS = 0.5
MAX_STEPS = 75_000
# As many rows as the shingle and the largest scale have steps are in memory at once.
MAX_CELLS_HELD = 150_000_000

_BLOCK = 32  # rows of products at once; more would not fit the cache
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Signature:
    """The pattern vectors of all scales, end to end. False when nothing repeats at any scale.

    Attributes:
        scales: (scales,) each K, in steps.
        edges: (scales + 1,) scale k has the entries from `edges[k]` to the next.
        ids: (entries,) repeat IDs, which count from 1 by first appearance within a scale.
        starts: (entries,) the step at which each entry starts.
    """

    scales: Ints
    edges: Ints
    ids: Ints
    starts: Ints

    def __bool__(self) -> bool:
        return bool(len(self.ids))

    def spv(self, index: int) -> Ints:
        """The song pattern vector at the scale `scales[index]`."""
        return self.ids[self.edges[:-1][index] : self.edges[1:][index]]

    def cpv(self, index: int) -> Ints:
        """The clean pattern vector: the SPV without the IDs that occur once, renumbered."""
        ids = self.spv(index)
        repeated = np.bincount(ids) > 1
        return repeated.cumsum()[ids[repeated[ids]]]


def signature(
    features: ArrayLike,
    *,
    step_seconds: float = FRAME_SECONDS,
    options: SignatureOptions = SignatureOptions(),
) -> Signature:
    """Return the signature of (dimensions, steps) features, such as MFCCs or chroma.

    `step_seconds` turns the options' lengths into steps. For beats give `BEAT_SECONDS`, whatever
    the tempo.
    """
    values = np.asarray(features, float)
    require(values.ndim == 2, f"features must have shape (dimensions, steps), not {values.shape}")
    require(np.isfinite(values).all(), "features must be finite")
    if values.shape[1] > MAX_STEPS:
        raise LimitError(f"more than the limit of {MAX_STEPS:,} steps for a signature")
    check_products(*values.shape)
    shingle = _steps(options.shingle_seconds, step_seconds)
    width = max(values.shape[1] - shingle + 1, 0)
    rows = _distance_rows(_standardised(values), shingle) if width else ()
    return _signature(rows, width, step_seconds, options)


def signature_from_distances(
    matrix: ArrayLike,
    *,
    step_seconds: float = FRAME_SECONDS,
    options: SignatureOptions = SignatureOptions(),
) -> Signature:
    """Return the signature of a square matrix of squared distances between unit-length shingles.

    NaN, infinite and negative cells were not recorded. Of a cell and its mirror the lower counts.
    """
    cells = np.asarray(matrix)
    require(cells.ndim == 2 and cells.shape[0] == cells.shape[1], "the matrix must be square")

    def cleaned(distances: Floats) -> Floats:
        recorded = np.isfinite(distances) & (distances > -_ROUNDING)
        require(
            (distances[recorded] < 4 + _ROUNDING).all(),
            "squared distances between unit-length shingles are at most 4; rescale the matrix",
        )
        return np.where(recorded, distances, MAX_DISTANCE).clip(0, MAX_DISTANCE)

    rows = (np.minimum(cleaned(cells[i, i:]), cleaned(cells[i:, i])) for i in range(len(cells)))
    return _signature(rows, len(cells), step_seconds, options)


def _steps(seconds: float, step_seconds: float) -> int:
    require(0 < step_seconds < math.inf, "step_seconds must be above 0")
    return max(round(seconds / step_seconds), 1)


def _standardised(values: Floats) -> Floats:
    """(steps, dimensions) with each dimension at mean 0 and variance 1. Silent steps stay 0.

    Otherwise the piece's overall sound would make all its shingles alike.
    """
    frames = np.zeros(values.shape[::-1])
    sounding = values.any(axis=0)
    if sounding.any():
        heard = values.T[sounding] / np.abs(values).max()
        spread = heard.std(axis=0)
        varies = spread > _ROUNDING * np.abs(heard).max(axis=0)
        frames[sounding] = (heard - heard.mean(axis=0)) / np.where(varies, spread, np.inf)
    return frames


def _distance_rows(frames: Floats, shingle: int) -> Iterator[Floats]:
    """Squared distances from each unit-length shingle of (steps, dimensions) frames onwards."""
    norms = np.sqrt(sliding_window_view((frames**2).sum(axis=1), shingle).sum(axis=1))
    silent = norms < _ROUNDING
    inverse = 1 / np.where(silent, np.inf, norms)
    floor = np.where(silent, MAX_DISTANCE, 0)
    # Single precision is several times quicker, and errs by far less than `_ROUNDING`.
    single = frames.astype(np.float32)
    products = (
        row[offset:]
        for first in range(0, len(single), _BLOCK)
        for offset, row in enumerate(single[first : first + _BLOCK] @ single[first:].T)
    )
    for i, sums in enumerate(_diagonal_sums(products, shingle)):
        yield _distances(sums, inverse[i:], floor[i:], MAX_DISTANCE)


@jit()
def _distances(products: Floats, inverse: Floats, floor: Floats, ceiling: float) -> Floats:
    """From the first shingle to each, given their inverse norms and their least distances."""
    distances, factor, least = np.empty(len(products)), -2 * inverse[0], floor[0]
    for lag in range(len(products)):
        distance = products[lag] * inverse[lag] * factor + 2
        distances[lag] = min(max(distance, max(floor[lag], least)), ceiling)
    return distances


def _diagonal_sums(rows: Iterable[Floats], size: int) -> Iterator[Floats]:
    """The sum of every `size` consecutive rows, each valid only until the next is taken."""
    window: deque[Floats] = deque()
    sums = np.zeros(0)
    for row in rows:
        sums = sums[: len(row)] if window else np.zeros(len(row))
        window.append(row)
        if len(window) > size:
            _slide(sums, window.popleft(), row)
        else:
            sums += row
        if len(window) == size:
            yield sums


@jit()
def _slide(sums: Floats, leaving: Floats, entering: Floats) -> None:
    for lag in range(len(sums)):
        sums[lag] = sums[lag] - leaving[lag] + entering[lag]


def _signature(
    rows: Iterable[Floats], width: int, step_seconds: float, options: SignatureOptions
) -> Signature:
    scales = [_steps(seconds, step_seconds) for seconds in options.scale_seconds]
    held = max(scales) + _steps(options.shingle_seconds, step_seconds)
    if min(held, width) * width > MAX_CELLS_HELD:
        raise LimitError(
            f"a signature would hold more than the limit of {MAX_CELLS_HELD:,} distances at once; "
            "use smaller scales or longer steps"
        )
    share = options.outlier_share
    per_cell = (1 - share) * options.tolerance + share * MAX_DISTANCE + _ROUNDING
    patterns = [_Pattern(width, scale, options.overlap) for scale in scales]
    # The running totals down each diagonal, and which cells are close, for the last rows.
    depth = min(max(scales), width) + 1
    totals, is_close = np.zeros((depth, width)), np.zeros((depth, width), bool)
    for end, row in enumerate(rows, 1):
        count = len(row)
        np.add(totals[(end - 1) % depth, :count], row, out=totals[end % depth, :count])
        np.less_equal(row, per_cell, out=is_close[(end - 1) % depth, :count])
        for pattern in patterns:
            scale, start = pattern.scale, end - pattern.scale
            if start >= 0 and pattern.free[start]:
                # By its sum alone, a close repeat would be accepted up to half a run too early.
                may_start = is_close[start % depth, scale:count] & pattern.free[end:]
                lags = scale + may_start.nonzero()[0]
                sums = totals[end % depth].take(lags) - totals[start % depth].take(lags)
                if len(repeats := (sums <= scale * per_cell).nonzero()[0]):
                    pattern.add(start, lags[repeats], sums[repeats] / scale)
    starts, ids = zip(*(pattern.entries() for pattern in patterns), strict=True)
    return Signature(
        scales=np.array(scales, np.int32),
        edges=np.cumsum([0, *map(len, ids)], dtype=np.int32),
        ids=np.concatenate(ids, dtype=np.int32),
        starts=np.concatenate(starts, dtype=np.int32),
    )


class _Pattern:
    """The pattern vector at one scale, filled in from left to right."""

    def __init__(self, width: int, scale: int, overlap: float) -> None:
        self.spacing = max(math.ceil((1 - overlap) * scale - _ROUNDING), 1)
        self.ids = np.zeros(max(width - scale + 1, 0), np.int32)
        self.free = np.ones(len(self.ids), bool)
        self.count = 0
        self.scale = scale

    def add(self, start: int, lags: Ints, means: Floats) -> None:
        """Give a new ID to a start and its later repeats: the closest first, then the earliest."""
        self.count += 1
        self._place(start)
        for other in (start + lags[np.rint(means / _ROUNDING).argsort(kind="stable")]).tolist():
            if self.free[other]:
                self._place(other)

    def entries(self) -> tuple[Ints, Ints]:
        """Starts and IDs in time order. What lies between repeats gets IDs that occur once."""
        if self.count:
            for start in np.flatnonzero(self.free).tolist():
                if self.free[start]:
                    self.count += 1
                    self._place(start)
        starts = np.flatnonzero(self.ids)
        _, firsts, groups = np.unique(self.ids[starts], return_index=True, return_inverse=True)
        return starts, firsts.argsort().argsort()[groups] + 1

    def _place(self, start: int) -> None:
        self.ids[start] = self.count
        self.free[max(start - self.spacing + 1, 0) : start + self.spacing] = False
