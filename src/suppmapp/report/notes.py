"""The notes from which the page synthesises a piece."""

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.piece import Piece

TICKS_PER_STEP = 48
MAX_NOTES = 60_000  # a piece with more is played as chords, which take less room
_CHORD_SIZE = 5
_CHORD_SHARE = 0.45  # of the strongest pitch class, for another to sound with it
_LOWEST_PITCH = 55


def playable_notes(piece: Piece) -> dict[str, object] | None:
    """Return the piece's notes, or else chords of its strongest pitch classes, in ticks.

    Onsets are differences, which deflate well. A recording, which alone has timbre, plays from its
    own file, and features that are not chroma cannot be played.
    """
    if piece.timbre is not None:
        return None
    written = piece.notes if piece.notes is not None and len(piece.notes) <= MAX_NOTES else None
    if written is None and len(piece.chroma) != 12:
        return None
    notes = _chords(piece.chroma) if written is None else written
    onsets, ends = np.rint(notes[:, :2].T * TICKS_PER_STEP).astype(np.int64)
    return {
        "chords": written is None,
        "ticksPerStep": TICKS_PER_STEP,
        "onsets": np.diff(onsets, prepend=0).tolist(),
        "lengths": np.maximum(ends - onsets, 1).tolist(),
        "pitches": notes[:, 2].astype(np.int64).tolist(),
    }


def _chords(chroma: Floats) -> Floats:
    """Return (notes, 3) onset, end and pitch. A chord is struck when it changes."""
    sounding = (chroma > 0) & (chroma >= _CHORD_SHARE * chroma.max(axis=0))
    crowded = np.flatnonzero(sounding.sum(axis=0) > _CHORD_SIZE)
    sounding[np.argsort(-chroma[:, crowded], axis=0, kind="stable")[_CHORD_SIZE:], crowded] = False
    changes = np.flatnonzero(np.diff(sounding, axis=1, prepend=False, append=False).any(axis=0))
    chords, classes = sounding[:, changes[:-1]].T.nonzero()
    pitches = _LOWEST_PITCH + (classes - _LOWEST_PITCH) % 12
    return np.column_stack([changes[chords], changes[chords + 1], pitches]).astype(float)
