"""The true sections of a piece, as people write them down."""

import math
from pathlib import Path

import numpy as np

from suppmapp.errors import InputError
from suppmapp.piece import Piece, Sections
from suppmapp.reading.annotations import read_intervals
from suppmapp.reading.steps import to_steps


def read_segments(path: Path, piece: Piece) -> Sections:
    """Read the true sections of a piece, and return them in steps.

    The file is in seconds where the piece has seconds, and otherwise in steps counted from 0. A
    gap becomes a section with an empty label. Sections outside the piece's steps are dropped.
    """
    intervals = read_intervals(path)
    if intervals and math.isnan(intervals[-1].end) and intervals[-1].label.lower() in ("", "end"):
        intervals.pop()
    if not intervals:
        raise InputError("holds no sections; expected lines of `start end label`", path)
    times, labels = [intervals[0].start], []
    for interval in intervals:
        if interval.start > times[-1]:
            times.append(interval.start)
            labels.append("")
        times.append(math.inf if math.isnan(interval.end) else interval.end)
        labels.append(interval.label)
    scale = np.arange(piece.chroma.shape[1] + 1.0) if piece.seconds is None else piece.seconds
    if 0 < scale[-1] < np.median([interval.start for interval in intervals]):
        unit = "steps" if piece.seconds is None else "seconds"
        cause = f"most sections start after the piece ends at {scale[-1]:g}; are they in {unit}?"
        raise InputError(cause, path)
    edges = to_steps(np.array(times), scale)
    kept = np.flatnonzero(np.diff(edges) > 0)
    return Sections(np.append(edges[kept], edges[-1]), tuple(labels[index] for index in kept))
