"""A small network that hears melody and bass in a recording's pitch spectra.

It treats every pitch alike, so a transposed recording gives transposed results. Its layers see, in
turn: the shape of a partial, the partials of a note, a note's course in time, and the other pitch
classes. `benchmarks.voices` trains it, on synthetic music alone.
"""

from functools import cache
from pathlib import Path

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.reading.audio.pitches import LOWEST

VOICES = "melody", "bass"
# Fundamentals are sought in this many of the lowest semitones.
FUNDAMENTALS = 64
# What each layer reads, as offsets in semitones and in frames.
PARTIAL = (0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)
NOTE = tuple((up, 0) for up in (0, -19, -12, -7, -5, -1, 1, 7, 12, 19, 24, 28, 31, 34, 36))
COURSE = (0, 0), (0, -2), (0, -1), (0, 1), (0, 2), (-1, 0), (1, 0)
CLASSES = tuple((up, 0) for up in range(12))
CONTEXT = tuple((0, later) for later in (0, -6, -3, -1, 1, 3, 6))
HERE = ((0, 0),)
ENVELOPE_SEMITONES = 7
# Frames are taken in blocks, with a margin as wide as the layers reach together.
BLOCK = 192
REACH = 9


def inputs(spectra: Ints) -> Floats:
    """Turn (frames, 3, bins) into (semitones, frames, 10): peaks, and the envelope under them."""
    count = spectra.shape[2] // 3
    levels = spectra.reshape(-1, 3, count, 3).transpose(2, 0, 1, 3).reshape(count, -1, 9)
    levels = np.square(levels * np.float32(1 / 255))
    near = np.abs(np.arange(count) - np.arange(count)[:, None]) <= ENVELOPE_SEMITONES // 2
    smooth = (near / near.sum(axis=1, keepdims=True)).astype(np.float32)
    same_window = np.kron(np.eye(3), np.full((3, 3), 1 / 3)).astype(np.float32)
    envelope = (smooth @ (levels @ same_window).reshape(count, -1)).reshape(levels.shape)
    return np.concatenate([8 * (levels - envelope), 3 * envelope[:, :, :1] - 1], axis=2)


def hear(spectra: Ints) -> Floats:
    """Turn `in_tune` spectra into (2, 12, frames): how likely each class is in melody and bass."""
    blocks = [np.zeros((12, 0, len(VOICES)), np.float32)]
    for start in range(0, len(spectra), BLOCK):
        first = max(start - REACH, 0)
        logits = _logits(inputs(spectra[first : start + BLOCK + REACH]))
        blocks.append(logits[:, start - first :][:, :BLOCK])
    odds = np.exp(np.concatenate(blocks, axis=1).clip(max=50))
    return np.roll(odds / (1 + odds.sum(axis=0)), LOWEST, axis=0).transpose(2, 0, 1)


def _logits(values: Floats) -> Floats:
    values = _layer("partial", PARTIAL, values, len(values)).clip(min=0)
    values = _layer("note", NOTE, values, FUNDAMENTALS).clip(min=0)
    values = _layer("narrow", HERE, values, FUNDAMENTALS)
    values = _layer("course", COURSE, values, FUNDAMENTALS).clip(min=0)
    values = np.array([values[pitch::12].max(axis=0) for pitch in range(12)])
    values = _layer("classes", CLASSES, np.vstack([values, values]), 12).clip(min=0)
    values += _layer("context", CONTEXT, values, 12).clip(min=0)
    return _layer("out", HERE, values, 12)


def _layer(name: str, taps: tuple[tuple[int, int], ...], values: Floats, count: int) -> Floats:
    """Convolve (pitches, frames, channels), for the `count` lowest pitches."""
    frames = values.shape[1]
    rows = values.reshape(-1, values.shape[2])
    weights, bias = _weights()[f"{name}.weights"], _weights()[f"{name}.bias"]
    out = np.zeros((count * frames, weights.shape[2]), np.float32)
    for (up, later), matrix in zip(taps, weights, strict=True):
        shift = up * frames + later
        low, high = max(-shift, 0), min(len(out), len(rows) - shift)
        out[low:high] += rows[low + shift : high + shift] @ matrix
    return out.reshape(count, frames, -1) + bias


@cache
def _weights() -> dict[str, Floats]:
    with np.load(Path(__file__).with_suffix(".npz")) as stored:
        return dict(stored)
