"""Cells, the units in which form is found: a piece's bars, or else about half a second each."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.texture import register, sample_notes, voice_chroma
from suppmapp.piece import Piece

PITCH_CLASSES = 12
# Downbeats whose mean distance, in steps, lies outside this range are not used as bars.
USABLE_BAR = (1.5, 16)
# A bar is resampled to this many slots, so that all metres look alike. Without bars, a cell is
# one slot.
SLOTS = 4
SAMPLES_PER_SLOT = 3
CELL_SECONDS = 0.5
LEVEL_RANGE_DB = 40


@dataclass(frozen=True)
class Cells:
    """A piece, or some of its cells. What the piece does not offer is zero.

    Attributes:
        starts: (cells,) in steps.
        lengths: (cells,) in steps.
        harmony: (cells, slots, dimensions) features less their mean, at length 1.
        bass, melody: (cells, slots, 12) the same of the outer voices.
        surface: (cells, slots, 6) loudness, fullness, activity, the top voice's activity, and the
            two outer registers, as standard scores.
        colour: (cells, any) what else tells one sound from another: timbre, or rhythm.
        recorded, notated: Whether the piece has a level, and whether it has notes.
    """

    starts: Ints
    lengths: Floats | Ints
    harmony: Floats
    bass: Floats
    melody: Floats
    surface: Floats
    colour: Floats
    recorded: bool
    notated: bool

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: slice | Ints) -> "Cells":
        arrays = (field.name for field in fields(self) if field.type is not bool)
        return replace(self, **{name: getattr(self, name)[chosen] for name in arrays})

    @cached_property
    def chords(self) -> Floats:
        """(cells, dimensions) the harmony of each cell as a whole."""
        return self.harmony.mean(axis=1)

    @cached_property
    def sound(self) -> Floats:
        """(cells, any) surface and colour, with like weight."""
        colour = self.colour * (4 / max(self.colour.shape[1], 1)) ** 0.5
        return np.concatenate([self.surface.mean(axis=1), colour], axis=1)

    @property
    def barred(self) -> bool:
        return self.harmony.shape[1] == SLOTS

    @property
    def bar(self) -> int:
        """About how many cells make a bar."""
        return SLOTS // self.harmony.shape[1]

    @property
    def tonal(self) -> bool:
        return self.harmony.shape[2] == PITCH_CLASSES


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1. Zero stays zero."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-12)[..., None]


def into_cells(piece: Piece, bars: Floats | Ints | None = None) -> Cells:
    """Cut a piece of one step or more into cells. `bars` are edges to use instead of its own."""
    bars = bar_edges(piece) if bars is None else bars
    edges, slots = (_frame_edges(piece), 1) if bars is None else (bars, SLOTS)
    lengths = np.diff(edges)
    count, samples = len(lengths), slots * SAMPLES_PER_SLOT
    places = edges[:-1, None] + lengths[:, None] * np.arange(slots + 1) / slots

    def averaged(values: Floats) -> Floats:
        """Turn (dimensions, steps) into (cells, slots, dimensions)."""
        if slots == 1 and count == piece.steps:
            return values.T[:, None].astype(np.float64).round(7)
        padded = np.pad(values.T.astype(np.float64), ((0, 1), (0, 0)))
        whole = places.astype(np.int64)
        sums = (padded.cumsum(axis=0) - padded)[whole] + padded[whole] * (places - whole)[..., None]
        return (np.diff(sums, axis=1) / np.diff(places)[..., None]).round(7)

    def pooled(values: Floats | Ints) -> Floats:
        """Turn (samples, ...) into (cells, slots, ...)."""
        return values.reshape(count, slots, SAMPLES_PER_SLOT, *values.shape[1:]).mean(axis=2)

    features = averaged(piece.chroma / (np.abs(piece.chroma).max() or 1))
    harmony = _shapes(features)
    bass: Floats = np.zeros((count, slots, PITCH_CLASSES))
    melody = bass
    strength = np.abs(features).sum(axis=2)
    surface: Floats = np.zeros((count, slots, 6))
    surface[..., 0] = np.log(strength / (strength.mean() or 1) + 0.1)
    surface[..., 1] = strength / (np.abs(features).max(axis=2) + 1e-9)
    colour: Floats = np.zeros((count, 0))
    if piece.level is not None:
        surface[..., 0] = averaged(np.maximum(piece.level, -LEVEL_RANGE_DB)[None])[..., 0] / 5
    if piece.bass is not None:
        low = averaged(piece.bass)
        bass = _shapes(low)
        surface[..., 5] = low.sum(axis=2) / (low.max(axis=2) + 1e-9)
    if piece.timbre is not None:
        colour = _standard(averaged(piece.timbre)).mean(axis=1)
    if piece.notes is not None:
        texture = sample_notes(piece.notes, edges, samples)
        outer = texture.top, texture.bottom
        melody, bass = (_shapes(pooled(voice_chroma(one, texture.sounding))) for one in outer)
        surface[..., 2] = np.log1p(SAMPLES_PER_SLOT * pooled(texture.onsets))
        surface[..., 3] = SAMPLES_PER_SLOT * pooled(texture.top_onsets)
        surface[..., 4:] = np.dstack([pooled(register(one, texture.sounding)) / 4 for one in outer])
        colour = _standard(np.log1p(texture.onsets).reshape(count, 1, samples))[:, 0]
    arrays = (one.astype(np.float32) for one in (harmony, bass, melody, _standard(surface), colour))
    harmony, bass, melody, surface, colour = arrays
    sources = piece.level is not None, piece.notes is not None
    starts = np.round(edges[:-1]).astype(np.int64)
    return Cells(starts, lengths, harmony, bass, melody, surface, colour, *sources)


def _shapes(values: Floats) -> Floats:
    """Removing the mean discounts a noise floor, which would make all cells alike."""
    return unit(values - values.mean(axis=2, keepdims=True)) if values.shape[2] > 1 else values


def _standard(values: Floats) -> Floats:
    """The constant keeps the small differences within a drone from being magnified."""
    centred = values - values.mean(axis=(0, 1))
    return (centred / (np.sqrt(np.square(centred).mean(axis=(0, 1))) + 0.05)).clip(-4, 4)


def bar_edges(piece: Piece) -> Ints | None:
    """Return None without usable bars. An upbeat is left out, being no section of its own."""
    if piece.beats is None:
        return None
    starts = np.flatnonzero(np.isclose(piece.beats, 1))
    shortest = 1 if piece.notes is not None else USABLE_BAR[0]
    if not shortest * len(starts) <= piece.steps <= USABLE_BAR[1] * len(starts):
        return None
    return np.append(starts, piece.steps)


def _frame_edges(piece: Piece) -> Ints:
    """Join steps that are much shorter than a cell. Steps with no times are taken for beats."""
    joined = 1
    if piece.seconds is not None:
        joined = max(int(CELL_SECONDS / np.median(np.diff(piece.seconds)) + 0.4), 1)
    return np.append(np.arange(0, piece.steps, joined), piece.steps)
