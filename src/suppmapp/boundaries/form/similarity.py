"""How alike the bars of a piece are, in any key."""

from dataclasses import dataclass

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.bars import bar_edges, step_changes, unit

PITCH_CLASSES = 12
# Every bar is resampled to this many slots, so that all metres look alike.
SLOTS = 4
_SAMPLES_PER_SLOT = 3
# Distances, as shares of the mean distance, at which likeness falls to 1/e.
LOOSE, STRICT = 0.5, 0.12
# Keeps the small differences within a drone from being magnified into contrast.
LEAST_MEAN_DISTANCE = 0.05
# A transposed match must last this many bars, and be this alike and this much more so than in key.
TRANSPOSED_BARS, TRANSPOSED_LIKENESS, TRANSPOSED_MARGIN = 6, 0.65, 0.15


@dataclass(frozen=True)
class Bars:
    """A piece, or a run of its bars.

    Attributes:
        edges: (bars + 1,) in steps.
        patterns: (bars, slots, dimensions); a bar has length 1, or 0 if it is silent.
        changes: (bars, slots) how much the features change on entering each slot.
        levels: (bars, slots) how much sounds, as a share of the piece's mean.
    """

    edges: Ints
    patterns: Floats
    changes: Floats
    levels: Floats

    def __len__(self) -> int:
        return len(self.patterns)

    def cut(self, first: int, end: int) -> "Bars":
        """Return the bars from `first` up to `end`."""
        inner = (values[first:end] for values in (self.patterns, self.changes, self.levels))
        return Bars(self.edges[first : end + 1], *inner)


def into_bars(features: Floats, beats: Floats | None) -> Bars:
    """Cut (dimensions, steps) features, of one step or more, into bars."""
    scaled = features.T / (np.abs(features).max() or 1)
    # Removing each step's mean discounts a noise floor, which would make all bars alike.
    shapes = unit(scaled - scaled.mean(axis=1, keepdims=True))
    edges = bar_edges(shapes, beats)
    count = SLOTS * _SAMPLES_PER_SLOT
    places = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(count) + 0.5) / count
    samples = places.astype(np.int64).reshape(-1, SLOTS, _SAMPLES_PER_SLOT)
    slots = shapes[samples].mean(axis=2).astype(np.float32)
    patterns = unit(slots.reshape(len(slots), -1)).reshape(slots.shape)
    changes = step_changes(unit(slots).reshape(-1, len(features))).reshape(-1, SLOTS)
    levels = np.abs(scaled).sum(axis=1)
    return Bars(edges, patterns, changes, levels[samples].mean(axis=2) / (levels.mean() or 1))


def mean_distance(patterns: Floats) -> float:
    """Return the mean cosine distance between two bars."""
    return float(1 - np.square(patterns.mean(axis=0)).sum())


def distances_by_key(some: Floats, others: Floats, mean: float) -> Floats:
    """Return (keys, some, others): distances between patterns, as shares of a mean distance.

    The first key is the written one. It is the only one unless the features are chroma.
    """
    keys = PITCH_CLASSES if some.shape[2] == PITCH_CLASSES else 1
    moved = np.stack([np.roll(some, key, axis=2).reshape(len(some), -1) for key in range(keys)])
    cosines = moved @ others.reshape(len(others), -1).T
    return np.maximum(1 - cosines, 0) / max(mean, LEAST_MEAN_DISTANCE)


def bar_distances(patterns: Floats) -> Floats:
    """Return (bars, bars) distances, each in the key in which the passage around it fits best."""
    by_key = distances_by_key(patterns, patterns, mean_distance(patterns))
    ahead, behind = contexts(np.exp(-by_key / LOOSE), TRANSPOSED_BARS)
    fits = np.maximum(ahead[:, :-1, :-1], behind[:, 1:, 1:])
    fits[1:] = np.where(fits[1:] > TRANSPOSED_LIKENESS, fits[1:] - TRANSPOSED_MARGIN, 0)
    return np.take_along_axis(by_key, fits.argmax(axis=0)[None], axis=0)[0]


def contexts(likeness: Floats, span: int) -> tuple[Floats, Floats]:
    """Return the mean likeness of the `span` bars after, and before, each pair of bar lines.

    `likeness` is (..., bars, bars), and both results are (..., bars + 1, bars + 1).
    """
    lines = likeness.shape[-1] + 1
    padded = np.pad(likeness, [(0, 0)] * (likeness.ndim - 2) + [(span, span)] * 2)
    size = lines + span
    means = np.zeros_like(padded[..., :size, :size])
    for bar in range(span):
        means += padded[..., bar : bar + size, bar : bar + size]
    means /= span
    return means[..., span:, span:], means[..., :lines, :lines]
