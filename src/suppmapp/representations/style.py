"""A vector of a piece's style: how often it uses each chord, interval and rhythm, in any key.

Every part is the square root of a histogram, so that Euclidean distance is Hellinger's. A part that
a piece cannot give, such as the note values of a recording, is zero.
"""

from functools import cache

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.piece import Piece, PieceLike, features_of
from suppmapp.representations.profile import structure_profile
from suppmapp.versions.alignment.lines import CHORD_STEPS, PITCH_CLASSES

# The classes of a step that reach this share of its strongest form its chord.
CHORD_SHARE = 0.3
# Semitones at which the classes of a move begin: leaps, thirds and steps down, none, and up.
MOVES = -7, -4, -2, 0, 1, 3, 5, 8
# The same for the span of a chord, with the octave apart.
SPANS = 1, 5, 12, 13, 24, 36
COMPASSES = np.arange(12, 85, 6)
# The parts that tell composers apart best count for more.
WEIGHTS = {"harmony": 1.2, "melody": 0.8, "rhythm": 0.7, "texture": 1.2, "structure": 1.0}
# Note values, in halves of an octave from a sixteenth of a step.
VALUES = 15
PHASES = 24
# Counts added to every histogram's total, so that a part with few events stays small.
PRIOR = 2
_MAJOR_SCALE = np.isin(range(PITCH_CLASSES), (0, 2, 4, 5, 7, 9, 11))
_MAJOR_SCALES = [np.roll(_MAJOR_SCALE, key) for key in range(PITCH_CLASSES)]


def style(piece: PieceLike) -> Floats:
    """Return a vector of harmony, melody, rhythm, texture and `structure_profile`.

    It has one length for all pieces. Features that are not chroma give the profile alone.
    """
    return np.concatenate([WEIGHTS[name] * part for name, part in style_parts(piece).items()])


def style_parts(piece: PieceLike) -> dict[str, Floats]:
    features = features_of(piece)
    whole = piece if isinstance(piece, Piece) else Piece(features)
    chroma = features.clip(min=0) if len(features) == PITCH_CLASSES else np.zeros((12, 0))
    totals = chroma.sum(axis=1)
    key = int(np.argmax([scale @ totals for scale in _MAJOR_SCALES]))
    if whole.notes is not None and len(whole.notes):
        melody, rhythm, texture = _of_notes(whole.notes.astype(float), key)
    else:
        melody, rhythm, texture = _without_notes()
    lines = [
        np.zeros(PITCH_CLASSES) if one is None else _moves(one.astype(float), 1)
        for one in (whole.melody, whole.bass)
    ]
    parts = {
        "harmony": _harmony(np.roll(chroma, -key, axis=0)),
        "melody": np.concatenate([melody, *lines]),
        "rhythm": rhythm,
        "texture": texture,
        "structure": structure_profile(features),
    }
    # Rounding makes a transposed copy an exact duplicate.
    return {name: np.round(part, 9) + 0.0 for name, part in parts.items()}


def _harmony(chroma: Floats) -> Floats:
    """Degrees of the scale, kinds of chord, and the intervals between steps near and far."""
    sounding = chroma[:, chroma.any(axis=0)]
    held = sounding >= CHORD_SHARE * sounding.max(axis=0, initial=0)
    kinds = _chord_kinds()
    chords = kinds[2 ** np.arange(PITCH_CLASSES) @ held]
    shares = sounding / sounding.sum(axis=0)
    moves = [_moves(shares, lag) for lag in (0, 1, 4)]
    return np.concatenate([_roots(shares.sum(axis=1)), _counts(chords, kinds.max() + 1), *moves])


