"""Recordings, as chroma or as MFCCs."""

from itertools import chain
from pathlib import Path

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.options.reading import ReadingOptions
from suppmapp.piece import Piece
from suppmapp.reading.audio import chroma, pitches, timbre, voices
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
    recording = Recording(path, rate=pitches.RATE)
    nothing = np.zeros((0, pitches.WINDOW), np.float32)
    windows = chain([nothing], recording.windows(window=pitches.WINDOW, hop=pitches.HOP))
    blocks = zip(*map(_analysed, windows), strict=True)
    fine, power, spectra = (np.concatenate(kind) for kind in blocks)
    fine, power = fine.T, power.T
    duration = recording.duration
    frame_edges = np.append(np.arange(power.shape[1]) * pitches.HOP / pitches.RATE, duration)
    timeline = choose_timeline(duration, path, beats=beats, frame_seconds=options.frame_seconds)
    if beats is None and options.steps == "beats":
        from suppmapp.reading.audio.beats import beats_from_recording

        timeline = beats_from_recording(path, fallback=timeline)

    def on_steps(frames: Floats) -> Floats:
        return average_frames(frames, frame_edges, timeline.edges)

    whole = chroma.normalise_steps(on_steps(chroma.tuned(fine)))
    heard = voices.hear(pitches.in_tune(spectra))
    melody, bass = (on_steps(voice) * whole.any(axis=0) for voice in heard)
    return Piece.on(
        timeline,
        whole,
        remarks=recording.remarks,
        bass=bass.astype(np.float32),
        melody=melody.astype(np.float32),
        timbre=on_steps(timbre.cepstra(power)).astype(np.float32),
        level=timbre.levels(on_steps(power.sum(axis=0, keepdims=True))[0]),
    )


def _analysed(frames: Floats) -> tuple[Floats, Floats, Ints]:
    """Return the fine chroma, the power in bands and the pitch spectra, each with a row a frame."""
    spectra = pitches.magnitudes(frames)
    fine, power = chroma.fine_chroma(spectra), timbre.band_power(spectra)
    return fine.T, power.T, pitches.pitch_spectra(frames, spectra)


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
