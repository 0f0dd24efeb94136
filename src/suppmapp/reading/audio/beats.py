"""Estimated beats, by librosa's tracker (Ellis 2007), for recordings and performed MIDI."""

from dataclasses import replace
from pathlib import Path

import librosa
import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.reading.audio.stream import Recording
from suppmapp.reading.steps import edges_from_starts
from suppmapp.timeline import Timeline

RATE = 16_000
WINDOW = 1024
HOP = 320
BANDS = 40
# The tempogram is 400 times the size of the onset curve, so it is built a few minutes at a time.
TEMPO_LAGS = 400
TEMPO_BLOCK = 8192


def beats_from_recording(path: Path, *, fallback: Timeline) -> Timeline:
    """Track the rises in a recording's mel spectrum. Return `fallback` if there is no pulse."""
    bank = librosa.filters.mel(sr=RATE, n_fft=WINDOW, n_mels=BANDS)
    spectra = Recording(path, rate=RATE).spectra(window=WINDOW, hop=HOP)
    blocks = ((bank @ block.T).astype(np.float32) for block in spectra)
    bands = np.hstack([np.empty((BANDS, 0), np.float32), *blocks])
    if not bands.any():
        return _track(np.zeros(0), fallback)
    levels = np.log1p(bands * (1000 / bands.max()))
    return _track(np.diff(levels, prepend=levels[:, :1]).clip(min=0).mean(axis=0), fallback)


def beats_from_notes(onsets: Floats, velocities: Ints, *, fallback: Timeline) -> Timeline:
    """Track notes that start at these seconds. Return `fallback` if there is no pulse."""
    frames = np.rint(onsets * RATE / HOP).astype(np.int64)
    # The notes of a played chord are spread over a few frames.
    strength = np.convolve(np.bincount(frames, velocities), np.hanning(7))[3:]
    return _track(np.sqrt(strength), fallback)


def _track(strength: Floats, fallback: Timeline) -> Timeline:
    starts = np.zeros(0)
    if len(strength) > 1 and strength.std() > 0:
        _, starts = librosa.beat.beat_track(
            onset_envelope=strength,
            bpm=_tempo(strength),
            sr=RATE,
            hop_length=HOP,
            trim=False,
            units="time",
        )
    if len(starts) < 2:
        return replace(fallback, remarks=("no beats were found, so the steps are fixed frames",))
    return Timeline("estimated", edges_from_starts(starts))


def _tempo(strength: Floats) -> Floats:
    tempogram = sum(
        librosa.feature.tempogram(onset_envelope=block, win_length=TEMPO_LAGS).sum(axis=1)
        for block in np.array_split(strength, len(strength) // TEMPO_BLOCK + 1)
    )
    mean = np.reshape(tempogram, (-1, 1)) / len(strength)
    return librosa.feature.tempo(tg=mean, sr=RATE, hop_length=HOP)