def _of_notes(notes: Floats, key: int) -> tuple[Floats, Floats, Floats]:
    """Return the parts for melody, rhythm and texture."""
    notes = notes[np.argsort(notes[:, 0], kind="stable")]
    pitches = np.rint(notes[:, 2]).astype(np.int64)
    begins = np.diff(notes[:, 0], prepend=-np.inf) > CHORD_STEPS
    firsts, chords = np.flatnonzero(begins), begins.cumsum() - 1
    times, sizes = notes[firsts, 0], np.bincount(chords)
    tops, bottoms = np.maximum.reduceat(pitches, firsts), np.minimum.reduceat(pitches, firsts)
    middle = round(float(pitches.mean() - pitches.min())) + pitches.min()
    high, low = tops >= middle, bottoms < middle
    moves, bass_moves = np.diff(tops[high]), np.diff(bottoms[low])
    melody = [
        _counts(moves + 13, 27),
        _counts(bass_moves + 17, 35),
        _successions(np.digitize(moves, MOVES), len(MOVES) + 1),
        _successions(np.digitize(bass_moves, MOVES), len(MOVES) + 1),
        _successions((tops[high] - key) % PITCH_CLASSES, PITCH_CLASSES),
        _counts((bottoms[low] - key) % PITCH_CLASSES, PITCH_CLASSES),
    ]
    lengths = notes[:, 1] - notes[:, 0]
    gaps = [_values(np.diff(times[line])) for line in (high, low)]
    rhythm = [
        _counts(_values(lengths), VALUES),
        _counts(np.rint(times * PHASES).astype(np.int64) % PHASES, PHASES),
        *(_successions(np.diff(one).clip(-3, 3) + 3, 7) for one in gaps),
        _successions(high + 2 * low - 1, 3),
    ]
    ends = np.sort(notes[:, 1])
    voices = firsts + sizes - np.searchsorted(ends, times + CHORD_STEPS)
    above = pitches - bottoms[chords]
    below = tops[chords] - pitches
    texture = [
        _counts(sizes, 9),
        _counts(voices, 9),
        _counts(above[above > 0], 49),
        _counts(below[below > 0], 17),
        _counts((pitches - middle + 42) // 4, 21),
        _counts((voices - sizes).clip(0, 3) * 5 + sizes.clip(max=5) - 1, 20),
        # Figures such as Alberti's bass return to a pitch, and doubled lines keep their span.
        *(_counts(np.abs(line[2:] - line[:-2]), 13) for line in (tops[high], bottoms[low])),
        _successions(np.digitize(tops - bottoms, SPANS), len(SPANS) + 1),
        np.exp(-np.square((np.ptp(pitches) - COMPASSES) / 6)) / 2,
    ]
    return np.concatenate(melody), np.concatenate(rhythm), np.concatenate(texture)


@cache
def _without_notes() -> list[Floats]:
    return [np.zeros_like(part) for part in _of_notes(np.array([[0.0, 1, 60]]), 0)]


def _values(lengths: Floats) -> Ints:
    return np.rint(2 * np.log2(16 * np.maximum(lengths, 1 / 16))).astype(np.int64)


def _moves(chroma: Floats, lag: int) -> Floats:
    table = chroma[:, : max(chroma.shape[1] - lag, 0)] @ chroma[:, lag:].T
    classes = np.arange(PITCH_CLASSES)
    return _roots(table[classes, (classes + classes[:, None]) % PITCH_CLASSES].sum(axis=1))


def _successions(classes: Ints, count: int) -> Floats:
    return _counts(classes[:-1] * count + classes[1:], count**2)


def _counts(classes: Ints, count: int) -> Floats:
    """Classes out of range count with the nearest."""
    return _roots(np.bincount(np.minimum(np.maximum(classes, 0), count - 1), minlength=count))


def _roots(counts: Floats | Ints) -> Floats:
    counts = np.maximum(counts, 0)
    return np.sqrt(counts / (counts.sum() + PRIOR))


@cache
def _chord_kinds() -> Ints:
    """Number the sets of pitch classes, alike in all keys. Those above four go by their size."""
    sets = np.arange(2**PITCH_CLASSES)
    turns = [(sets >> key | sets << PITCH_CLASSES - key) & sets[-1] for key in range(PITCH_CLASSES)]
    sizes = np.bitwise_count(sets).astype(np.int64)
    return np.unique(np.where(sizes > 4, -sizes, np.min(turns, axis=0)), return_inverse=True)[1]
