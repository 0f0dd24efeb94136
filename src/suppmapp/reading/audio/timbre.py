"""A recording's timbre and level, from the spectra that also give its chroma."""

from functools import cache

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.reading.audio.pitches import RATE, WINDOW

BANDS = 40
COEFFICIENTS = 13
DYNAMIC_RANGE_DB = 80


def band_power(magnitudes: Floats) -> Floats:
    """Turn (frames, frequencies) into the (BANDS, frames) power in mel bands."""
    return _mel_bank() @ np.square(magnitudes, dtype=np.float32).T


def cepstra(power: Floats) -> Floats:
    """Return (COEFFICIENTS, frames) MFCCs without the first, which is the level."""
    orders = np.arange(1, COEFFICIENTS + 1)[:, None]
    cosines = np.cos(np.pi * orders * (np.arange(BANDS) + 0.5) / BANDS) * np.sqrt(2 / BANDS)
    return cosines @ (levels(power) + DYNAMIC_RANGE_DB)


def levels(power: Floats) -> Floats:
    """Return decibels from 0, for the greatest power, down to `-DYNAMIC_RANGE_DB`."""
    shares = power / (power.max(initial=0) or 1)
    return 10 * np.log10(np.maximum(shares, 10 ** (-DYNAMIC_RANGE_DB / 10)), dtype=np.float32)


@cache
def _mel_bank() -> Floats:
    mels = np.log1p(np.fft.rfftfreq(WINDOW, 1 / RATE) / 700)
    places = mels / mels[-1] * (BANDS + 1)
    return np.maximum(1 - np.abs(places - np.arange(1, BANDS + 1)[:, None]), 0, dtype=np.float32)
