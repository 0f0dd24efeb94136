"""The steps of a piece that runs in real time: given beats, estimated beats or fixed frames."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.errors import InputError, LimitError
from suppmapp.piece import MAX_STEPS
from suppmapp.timeline import Timeline

# Beat annotations often leave out a free introduction or a fade; more than this is worth a remark.
UNCOVERED_SECONDS = 10.0
# The spacing of the MFCCs on which signatures are built.
MFCC_SECONDS = 0.1


def to_steps(times: Floats, edges: Floats) -> Floats:
    """Convert times to fractional steps. Times outside the edges go to the nearer end."""
    return np.interp(times, edges, np.arange(len(edges)))


def edges_from_starts(starts: Floats) -> Floats:
    """Close the last of two or more steps, by making it as long as the one before."""
    return np.append(starts, 2 * starts[-1] - starts[-2])


def check_steps(steps: int, path: Path | None = None) -> None:
    """Refuse a piece that is too long, before anything of that size is allocated."""
    if steps > MAX_STEPS:
        raise LimitError(f"has {steps:,} steps; the limit is {MAX_STEPS:,}", path)


def choose_timeline(
    duration: float, path: Path | None, *, beats: Timeline | None, frame_seconds: float
) -> Timeline:
    """Return the beats if there are any, and otherwise frames that cover `duration` seconds."""
    if beats is None:
        # Rounding keeps a hair's breadth of music from opening another frame.
        steps = math.ceil(round(duration / frame_seconds, 3))
        check_steps(steps, path)
        return Timeline("frames", np.arange(steps + 1) * frame_seconds)
    first, last = beats.edges[[0, -1]]
    span = f"the beats run from {first:.1f} to {last:.1f} s, and the music lasts {duration:.1f} s"
    if 0 < duration < np.median(beats.edges):
        raise InputError(f"{span}; are they this piece's beats, and in seconds?", path)
    if max(first, duration - last) > UNCOVERED_SECONDS:
        remark = f"{span}; the rest is left out"
        return replace(beats, remarks=(remark,))
    return beats


def average_frames(frames: Floats, frame_edges: Floats, edges: Floats) -> Floats:
    """Average (dimensions, frames) over other steps, weighting each frame by its overlap.

    Both sets of edges are in seconds. Time outside the frames counts as zero.
    """
    # Cut time at both sets of edges, so that each slice lies in one frame and one step. Unlike
    # differences of a running sum, this keeps silence exactly zero and quiet passages precise.
    cuts = np.union1d(frame_edges, edges)
    cuts = cuts[(cuts >= max(frame_edges[0], edges[0])) & (cuts <= min(frame_edges[-1], edges[-1]))]
    frame = np.searchsorted(frame_edges, cuts[:-1], side="right") - 1
    step = np.searchsorted(edges, cuts[:-1], side="right") - 1
    weights = np.diff(cuts) / np.diff(edges)[step]
    return np.array(
        [np.bincount(step, row[frame] * weights, len(edges) - 1) for row in frames], dtype=float
    )
