"""A recording's spectrum on a scale of pitch, three bins to a semitone, in one byte a bin."""

from functools import cache
from math import log

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from suppmapp.arrays import Floats, Ints

RATE = 8000
HOP = 800
# The long window parts low notes. The short one, taken twice a frame, follows a singer's vibrato.
WINDOW = 2048
SHORT_WINDOW = 640
LOWEST = 27
SEMITONES = 80
# One more bin at each end leaves room to correct the tuning.
PITCHES = LOWEST + np.arange(-2, 3 * SEMITONES) / 3
# A byte covers this range below the frame's strongest bin.
RANGE_DB = 64
# Weaker than this on the absolute scale is the dither of 16-bit silence.
WEAKEST = 5e-6


def magnitudes(frames: Floats) -> Floats:
    """Return the spectra of (..., samples) frames; a full-scale sine peaks at 1."""
    # Without a `norm`, NumPy would work in double precision, at half the speed.
    return np.abs(np.fft.rfft(frames * _taper(frames.shape[-1]), norm="forward"))


@cache
def _taper(size: int) -> Floats:
    return (np.hanning(size + 1)[:-1] * 4).astype(np.float32)


def pitch_spectra(frames: Floats, spectra: Floats) -> Ints:
    """Turn (frames, WINDOW) samples and their `magnitudes` into uint8 (frames, 3, PITCHES)."""
    first = (WINDOW - SHORT_WINDOW - HOP // 2) // 2
    halves = sliding_window_view(frames, SHORT_WINDOW, axis=1)[:, first :: HOP // 2][:, :2]
    short = _on_pitches(magnitudes(halves).reshape(-1, SHORT_WINDOW // 2 + 1))
    both = np.hstack([_on_pitches(spectra), short.reshape(len(frames), 2 * len(PITCHES))])
    shares = both / np.maximum(both.max(axis=1, keepdims=True), WEAKEST)
    logs = np.log(np.maximum(shares, 10 ** (-RANGE_DB / 20)))  # far quicker than `log10`
    levels = np.rint(255 + logs * (20 / log(10) * 255 / RANGE_DB))
    return levels.astype(np.uint8).reshape(-1, 3, len(PITCHES))


def in_tune(spectra: Ints) -> Ints:
    """Return the (frames, 3, 3 * SEMITONES) bins that lie around the recording's own semitones."""
    middle = (PITCHES > 50) & (PITCHES < 95)
    mean = spectra[:, 0].sum(axis=0, dtype=float)
    peaks = -np.diff(mean, 2, prepend=0, append=0)[middle]
    shift = round(3 * np.angle(peaks @ np.exp(2j * np.pi * PITCHES[middle])) / (2 * np.pi))
    return spectra[:, :, 1 + np.clip(shift, -1, 1) :][:, :, : 3 * SEMITONES]


def _on_pitches(spectra: Floats) -> Floats:
    return np.hstack([spectra[:, bins] @ part for bins, part in _bank(2 * spectra.shape[1] - 2)])


@cache
def _bank(window: int) -> list[tuple[slice, Floats]]:
    """The filters in eight parts, each with the few frequencies that it reads."""
    hertz = np.fft.rfftfreq(window, 1 / RATE)
    centres = 440 * 2 ** ((PITCHES - 69) / 12)
    widths = np.maximum(centres * (2 ** (1 / 36) - 1), hertz[1])
    bank = np.maximum(1 - np.abs(hertz[:, None] - centres) / widths, 0)
    parts = np.array_split((bank / np.sqrt(bank.sum(axis=0))).astype(np.float32), 8, axis=1)
    spans = [slice(used[0], used[-1] + 1) for used in (part.nonzero()[0] for part in parts)]
    return [(bins, part[bins].copy()) for bins, part in zip(spans, parts, strict=True)]
