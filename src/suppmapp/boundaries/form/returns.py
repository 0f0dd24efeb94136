"""Passages that come again, in their own key or in another, for telling the plan of a movement."""

from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.boundaries.form.cells import PITCH_CLASSES, Cells, unit
from suppmapp.boundaries.form.similarity import moving_patterns

# Bars count for a return above this likeness, which is judged over so many bars.
ALIKE, JUDGED_BARS = 0.4, 3
LEAST_BARS, LEAST_STRENGTH = 3, 1.0
RHYTHM_WEIGHT = 0.2
MOST_RETURNS = 400


class Return(NamedTuple):
    """`length` cells from `source` on come again at `start`, `key` semitones higher.

    `strength` is about the number of bars that match in full.
    """

    source: int
    start: int
    length: int
    key: int
    strength: float

    @property
    def source_end(self) -> int:
        return self.source + self.length

    @property
    def end(self) -> int:
        return self.start + self.length

    @property
    def lag(self) -> int:
        return self.start - self.source


def find_returns(cells: Cells) -> list[Return]:
    """Return the strongest returns, strongest first."""
    count, span = len(cells), JUDGED_BARS * cells.bar
    patterns = moving_patterns(cells)
    colour = unit(cells.colour)
    share = RHYTHM_WEIGHT * bool(colour.any())
    rhythm = share * colour @ colour.T - ALIKE
    columns = patterns.reshape(count, -1).T * np.float32(1 - share)
    found = []
    for key in range(PITCH_CLASSES if cells.tonal else 1):
        gains = _by_lag(np.roll(patterns, key, axis=2).reshape(count, -1) @ columns + rhythm)
        gains[: LEAST_BARS * cells.bar + 1] = -1
        windows = np.sum([gains[:, k : count + 1 - span + k] for k in range(span)], axis=0)
        lags, edges = np.nonzero(np.diff(windows > 0.1 * span, axis=1, prepend=False, append=False))
        for lag, first, last in zip(lags[::2], edges[::2], edges[1::2] + span - 1, strict=True):
            if last - first > span or windows[lag, first] > 0.3 * span:
                good = first + np.flatnonzero(gains[lag, first:last] > 0)
                source, length = int(good[0]), int(good[-1] + 1 - good[0])
                strength = (
                    float(gains[lag, source : source + length].sum()) / (1 - ALIKE) / cells.bar
                )
                if length >= LEAST_BARS * cells.bar and strength >= LEAST_STRENGTH:
                    found.append(Return(source, source + int(lag), length, key, strength))
    return sorted(found, key=lambda one: -one.strength)[:MOST_RETURNS]


def _by_lag(matrix: Floats) -> Floats:
    """Return entry [i, i + lag] at [lag, i], and a bad match past the end."""
    count = len(matrix)
    padded = np.full((count + 1, 2 * count), -1, np.float32)
    padded[:count, :count] = matrix
    return padded.reshape(-1)[: count * (2 * count + 1)].reshape(count, -1)[:, :count].T.copy()
