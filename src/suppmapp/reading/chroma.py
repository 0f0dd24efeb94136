"""Chroma from anything that sounds pitches for stretches of time."""

import numpy as np
from numpy.typing import ArrayLike

from suppmapp.arrays import Bools, Floats


def chroma_from_notes(onsets: ArrayLike, ends: ArrayLike, pitches: ArrayLike, steps: int) -> Floats:
    """Return (12, steps): for how long each pitch class sounds within each step.

    Onsets and ends are in steps, and pitches are MIDI numbers or pitch classes.
    """
    times = np.clip(np.concatenate([onsets, ends]).astype(float), 0, steps)
    signs = np.repeat([1.0, -1.0], len(times) // 2)
    whole = times.astype(np.int64)
    cells = np.tile(np.asarray(pitches, dtype=np.int64) % 12, 2) * (steps + 1) + whole

    def tally(weights: Floats) -> Floats:
        return (
            np.bincount(cells, weights, 12 * (steps + 1)).reshape(12, -1)[:, :steps].astype(float)
        )

    # Count the notes that sound at the end of each step, then correct for those that start or end
    # inside it. The cost does not depend on how long notes are held.
    sounding = tally(signs).cumsum(axis=1) - tally(signs * (times - whole))
    # Rounding makes equal music equal wherever it stands, and silence exactly zero.
    return np.abs(sounding.round(8))


def chroma_on_grid(onsets: Floats, ends: Floats, pitches: ArrayLike, lengths: Floats) -> Floats:
    """Return chroma in quarter notes, for steps that last `lengths` quarter notes."""
    return (chroma_from_notes(onsets, ends, pitches, len(lengths)) * lengths).round(7)


def note_table(
    onsets: Floats, ends: Floats, pitches: ArrayLike, tied: Bools | None = None
) -> Floats:
    """Return `Piece.notes`: the notes that sound within the steps, by onset and then by pitch.

    A `tied` note lengthens the note of its pitch that ends where it starts.
    """
    sounding = np.flatnonzero(ends > onsets)
    notes = np.column_stack([onsets, ends, pitches]).round(6)
    order = sounding[(notes[sounding, 2] * 2**20 + notes[sounding, 0]).argsort(kind="stable")]
    notes = notes[order]
    if tied is not None and len(notes):
        touches = (np.abs(notes[1:, 0] - notes[:-1, 1]) < 1e-4) & (notes[1:, 2] == notes[:-1, 2])
        heads = np.flatnonzero(np.append(True, ~(touches & tied[order[1:]])))
        notes[heads, 1] = np.maximum.reduceat(notes[:, 1], heads)
        notes = notes[heads]
    return notes[notes[:, 0].argsort(kind="stable")].astype(np.float32)
