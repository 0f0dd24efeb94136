"""Feature tables in CSV or `.npy` files, with any number of dimensions."""

from dataclasses import replace
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.typing import ArrayLike

from suppmapp.arrays import Floats
from suppmapp.errors import InputError, require
from suppmapp.options.reading import DEFAULT_READING, ReadingOptions
from suppmapp.piece import Piece, features_of
from suppmapp.reading.steps import average_frames, choose_timeline, edges_from_starts
from suppmapp.reading.tables import nnls
from suppmapp.reading.tables.cells import read_cells
from suppmapp.reading.tables.layout import from_array, from_table
from suppmapp.reading.tables.numbers import check_values, load_values
from suppmapp.timeline import Timeline


def read(path: Path, *, beats: Timeline | None, options: ReadingOptions) -> Piece:
    """Read a table. Each of its frames is a step, unless times show that they are much shorter."""
    is_array = path.suffix.lower() == ".npy"
    laid_out = from_array(_read_npy(path)) if is_array else from_table(read_cells(path), path)
    frames, starts, guesses = laid_out
    if starts is not None and (rows := nnls.rows_from_c(frames, starts, path)):
        return nnls.piece(_on_steps(frames[rows], starts, path, beats, options))
    piece = _on_steps(frames, starts, path, beats, options)
    return replace(piece, remarks=(*guesses, *piece.remarks))


def from_features(
    features: ArrayLike, *, frame_rate: float, options: ReadingOptions = DEFAULT_READING
) -> Piece:
    """Make a piece of (dimensions, frames) features. Short frames are averaged into steps.

    Args:
        features: Such as `librosa.feature.chroma_cqt` returns. Twelve rows are chroma, from C.
        frame_rate: Frames a second; for librosa, `sr / hop_length`.
    """
    require(0 < frame_rate < np.inf, "frame_rate must be a positive number of frames a second")
    frames = features_of(features)
    return _on_steps(frames, np.arange(frames.shape[1]) / frame_rate, None, None, options)


def _on_steps(
    frames: Floats,
    starts: Floats | None,
    path: Path | None,
    beats: Timeline | None,
    options: ReadingOptions,
) -> Piece:
    count = frames.shape[1]
    if starts is None and options.feature_rate:
        starts = np.arange(count) / options.feature_rate
    if starts is None or count < 2:
        if beats is None:
            return Piece(frames, "frames")
        if count not in (beats.steps, beats.steps - 1):
            cause = (
                f"has {count} frames for {beats.steps} beats; give one frame per beat, or add a "
                "`time` column, or set feature_rate"
            )
            raise InputError(cause, path)
        bars = None if beats.bars is None else beats.bars[:count]
        places = None if beats.beats is None else beats.beats[:count]
        return Piece(frames, "given", beats.edges[: count + 1], bars, places)

    edges = edges_from_starts(starts)
    if beats is None and np.median(np.diff(edges)) >= options.frame_seconds / 2:
        is_even = np.allclose(np.diff(edges, 2), 0, atol=0.002)
        return Piece(frames, "frames" if is_even else "given", edges)
    timeline = choose_timeline(edges[-1], path, beats=beats, frame_seconds=options.frame_seconds)
    return Piece.on(timeline, average_frames(frames, edges, timeline.edges))


def _read_npy(path: Path) -> Floats:
    try:
        # Mapped, so that the size is checked before the values are loaded.
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, SyntaxError, TypeError, OverflowError, TokenError) as error:
        raise InputError("is not an array of numbers from numpy.save", path) from error
    values = load_values(array, path)
    check_values(values, path)
    return values
