"""A small network that hears melody and bass in a recording's pitch spectra.

It treats every pitch alike, so a transposed recording gives transposed results. Its layers see, in
turn: the shape of a partial, the partials of a note, a note's course in time, and the other pitch
classes. `benchmarks.voices` trains it, on synthetic music alone.
"""

from functools import cache
from pathlib import Path

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit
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
# A layer goes through this many places at once, from this many inputs to two channels.
_PLACES, _INPUTS = 2048, 6


def inputs(spectra: Ints) -> Floats:
    """Turn (frames, 3, bins) into (10, semitones, frames): peaks, and the envelope under them."""
    count = spectra.shape[2] // 3
    by_window = np.ascontiguousarray(spectra.reshape(-1, 3, count, 3).transpose(1, 3, 2, 0))
    levels = np.square(by_window * np.float32(1 / 255))
    near = np.abs(np.arange(count) - np.arange(count)[:, None]) <= ENVELOPE_SEMITONES // 2
    smooth = (near / near.sum(axis=1, keepdims=True)).astype(np.float32)
    envelope = smooth @ levels.mean(axis=1, keepdims=True)
    return np.concatenate([*(8 * (levels - envelope)), 3 * envelope[0] - 1])


def hear(spectra: Ints) -> Floats:
    """Turn `in_tune` spectra into (2, 12, frames): how likely each class is in melody and bass."""
    blocks = [np.zeros((len(VOICES), 12, 0), np.float32)]
    for start in range(0, len(spectra), BLOCK):
        first = max(start - REACH, 0)
        logits = _logits(inputs(spectra[first : start + BLOCK + REACH]))
        blocks.append(logits[..., start - first :][..., :BLOCK])
    odds = np.exp(np.concatenate(blocks, axis=2).clip(max=50))
    return np.roll(odds / (1 + odds.sum(axis=1, keepdims=True)), LOWEST, axis=1)


def _logits(values: Floats) -> Floats:
    values = _layer("partial", PARTIAL, values, values.shape[1])
    values = _layer("note", NOTE, values, FUNDAMENTALS)
    values = _layer("narrow", HERE, values, FUNDAMENTALS, least=-np.inf)
    values = _layer("course", COURSE, values, FUNDAMENTALS)
    values = np.stack([values[:, pitch::12].max(axis=1) for pitch in range(12)] * 2, axis=1)
    values = _layer("classes", CLASSES, values, 12)
    values += _layer("context", CONTEXT, values, 12)
    return _layer("out", HERE, values, 12, least=-np.inf)


def _layer(
    name: str, taps: tuple[tuple[int, int], ...], values: Floats, count: int, least: float = 0.0
) -> Floats:
    """Convolve (channels, pitches, frames), for the `count` lowest pitches."""
    channels, pitches, frames = values.shape
    shifts = np.array(taps) @ [frames, 1]
    before, after = max(-shifts.min(), 0), max(shifts.max() - (pitches - count) * frames, 0)
    padded = np.empty((channels, before + pitches * frames + after), np.float32)
    padded[:, :before] = padded[:, before + pitches * frames :] = 0
    padded[:, before:][:, : pitches * frames] = values.reshape(channels, -1)
    starts = (before + shifts[:, None] + np.arange(channels) * padded.shape[1]).ravel()
    weights, bias = _weights(name)
    out = np.empty((len(weights), count, frames), np.float32)
    out[:] = bias
    _add_products(out.reshape(len(out), -1), weights, padded.ravel(), starts, np.float32(least))
    return out


@jit(fastmath={"contract", "nnan", "nsz"})
def _add_products(
    out: Floats, weights: Floats, values: Floats, starts: Ints, least: np.float32
) -> None:
    """Add to each row of `out` its weights times the values from each start, and rectify it.

    With so few channels, matrix products would spend a third of their time on copying.
    """
    for first in range(0, out.shape[1], _PLACES):
        count = min(_PLACES, out.shape[1] - first)
        for k in range(0, weights.shape[1], _INPUTS):
            at = starts[np.minimum(np.arange(k, k + _INPUTS), len(starts) - 1)] + first
            x0, x1, x2 = values[at[0] :], values[at[1] :], values[at[2] :]
            x3, x4, x5 = values[at[3] :], values[at[4] :], values[at[5] :]
            for row in range(0, len(out), 2):
                one, other = out[row, first:], out[row + 1, first:]
                a0, a1, a2, a3, a4, a5 = weights[row, k : k + _INPUTS]
                b0, b1, b2, b3, b4, b5 = weights[row + 1, k : k + _INPUTS]
                for j in range(count):
                    v0, v1, v2, v3, v4, v5 = x0[j], x1[j], x2[j], x3[j], x4[j], x5[j]
                    a = one[j] + a0 * v0 + a1 * v1 + a2 * v2 + a3 * v3 + a4 * v4 + a5 * v5
                    b = other[j] + b0 * v0 + b1 * v1 + b2 * v2 + b3 * v3 + b4 * v4 + b5 * v5
                    one[j], other[j] = a, b
        for row in range(len(out)):
            one = out[row, first:]
            for j in range(count):
                one[j] = max(one[j], least)


@cache
def _weights(layer: str) -> tuple[Floats, Floats]:
    """Return (channels, taps * inputs), rounded off with zeros, and (channels, pitches, 1)."""
    with np.load(Path(__file__).with_suffix(".npz")) as stored:
        weights, bias = stored[f"{layer}.weights"], stored[f"{layer}.bias"]
    rows = np.ascontiguousarray(np.concatenate(weights).T)
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % _INPUTS))), bias.transpose(2, 0, 1)
