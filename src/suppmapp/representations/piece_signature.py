"""The signature of one piece: from MFCCs where it has a recording, or else from its features."""

from importlib import import_module
from pathlib import Path

import numpy as np

from suppmapp.options.signature import SignatureOptions
from suppmapp.piece import Piece
from suppmapp.reading.formats import reader_module
from suppmapp.representations.signature import (
    BEAT_SECONDS,
    Signature,
    signature,
    signature_from_distances,
)


def signature_of(
    piece: Piece, recording: Path | None = None, *, options: SignatureOptions
) -> Signature:
    if recording:
        mfccs = import_module(reader_module(recording)).read_mfcc(recording)
        return signature(mfccs, options=options)
    features = piece.chroma
    if _is_distance_matrix(piece):
        return signature_from_distances(features, options=options)
    step = BEAT_SECONDS
    if piece.grid == "frames" and piece.seconds is not None and features.shape[1]:
        step = float(np.median(np.diff(piece.seconds)))
    return signature(features, step_seconds=step, options=options)


def _is_distance_matrix(piece: Piece) -> bool:
    """A square table, too large to be chroma, with nothing above zero on its diagonal."""
    dimensions, steps = piece.chroma.shape
    return dimensions == steps > 12 and not (piece.chroma.diagonal() > 1e-6).any()
