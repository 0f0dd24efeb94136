"""How alike the cells of a piece are, in the same key and in any key.

Most pieces are short, so the time goes to NumPy's calls and not to arithmetic. Hence all keys, or
all layers, are handled in one call wherever they can be.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.boundaries.form.cells import PITCH_CLASSES, Cells, unit

SPANS = (1, 2, 4, 8)  # bars
# How far each direction's variance is evened out, so that the usual chords do not rule.
WHITENING = -0.25
VOICE_WEIGHT = 0.6
# A transposed match is judged over this many bars, and must fit this much better than in key.
TRANSPOSED_BARS, TRANSPOSED_LIKENESS, TRANSPOSED_MARGIN = 8, 0.35, 0.15
# Row k reorders chroma so that it stands k semitones higher.
RAISED = (np.arange(PITCH_CLASSES) - np.arange(PITCH_CLASSES)[:, None]) % PITCH_CLASSES


class Passages(NamedTuple):
    """The mean likeness of passages of `span` cells. Outside the piece, likeness is zero.

    Entry [..., i, j] of `means` is for the passages that start `margin` cells before i and j.
    """

    means: Floats
    span: int
    margin: int

    def shifted(self, cells: int) -> Floats:
        """Return (..., cells, cells) for the passages that start so many cells before each pair."""
        chosen = slice(self.margin - cells, self.means.shape[-1] - cells)
        return self.means[..., chosen, chosen]

    @property
    def ahead(self) -> Floats:
        return self.shifted(0)

    @property
    def behind(self) -> Floats:
        return self.shifted(self.span)


class Likeness(NamedTuple):
    """(cells, cells) cosines. Unrelated cells are near 0.

    Attributes:
        in_key: Of harmony and voices as they stand.
        any_key: The same, in the key in which the passage around the pair fits best.
        passages: Of `any_key`, for each of the `SPANS`. Cells under two bars apart count as 0.
    """

    in_key: Floats
    any_key: Floats
    passages: dict[int, Passages]


def likeness(cells: Cells) -> Likeness:
    count, bar = len(cells), cells.bar
    layers = [weight * unit(_whitened(one).reshape(count, -1)) for weight, one in _layers(cells)]
    patterns = unit(np.concatenate(layers, axis=1))
    in_key = patterns @ patterns.T.copy()
    any_key = _in_any_key(cells, in_key) if cells.tonal else in_key
    apart = by_distance((np.arange(count) >= 2 * bar).astype(np.float32))
    passages = along_diagonals(any_key * apart, [bars * bar for bars in SPANS])
    return Likeness(in_key, any_key, dict(zip(SPANS, passages, strict=True)))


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
    moved = padded[..., RAISED].transpose(2, 0, 1, 3).reshape(PITCH_CLASSES, bars, bar, -1)
    pooled = unit(np.einsum("kbcd->kbd", moved))
    cosines = pooled @ pooled[0].T.copy()
    if bar == 1:
        cosines[0] = in_key
    # The better of the stretches that a pair of bars starts and that it ends.
    passages = along_diagonals(cosines, [TRANSPOSED_BARS])[0]
    fits = np.maximum(passages.ahead, passages.shifted(TRANSPOSED_BARS - 1))
    best = fits[1:].max(axis=0)
    rows, columns = np.nonzero((best > TRANSPOSED_LIKENESS) & (best > fits[0] + TRANSPOSED_MARGIN))
    keys = fits[:, rows, columns].argmax(axis=0)
    any_key = np.empty((bars * bar,) * 2, np.float32)
    any_key[:count, :count] = in_key
    any_key.reshape(bars, bar, bars, bar)[rows, :, columns] = (
        cosines[keys, rows, columns, None, None]
        if bar == 1
        else moved[keys, rows] @ moved[0].mT.copy()[columns]
    )
    return any_key[:count, :count].copy()


def along_diagonals(matrix: Floats, spans: Sequence[int]) -> list[Passages]:
    """Average (..., cells, cells) along diagonals, over each of the `spans`: rising powers of 2."""
    margin, span, found = spans[-1], 1, []
    size = matrix.shape[-1] + margin
    padded = np.zeros((*matrix.shape[:-2], size, size), np.float32)
    padded[..., margin:, margin:] = matrix
    sums, spare = padded.reshape(-1), np.empty(padded.size, np.float32)
    while True:
        if span in spans:
            found.append(Passages((sums * (1 / span)).reshape(padded.shape), span, margin))
        if span == margin:
            return found
        # In the flattened matrix a step along a diagonal is a constant shift, and what runs over
        # an edge lands in a margin.
        shift = span * (size + 1)
        np.add(sums[:-shift], sums[shift:], out=spare[:-shift])
        spare[-shift:] = sums[-shift:]
        sums, spare, span = spare, sums, 2 * span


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


def window_means(values: Floats, span: int) -> tuple[Floats, Floats]:
    """Return the means of up to `span` rows: those that end with each row, and that start there."""
    count = len(values)
    sums = np.zeros((count + 2 * span, values.shape[1]), values.dtype)
    values.cumsum(axis=0, out=sums[span : span + count])
    sums[span + count :] = sums[span + count - 1]
    windows = sums[span:] - sums[:-span]
    sizes = np.minimum(np.arange(1, count + 1, dtype=np.float32), span)[:, None]
    return windows[:count] / sizes, windows[span - 1 : -1] / sizes[::-1]
