"""A piece as windows of a few minutes, each in two forms that are quick to compare in any key.

A *summary* says which pitch classes follow which, and how soon. *Codes* are the window's slots in
a few bits each. All values are whole numbers, so a pair's score is the same in any batch.
"""

from functools import cache
from math import ceil, exp, sqrt
from typing import Literal, NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit
from suppmapp.versions.alignment.features import Prepared, resample
from suppmapp.versions.alignment.lines import PITCH_CLASSES
from suppmapp.versions.alignment.match import stacked

# Two pieces are compared in their own view if they share it, and else in "plain", which all have.
View = Literal["plain", "voiced", "tune"]
VOICES = {"plain": ["harmony"], "voiced": ["harmony", "bass", "melody"], "tune": ["melody"]}
# A slot is a second of a recording, or about two beats. Longer pieces get overlapping windows.
WINDOW, OVERLAP = 400, 64
# A piece this short may be a clip, at any tempo, so it gets a window for each of these.
# Only the first is there to be found; the others only seek.
CLIP_SLOTS = 40
PACES = 1.0, 0.5, 0.71, 1.41, 2.0
# In half slots. Each lag is blurred by a share of itself, which forgives a change of tempo.
LAGS = 0.0, 2.0, 6.0, 14.0, 32.0
BLUR = 0.3
# (12, 12): the cosine and the sine of each of the six frequencies, at each pitch class.
_ANGLES = np.outer(np.arange(PITCH_CLASSES), np.arange(1, 7)) * 2 * np.pi / PITCH_CLASSES
WAVES = np.stack([np.cos(_ANGLES), -np.sin(_ANGLES)], axis=2).reshape(PITCH_CLASSES, -1).round(6)
# A summary's values have this spread, which int8 holds and whose products float32 holds exactly.
SPREAD = 24
# A code stands for four pitch classes, a minor third apart, with one of five levels each.
CODES_PER_VOICE, CLASSES_PER_CODE, LEVELS = 3, 4, 5
LEVEL_SPREAD = 1.25
# A slot is divided by this power of its length, so that faint ones count for something.
LEVELLING = 0.3
# Chance gains more in a window that is long, that moves slowly, or that repeats itself.
GROWTH, DRAG, REPETITION = 0.2, 1.0, 0.4


class Window(NamedTuple):
    """A stretch of some voices.

    Attributes:
        summary: int8 (6, 2, features): real and imaginary parts, by frequency around the twelve
            keys. A change of key only turns each frequency's phase.
        codes: uint16 (slots, 3 * voices).
        luck: How much chance gains in it, relative to other windows.
        is_held: Whether other pieces can find it.
    """

    summary: Ints
    codes: Ints
    luck: float
    is_held: bool = True


def slot_count(piece: Prepared) -> float:
    """For notes, neither beats nor onsets keep pace with real time, but their mean roughly does."""
    has_notes = piece.contour is not None
    return sqrt(piece.steps * piece.pulses) / 4 if has_notes else piece.pulses / 2


def view_of(piece: Prepared) -> View:
    if piece.kind == "tune":
        return "tune"
    return "plain" if piece.bass is None or piece.melody is None else "voiced"


def windows(piece: Prepared, view: View) -> list[Window]:
    """Return none if the piece lacks this view, or has too little to compare."""
    if not len(piece.harmony) or view not in ("plain", view_of(piece)):
        return []
    # Among tunes a slot is about one note, which is finer and needs no tempo.
    slots = piece.pulses / 2 if view == "tune" else slot_count(piece)
    cells = stacked(piece, VOICES[view])
    if (dimensions := piece.harmony.shape[1]) != PITCH_CLASSES:
        folding = np.eye(PITCH_CLASSES, dtype=np.float32)[np.arange(dimensions) % PITCH_CLASSES]
        cells = cells @ folding
    novelty = float(piece.novelty.mean()) / 255
    if slots <= CLIP_SLOTS and view != "tune":
        first, *others = (_window(cells, slots * pace, novelty) for pace in PACES)
        return [first, *(one._replace(is_held=False) for one in others)]
    count = max(ceil((slots - OVERLAP) / (WINDOW - OVERLAP)), 1)
    length = (slots + (count - 1) * OVERLAP) / count
    size = ceil(len(cells) * length / slots - 1e-6)
    starts = np.linspace(0, len(cells) - size, count).astype(int)
    return [_window(cells[start : start + size], length, novelty) for start in starts]


