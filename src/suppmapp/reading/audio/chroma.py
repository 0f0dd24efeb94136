"""Chroma from the peaks of a recording's spectrum, corrected for its tuning.

Peaks, as in the HPCP of Gomez (2006), leave drums and noise out, and place low notes more exactly
than the width of a frequency bin.
"""

import numpy as np

from suppmapp.arrays import Floats, Ints, as_uint64
from suppmapp.jit import jit
from suppmapp.reading.audio.pitches import RATE, WINDOW

# Fifths of a semitone, kept until the tuning of the whole recording is known.
FINE_BINS = 60
# A peak counts by as much as it exceeds this multiple of the geometric mean of the bins around it.
PROMINENCE = 2.5
NEIGHBOURS = 32
# Weaker peaks are the window's side lobes or, on the absolute scale, the dither of 16-bit silence.
WEAKEST_SHARE = 0.003
WEAKEST_PEAK = 5e-6
# Below 1, so that inner voices count and timbre counts less.
COMPRESSION = 0.7
# A bell over MIDI pitch plays down rumble and high partials.
CENTRE_PITCH = 66
PITCH_SPREAD = 14
SILENCE_DB = 60


def tuned(fine: Floats) -> Floats:
    """Fold (FINE_BINS, frames) into (12, frames), around the recording's own tuning."""
    semitones = np.arange(FINE_BINS) * 12 / FINE_BINS
    tuning = np.angle(fine.sum(axis=1) @ np.exp(2j * np.pi * semitones)) / (2 * np.pi)
    distances = (semitones - tuning - np.arange(12)[:, None] + 6) % 12 - 6
    return np.where(np.abs(distances) < 0.5, np.cos(np.pi * distances) ** 2, 0) @ fine


def normalise_steps(chroma: Floats) -> Floats:
    """Scale each step to a maximum of 1, or to 0 where it is far quieter than the music."""
    levels = chroma.max(axis=0)
    if not levels.any():
        return chroma
    silence = np.percentile(levels[levels > 0], 90) * 10 ** (-COMPRESSION * SILENCE_DB / 20)
    return np.divide(chroma, levels, out=np.zeros_like(chroma), where=levels > silence)


def fine_chroma(magnitudes: Floats) -> Floats:
    """Turn (frames, frequencies) into (FINE_BINS, frames)."""
    logs = np.log(magnitudes + WEAKEST_PEAK / 1000)
    weakest = np.maximum(WEAKEST_SHARE * magnitudes.max(axis=1), WEAKEST_PEAK)
    places, log_floor = _prominent_peaks(magnitudes, logs, weakest)
    (frames, bins), floor = np.divmod(places, logs.shape[1]), np.exp(log_floor)

    # A parabola through three bins gives the frequency and height between them.
    below, peak, above = (logs.take(places + side) for side in (-1, 0, 1))
    offsets = 0.5 * (below - above) / ((below - peak) + (above - peak))
    heights = (np.exp(peak - 0.25 * (below - above) * offsets) - floor).clip(min=0)
    pitches = 69 + 12 * np.log2((bins + offsets) * RATE / WINDOW / 440)
    rows = np.rint(pitches * FINE_BINS / 12).astype(np.int64) % FINE_BINS
    count = len(magnitudes)
    weights = heights**COMPRESSION * np.exp(-0.5 * ((pitches - CENTRE_PITCH) / PITCH_SPREAD) ** 2)
    sums = np.bincount(rows * count + frames, weights, FINE_BINS * count)
    return sums.astype(np.float32).reshape(FINE_BINS, count)


@jit()
def _prominent_peaks(magnitudes: Floats, logs: Floats, weakest: Floats) -> tuple[Ints, Floats]:
    """Return the peaks' places in the flattened spectra, and the log of what each exceeds."""
    frames, bins = logs.shape
    places, floors = np.empty(logs.size, np.int64), np.empty(logs.size)
    span, count = 2 * NEIGHBOURS + 1, 0
    totals, around, is_peak = np.zeros(bins + span), np.empty(bins), np.zeros(bins, np.bool_)
    for frame in range(frames):
        levels, heights, total = logs[frame], magnitudes[frame], 0.0
        for at in range(bins + span - 1):
            # The spectrum is mirrored at both ends.
            total += levels[as_uint64(bins - 1 - abs(bins - 1 - abs(at - NEIGHBOURS)))]
            totals[at + 1] = total
        ends, least = totals[span:], weakest[frame]
        for at in range(bins):
            around[at] = (ends[at] - totals[at]) * (1 / span) + np.log(PROMINENCE)
        for at in range(bins - 2):
            level = levels[at + 1]
            is_highest = (level > levels[at]) & (level >= levels[at + 2])
            is_peak[at + 1] = is_highest & (level > around[at + 1]) & (heights[at + 1] > least)
        for at in range(bins):
            if is_peak[at]:
                places[count], floors[count] = frame * bins + at, around[at]
                count += 1
    return places[:count], floors[:count]
