"""How alike the cells of a piece are, in the same key and in any key."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.boundaries.form.cells import PITCH_CLASSES, Cells, unit

# How far each direction's variance is evened out, so that the usual chords do not rule.
WHITENING = -0.25
VOICE_WEIGHT = 0.6
# A transposed match is judged over this many bars, and must fit this much better than in key.
TRANSPOSED_BARS, TRANSPOSED_LIKENESS, TRANSPOSED_MARGIN = 8, 0.35, 0.15


class Likeness(NamedTuple):
    """(cells, cells) cosines. Unrelated cells are near 0.

    Attributes:
        in_key: Of harmony and voices as they stand.
        any_key: The same, in the key in which the passage around the pair fits best.
        sound: Of surface and colour.
    """

    in_key: Floats
    any_key: Floats
    sound: Floats


def likeness(cells: Cells) -> Likeness:
    count = len(cells)
    layers = [weight * unit(_whitened(one).reshape(count, -1)) for weight, one in _layers(cells)]
    patterns, sound = unit(np.hstack(layers)), unit(sounds(cells))
    in_key = patterns @ patterns.T.copy()
    any_key = _in_any_key(cells, in_key) if cells.tonal else in_key
    return Likeness(in_key, any_key, sound @ sound.T.copy())


def moving_patterns(cells: Cells) -> Floats:
    """Return (cells, any, dimensions): harmony and voices, for matching in other keys.

    What the surrounding bars have in common is their key, which any passage would match.
    """
    layers = np.hstack([weight * one for weight, one in _layers(cells)])
    flat, span = layers.reshape(len(cells), -1), TRANSPOSED_BARS * cells.bar
    nearby = np.add(*window_means(flat, span))
    return unit(flat - 0.4 * nearby).reshape(layers.shape)


def _layers(cells: Cells) -> list[tuple[float, Floats]]:
    voices = [one for one in (cells.bass, cells.melody) if cells.tonal and one.any()]
    return [(1, cells.harmony), *((VOICE_WEIGHT, one) for one in voices)]


def sounds(cells: Cells) -> Floats:
    """Return (cells, any): surface and colour, with like weight."""
    colour = cells.colour * np.float32(np.sqrt(4 / max(cells.colour.shape[1], 1)))
    return np.hstack([cells.surface.mean(axis=1), colour])


def _whitened(values: Floats) -> Floats:
    flat = values.reshape(-1, values.shape[2])
    flat = flat - flat.mean(axis=0)
    variances, directions = np.linalg.eigh(flat.T @ flat / len(flat))
    scales = (np.maximum(variances, 0) + 0.01) ** WHITENING
    return (flat @ (directions * scales) @ directions.T).astype(np.float32).reshape(values.shape)


def _in_any_key(cells: Cells, in_key: Floats) -> Floats:
    """Keys are chosen bar against bar, which on frames takes a sixteenth of the work."""
    count, bar = len(cells), cells.bar
    patterns = moving_patterns(cells)
    bars = np.add.reduceat(patterns, np.arange(0, count, bar))
    bars = unit(bars.reshape(len(bars), -1)).reshape(bars.shape)
    moved = np.stack([np.roll(bars, key, axis=2) for key in range(PITCH_CLASSES)])
    cosines = moved.reshape(PITCH_CLASSES, len(bars), -1) @ bars.reshape(len(bars), -1).T.copy()

    def fit(matrix: Floats) -> Floats:
        """The better of the stretches that a pair of bars starts and that it ends."""
        passages = along_diagonals(matrix, [TRANSPOSED_BARS])[0]
        return np.maximum(passages.ahead, passages.up_to)

    best = fit(in_key if bar == 1 else cosines[0]) + TRANSPOSED_MARGIN
    best, keys = np.maximum(best, TRANSPOSED_LIKENESS), np.zeros(best.shape, np.int8)
    for key, fits in enumerate(map(fit, cosines[1:]), 1):
        keys[fits > best] = key
        best = np.maximum(best, fits)
    any_key, columns = in_key.copy(), patterns.reshape(count, -1).T.copy()
    owners = np.arange(count) // bar
    for key in np.unique(keys[keys > 0]):
        rows = np.flatnonzero((keys == key).any(axis=1)[owners])
        moved = np.roll(patterns[rows], key, axis=2).reshape(len(rows), -1) @ columns
        any_key[rows] = np.where(keys[owners[rows]][:, owners] == key, moved, any_key[rows])
    return any_key


@dataclass(frozen=True)
class Passages:
    """The mean likeness of passages of `span` cells. Outside the piece, likeness is zero.

    Entry [i, j] of `means` is for the passages that start `margin` cells before i and j.
    """

    means: Floats
    span: int
    margin: int

    def shifted(self, cells: int) -> Floats:
        """Return (cells, cells) for the passages that start so many cells before each pair."""
        chosen = slice(self.margin - cells, len(self.means) - cells)
        return self.means[chosen, chosen]

    @property
    def ahead(self) -> Floats:
        return self.shifted(0)

    @property
    def behind(self) -> Floats:
        return self.shifted(self.span)

    @property
    def up_to(self) -> Floats:
        return self.shifted(self.span - 1)


def along_diagonals(matrix: Floats, spans: Sequence[int]) -> list[Passages]:
    """Average a likeness along its diagonals, over each of the `spans`: rising powers of two."""
    margin, span, found = spans[-1], 1, []
    means = np.zeros((len(matrix) + margin,) * 2, np.float32)
    means[margin:, margin:] = matrix
    while True:
        if span in spans:
            found.append(Passages(means, span, margin))
        if span == margin:
            return found
        # In the flattened matrix a step along a diagonal is a constant shift, and what runs over
        # the right edge lands in the margin.
        flat, shift = means.reshape(-1), span * (len(means) + 1)
        sums = np.empty_like(flat)
        np.add(flat[:-shift], flat[shift:], out=sums[:-shift])
        sums[-shift:] = flat[-shift:]
        sums *= 0.5
        means, span = sums.reshape(means.shape), 2 * span


def window_means(values: Floats, span: int) -> tuple[Floats, Floats]:
    """Return the means of up to `span` rows: those that end with each row, and that start there."""
    sums = np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])
    rows = np.arange(len(values))
    firsts, ends = np.maximum(rows + 1 - span, 0), np.minimum(rows + span, len(values))
    return (
        (sums[1:] - sums[firsts]) / (rows + 1 - firsts).astype(np.float32)[:, None],
        (sums[ends] - sums[:-1]) / (ends - rows).astype(np.float32)[:, None],
    )