def _window(cells: Floats, length: float, novelty: float) -> Window:
    count = max(round(length), 2)
    halves = resample(cells, 2 * count).astype(np.float32)
    slots = halves[::2] + halves[1::2]
    slots /= (np.vecdot(slots, slots)[:, None] + 1e-6) ** (LEVELLING / 2)
    slots /= np.sqrt(np.square(slots).mean()) + 1e-6
    slowness = float((slots[1:] * slots[:-1]).mean())
    luck = count**GROWTH * exp(DRAG * (slowness - 0.5)) / (2 * novelty) ** REPETITION
    return Window(_summary(halves), _codes(slots), luck)


def _summary(cells: Floats) -> Ints:
    now, later = _at_lags(cells)
    tables = (now.transpose(0, 2, 1) @ later).reshape(len(LAGS), -1)
    by_pitch = tables[:, by_interval(cells.shape[1])].astype(float)
    spectrum = (WAVES.T @ by_pitch).reshape(len(LAGS), 6, 2, -1)
    # Each frequency is levelled by half, lest the circle of fifths drown the rest; each lag fully.
    spectrum /= np.square(spectrum).sum(axis=(2, 3), keepdims=True) ** 0.25 + 1e-6
    spectrum /= np.sqrt(np.square(spectrum).mean(axis=(1, 2, 3), keepdims=True)) + 1e-6
    whole = np.rint(SPREAD * spectrum).clip(-127, 127).astype(np.int8)
    return whole.transpose(1, 2, 0, 3).reshape(6, 2, -1)


@cache
def by_interval(dimensions: int) -> Ints:
    """Return (12, features): each pitch class's places in a table, by voices and interval."""
    voices = dimensions // PITCH_CLASSES
    pitch, voice, other, interval = np.indices((PITCH_CLASSES, voices, voices, PITCH_CLASSES))
    column = other * PITCH_CLASSES + (pitch + interval) % PITCH_CLASSES
    return ((voice * PITCH_CLASSES + pitch) * dimensions + column).reshape(PITCH_CLASSES, -1)


@jit()
def _at_lags(cells: Floats) -> Floats:
    """Return (2, lags, cells, dimensions): the sums around each cell, and as wide one lag later."""
    count, dimensions = cells.shape
    totals = np.zeros((count + 1, dimensions), np.float32)
    for cell in range(count):
        for k in range(dimensions):
            totals[cell + 1, k] = totals[cell, k] + cells[cell, k]
    sums = np.zeros((2, len(LAGS), count, dimensions), np.float32)
    for is_later, lag, cell in np.ndindex(2, len(LAGS), count):
        middle, reach = cell + 0.5 + is_later * LAGS[lag], max(BLUR * LAGS[lag], 0.5)
        for sign in (-1, 1):
            edge = min(max(middle + sign * reach, 0.0), count - 1e-6)
            at = int(edge)
            low, high = np.float32(sign * (at + 1 - edge)), np.float32(sign * (edge - at))
            for k in range(dimensions):
                sums[is_later, lag, cell, k] += low * totals[at, k] + high * totals[at + 1, k]
    return sums


def _codes(slots: Floats) -> Ints:
    top = LEVELS // 2
    levels = np.rint(slots * LEVEL_SPREAD).clip(-top, top) + top
    digits = levels.reshape(len(slots), -1, CLASSES_PER_CODE, CODES_PER_VOICE).swapaxes(2, 3)
    return (
        (digits @ LEVELS ** np.arange(CLASSES_PER_CODE)).reshape(len(slots), -1).astype(np.uint16)
    )
