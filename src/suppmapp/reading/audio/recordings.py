"""Recordings, as chroma or as MFCCs."""

from pathlib import Path

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.options.reading import ReadingOptions
from suppmapp.piece import Piece
from suppmapp.reading.audio.chroma import normalise_steps, pitch_class_frames
from suppmapp.reading.audio.stream import Recording
from suppmapp.reading.steps import MFCC_SECONDS, average_frames, choose_timeline
from suppmapp.timeline import Timeline

MFCC_COUNT = 20
MFCC_RATE = 16_000
MFCC_WINDOW = 3200
MEL_BANDS = 64
MEL_TOP_HZ = 7600
DYNAMIC_RANGE_DB = 80


def read(path: Path, *, beats: Timeline | None, options: ReadingOptions) -> Piece:
    """Read a recording as chroma, with the strongest pitch class of each step at 1."""
    frames, frame_edges = pitch_class_frames(path)
    duration = float(frame_edges[-1])
    timeline = choose_timeline(duration, path, beats=beats, frame_seconds=options.frame_seconds)
    if beats is None and options.steps == "beats":
        from suppmapp.reading.audio.beats import beats_from_recording

        timeline = beats_from_recording(path, fallback=timeline)
    return Piece.on(timeline, normalise_steps(average_frames(frames, frame_edges, timeline.edges)))


def read_mfcc(path: Path) -> Floats:
    """Return (20, frames): the MFCCs of every 0.1 s, whatever the recording's level.

    Row 0 is the frame's level. In a silent frame every coefficient is 0.
    """
    # Imported here because chroma needs neither, and they take a second or more to load.
    import librosa.filters
    import scipy.fft

    bank = librosa.filters.mel(sr=MFCC_RATE, n_fft=MFCC_WINDOW, n_mels=MEL_BANDS, fmax=MEL_TOP_HZ)
    spectra = Recording(path, rate=MFCC_RATE).spectra(
        window=MFCC_WINDOW, hop=round(MFCC_SECONDS * MFCC_RATE)
    )
    power = np.hstack([np.empty((MEL_BANDS, 0)), *(bank @ block.T**2 for block in spectra)])
    if not power.any():
        return np.zeros((MFCC_COUNT, power.shape[1]))
    floor = power.max() * 10 ** (-DYNAMIC_RANGE_DB / 10)
    decibels = 10 * np.log10(np.maximum(power / floor, 1))
    return scipy.fft.dct(decibels, axis=0, norm="ortho")[:MFCC_COUNT]
