"""How alike the cells of a piece are, in the same key and in any key."""

from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.boundaries.form.cells import PITCH_CLASSES, Cells, unit
from suppmapp.boundaries.form.diagonals import (
    SPANS,
    TRANSPOSED_BARS,
    best_keys,
    diagonal_means,
    diagonal_sums,
    transposed,
)
from suppmapp.jit import jit

# How far each direction's variance is evened out, so that the usual chords do not rule.
WHITENING = -0.25
VOICE_WEIGHT = 0.6
# Row k reorders chroma so that it stands k semitones higher.
RAISED = (np.arange(PITCH_CLASSES) - np.arange(PITCH_CLASSES)[:, None]) % PITCH_CLASSES


class Likeness(NamedTuple):
    """(cells, cells) cosines. Unrelated cells are near 0.

    Attributes:
        in_key: Of harmony and voices as they stand.
        any_key: The same, in the key in which the passage around the pair fits best.
        sums: The `diagonal_sums` of `any_key`. Cells under two bars apart count as 0.
    """

    in_key: Floats
    any_key: Floats
    sums: Floats

    def passages(self, span: int, before: int = 0, rows: int | None = None) -> Floats:
        """Return the mean likeness of the `span` cells from `before` earlier than each pair on."""
        count = len(self.in_key)
        return diagonal_means(self.sums, rows or count, count, span, before)


def likeness(cells: Cells) -> Likeness:
    count, bar = len(cells), cells.bar
    layers = [weight * unit(_whitened(one).reshape(count, -1)) for weight, one in _layers(cells)]
    patterns = unit(np.concatenate(layers, axis=1))
    in_key = patterns @ patterns.T.copy()
    any_key = _in_any_key(cells, in_key) if cells.tonal else in_key
    return Likeness(in_key, any_key, diagonal_sums(any_key, SPANS[-1] * bar, 2 * bar))


def moving_patterns(cells: Cells) -> Floats:
    """Return (cells, any, dimensions): harmony and voices, for matching in other keys.

    What the surrounding bars have in common is their key, which any passage would match.
    """
    layers = np.concatenate([weight * one for weight, one in _layers(cells)], axis=1)
    flat, span = layers.reshape(len(cells), -1), TRANSPOSED_BARS * cells.bar
    nearby = np.add(*window_means(flat, span))
    return unit(flat - 0.4 * nearby).reshape(layers.shape)


def _layers(cells: Cells) -> list[tuple[float, Floats]]:
    voices = [one for one in (cells.bass, cells.melody) if cells.tonal and one.any()]
    return [(1, cells.harmony), *((VOICE_WEIGHT, one) for one in voices)]


def _whitened(values: Floats) -> Floats:
    flat = values.reshape(-1, values.shape[2])
    flat = flat - flat.mean(axis=0)
    variances, directions = np.linalg.eigh(flat.T @ flat / len(flat))
    scales = (np.maximum(variances, 0) + 0.01) ** WHITENING
    return (flat @ ((directions * scales) @ directions.T)).reshape(values.shape)


def _in_any_key(cells: Cells, in_key: Floats) -> Floats:
    """Keys are chosen bar against bar, which on frames takes a sixteenth of the work."""
    count, bar = len(cells), cells.bar
    patterns = moving_patterns(cells)
    bars = -(-count // bar)
    padded = np.zeros((bars * bar, *patterns.shape[1:]), np.float32)
    padded[:count] = patterns
    moved = padded[..., RAISED].transpose(2, 0, 1, 3).reshape(PITCH_CLASSES, bars * bar, -1)
    pooled = unit(padded.reshape(bars, bar, -1).sum(axis=1)).reshape(bars, -1, PITCH_CLASSES)
    pooled = pooled[..., RAISED].transpose(2, 0, 1, 3).reshape(PITCH_CLASSES, bars, -1)
    cosines = pooled @ pooled[0].T.copy()
    if bar == 1:
        cosines[0] = in_key
    return transposed(in_key, best_keys(cosines), np.ascontiguousarray(moved))


def by_distance(values: Floats) -> Floats:
    """Return a view whose entry [i, j] is `values[abs(i - j)]`."""
    both, count, step = np.concatenate([values[:0:-1], values]), len(values), values.itemsize
    return np.ndarray((count, count), both.dtype, both, (count - 1) * step, (-step, step))


def band(matrix: Floats, reach: int) -> Floats:
    """Return (2 * reach + 1, cells): entry [i, i + lag] at [reach + lag, i], and 0 outside."""
    count, step = len(matrix), matrix.itemsize
    padded = np.zeros((count, count + 2 * reach), matrix.dtype)
    padded[:, reach : reach + count] = matrix
    strides = step, step + padded.strides[0]
    return np.ndarray((2 * reach + 1, count), matrix.dtype, padded, 0, strides).copy()


@jit()
def window_means(values: Floats, span: int) -> tuple[Floats, Floats]:
    """Return the means of up to `span` rows: those that end with each row, and that start there."""
    count, width = values.shape
    sums = np.zeros((count + 1, width))
    for row in range(count):
        for column in range(width):
            sums[row + 1, column] = sums[row, column] + values[row, column]
    ending, starting = (
        np.empty((count, width), values.dtype),
        np.empty((count, width), values.dtype),
    )
    for row in range(count):
        first, end = max(row + 1 - span, 0), min(row + span, count)
        earlier, later = 1 / (row + 1 - first), 1 / (end - row)
        for column in range(width):
            ending[row, column] = (sums[row + 1, column] - sums[first, column]) * earlier
            starting[row, column] = (sums[end, column] - sums[row, column]) * later
    return ending, starting
