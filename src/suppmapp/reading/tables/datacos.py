"""The HDF5 feature files of the Da-TACOS cover song data set (Yesiler et al., 2019)."""

from pathlib import Path

import h5py
import numpy as np

from suppmapp.arrays import Floats
from suppmapp.errors import InputError
from suppmapp.options.reading import ReadingOptions
from suppmapp.piece import Piece
from suppmapp.reading.steps import MFCC_SECONDS, average_frames, choose_timeline
from suppmapp.reading.tables.layout import from_array
from suppmapp.reading.tables.numbers import check_values, load_values
from suppmapp.timeline import Timeline

HOP_SECONDS = 512 / 44_100
# In order of preference.
FEATURES = ("crema", "hpcp", "chroma_cens", "mfcc_htk")


def read(path: Path, *, beats: Timeline | None, options: ReadingOptions) -> Piece:
    """Read the best feature that the file holds, averaged over given beats or fixed frames."""
    return _read(path, FEATURES, beats, options.frame_seconds)


def read_mfcc(path: Path) -> Floats:
    """Return (13, frames): the MFCCs of every 0.1 s. `formats.mfcc_source` finds their file."""
    return _read(path, ("mfcc_htk",), None, MFCC_SECONDS).chroma


def _read(
    path: Path, names: tuple[str, ...], beats: Timeline | None, frame_seconds: float
) -> Piece:
    try:
        with h5py.File(path, "r", locking=False) as file:
            name = next((name for name in names if isinstance(file.get(name), h5py.Dataset)), None)
            if name is None:
                raise InputError(f"holds none of the Da-TACOS features {', '.join(names)}", path)
            values = load_values(file[name], path)
    except (OSError, RuntimeError, KeyError, ValueError) as error:
        raise InputError("is not an HDF5 file, or is damaged or cut short", path) from error
    frames = from_array(values).values
    if name == "mfcc_htk":
        # Digital silence has a level of minus infinity.
        frames[:, np.isneginf(frames).any(axis=0)] = 0
    check_values(frames, path)
    if name == "hpcp":
        # Essentia's pitch classes start at A.
        frames = np.roll(frames, -3, axis=0)
    edges = np.arange(frames.shape[1] + 1) * HOP_SECONDS
    timeline = choose_timeline(edges[-1], path, beats=beats, frame_seconds=frame_seconds)
    return Piece.on(timeline, average_frames(frames, edges, timeline.edges))
