"""Short windows of a piece as vectors, and the buckets in which similar windows meet.

A bucket is one of a fixed set of random patterns, in any key. Patterns fitted to an archive would
change with each new piece, and every result with them. All values are whole numbers, so products
are exact in any batch.
"""

from functools import cache
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view

from suppmapp.arrays import Floats, Ints
from suppmapp.versions.alignment.features import Prepared, resample
from suppmapp.versions.alignment.lines import PITCH_CLASSES

# A slot is a second of a recording, or about two beats.
SLOTS = 8
SIZE = SLOTS * PITCH_CLASSES
NORM = 127
HOP = 2
BUCKETS = 512
VOICES = {"harmony": 1.0, "bass": 0.5, "melody": 0.5}
# A short piece may be a clip at any tempo. A long one has windows enough to try only a few tempos.
SHORT_SLOTS = 64
SHORT_PACES = tuple(2 ** (third / 3) for third in range(-4, 5))
LONG_PACES = 0.8, 1.0, 1.25
# Even the longest medley is probed once in this many slots.
SPARSEST = 8


class Windows(NamedTuple):
    """Windows, each lowered by its `shift` to the key of its bucket's pattern.

    Attributes:
        vectors: int8 (windows, SIZE) of length NORM.
        buckets: (windows,).
        shifts: (windows,) semitones.
    """

    vectors: Ints
    buckets: Ints
    shifts: Ints


NONE = Windows(np.zeros((0, SIZE), np.int8), np.zeros(0, np.int16), np.zeros(0, np.int8))


def slot_count(piece: Prepared) -> float:
    """For notes, neither beats nor onsets keep pace with real time, but their mean roughly does."""
    has_notes = piece.contour is not None
    return sqrt(piece.steps * piece.pulses) / 4 if has_notes else piece.pulses / 2


def indexed(piece: Prepared) -> Windows:
    """Return the windows that stand for a piece in an index, each in its nearest bucket."""
    return _in_buckets(_windows(piece, 1.0)[::HOP], 1)


def probes(piece: Prepared, count: int, buckets: int) -> Windows:
    """Return about `count` windows at several tempos, each in several of its nearest buckets."""
    slots = slot_count(piece)
    paces = SHORT_PACES if slots <= SHORT_SLOTS else LONG_PACES
    each = ceil(max(count, slots / SPARSEST) / len(paces))
    chosen = []
    for place, pace in enumerate(paces):
        found = _windows(piece, pace)
        # An odd stride meets the index's windows, whichever slot they start at.
        stride = ceil(len(found) / each) | 1
        chosen.append(found[place * stride // len(paces) :: stride])
    return _in_buckets(np.concatenate(chosen), buckets)


def _windows(piece: Prepared, pace: float) -> Floats:
    """Return (windows, SLOTS, 12), one from each slot. Added up, any voices meet any others."""
    if not len(piece.harmony) or piece.harmony.shape[1] != PITCH_CLASSES:
        return np.zeros((0, SLOTS, PITCH_CLASSES))
    voices = [(getattr(piece, name), weight) for name, weight in VOICES.items()]
    cells = np.sum([voice * weight for voice, weight in voices if voice is not None], axis=0)
    slots = resample(cells, max(round(slot_count(piece) * pace), SLOTS))
    slots /= np.maximum(np.vecdot(slots, slots), 1e-6)[:, None] ** 0.25
    return sliding_window_view(slots, SLOTS, axis=0).transpose(0, 2, 1)


def _in_buckets(windows: Floats, count: int) -> Windows:
    lengths = np.linalg.norm(windows, axis=(1, 2), keepdims=True)
    exact = np.rint(windows * NORM / np.maximum(lengths, 1e-6))[lengths[:, 0, 0] > 0]
    # Pairs of slots are added, so that a bucket forgives small shifts in time.
    coarse = (exact[:, ::2] + exact[:, 1::2]).reshape(len(exact), SIZE // 2).astype(np.float32)
    nearest = _largest(coarse @ _patterns(), count)
    buckets, shifts = np.divmod(nearest.ravel(), PITCH_CLASSES)
    keys = np.arange(PITCH_CLASSES)
    in_keys = exact.astype(np.int8)[:, :, (keys + keys[:, None]) % PITCH_CLASSES]
    vectors = in_keys[np.arange(len(exact)).repeat(count), :, shifts].reshape(-1, SIZE)
    return Windows(vectors, buckets.astype(np.int16), shifts.astype(np.int8))


@njit(cache=True)
def _largest(values: Floats, count: int) -> Ints:
    """Return (rows, count) places of each row's largest values, several times faster than NumPy."""
    places = np.zeros((len(values), count), np.int64)
    for row in range(len(values)):
        best, own = np.full(count, -np.inf, np.float32), places[row]
        least = best[-1]
        for column, value in enumerate(values[row]):
            if value > least:
                at = count - 1
                while at and value > best[at - 1]:
                    best[at], own[at] = best[at - 1], own[at - 1]
                    at -= 1
                best[at], own[at] = value, column
                least = best[-1]
    return places


@cache
def _patterns() -> Floats:
    """Return (SIZE / 2, BUCKETS * 12): each pattern, raised to each key."""
    drawn = np.random.default_rng(0).normal(size=(BUCKETS, SLOTS // 2, PITCH_CLASSES))
    drawn -= drawn.mean(axis=2, keepdims=True)
    drawn = np.rint(drawn * 1000 / np.linalg.norm(drawn, axis=(1, 2), keepdims=True))
    raised = np.stack([np.roll(drawn, shift, axis=2) for shift in range(PITCH_CLASSES)], axis=1)
    return np.ascontiguousarray(raised.reshape(-1, SIZE // 2).T, np.float32)
