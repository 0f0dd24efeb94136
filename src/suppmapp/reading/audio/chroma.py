"""Chroma from the peaks of a recording's spectrum, corrected for its tuning.

Peaks, as in the HPCP of Gomez (2006), leave drums and noise out, and place low notes more exactly
than the width of a frequency bin.
"""

import numpy as np

from suppmapp.arrays import Floats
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
    span = 2 * NEIGHBOURS + 1
    running = np.pad(logs, ((0, 0), (NEIGHBOURS + 1, NEIGHBOURS)), mode="reflect")
    running = running.cumsum(axis=1, dtype=float)
    weakest = np.maximum(WEAKEST_SHARE * magnitudes.max(axis=1, keepdims=True), WEAKEST_PEAK)
    is_peak = magnitudes > weakest
    is_peak[:, 1:-1] &= (logs[:, 1:-1] > logs[:, :-2]) & (logs[:, 1:-1] >= logs[:, 2:])
    is_peak[:, [0, -1]] = False
    frames, bins = np.divmod(np.flatnonzero(is_peak), is_peak.shape[1])
    floor = PROMINENCE * np.exp((running[frames, bins + span] - running[frames, bins]) / span)
    stands_out = np.flatnonzero(magnitudes[frames, bins] > floor)
    frames, bins, floor = frames[stands_out], bins[stands_out], floor[stands_out]

    # A parabola through three bins gives the frequency and height between them.
    below, peak, above = (logs[frames, bins + side] for side in (-1, 0, 1))
    offsets = 0.5 * (below - above) / ((below - peak) + (above - peak))
    heights = (np.exp(peak - 0.25 * (below - above) * offsets) - floor).clip(min=0)
    pitches = 69 + 12 * np.log2((bins + offsets) * RATE / WINDOW / 440)
    rows = np.rint(pitches * FINE_BINS / 12).astype(np.int64) % FINE_BINS
    count = len(magnitudes)
    weights = heights**COMPRESSION * np.exp(-0.5 * ((pitches - CENTRE_PITCH) / PITCH_SPREAD) ** 2)
    sums = np.bincount(rows * count + frames, weights, FINE_BINS * count)
    return sums.astype(np.float32).reshape(FINE_BINS, count)
