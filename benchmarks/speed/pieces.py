"""Long pieces of the kinds that cost most."""

from pathlib import Path

import numpy as np

import suppmapp
from benchmarks.speed.readers import long_recording

# One pitch class, and this much noise in all twelve. More noise breaks the matches into more runs.
DRONES = {"A noisy drone": 0.115, "A calmer drone": 0.1115}


def write_piece(collections: Path, folder: Path, kind: str, steps: int) -> Path:
    folder.mkdir(parents=True)
    if kind == "A recording":
        return long_recording(collections, folder / "piece.flac", steps // 120)
    np.save(folder / "piece.npy", _chroma(collections, kind, steps))
    return folder / "piece.npy"


def _chroma(collections: Path, kind: str, steps: int) -> np.ndarray:
    noise = np.abs(np.random.default_rng(0).normal(size=(12, steps)))
    if kind in DRONES:
        return np.eye(12)[:, :1] + DRONES[kind] * noise
    if kind == "Mozart":
        played = (suppmapp.read(path).chroma for path in sorted(collections.glob("mozart/*.krn")))
        chroma = np.hstack([*played])
        return np.hstack([chroma, np.roll(chroma, 1, axis=0)])[:, :steps]
    loop = np.eye(12)[:, np.resize([0, 4, 7, 9], steps)]
    return {"A four-beat loop": loop, "Dense noise": noise, "Silence": 0 * noise}[kind]
