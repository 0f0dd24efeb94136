"""What is kept of a piece for aligning it: its harmony, bass and melody on a row of cells."""

from dataclasses import dataclass
from hashlib import blake2b
from math import ceil
from typing import Any, Literal, NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints, as_uint64
from suppmapp.jit import jit
from suppmapp.piece import Piece, PieceLike, features_of
from suppmapp.versions.alignment.lines import PITCH_CLASSES, blurred, count_onsets, outer_lines

# What a piece offers: the three voices of a recording, of a recorded solo instrument or of a score,
# a single line of notes, chroma with or without a bass, or the chords of a chart.
Kind = Literal["recording", "solo", "notes", "tune", "chroma", "chords"]

# Shorter pieces, and features with fewer dimensions, agree by chance too often.
MIN_STEPS = 16
MIN_ONSETS = 12
MIN_DIMENSIONS = 6
# Time is counted in pulses, which versions tend to share: half a second, or else a step. Notes
# have neither a tempo nor standard note values, so their pulse follows from how dense they are.
PULSE_SECONDS = 0.5
PULSES_PER_ONSET = 2.5
# Steps are divided, down to a pulse, to give a short piece up to this many cells.
FINE_CELLS = 384

# The mean over about this many cells either side is removed: it says little more than the key.
# Longer pieces are matched on wider cells, so they count as having KEY_REACH.
KEY_CELLS = 30
KEY_REACH = 640
WHITENING_FLOOR = 0.02
# Many songs share their chords. So the melody loses this share of what the bass predicts of it.
INDEPENDENCE = 0.5
# The top line of several is not always the melody, so its shape counts for less.
TOP_LINE = 0.6
# A phrase of this many cells is sought elsewhere in its stretch of the piece.
PHRASE = 17
STRETCH = 1024
# In a chart, at least this share of the steps exactly repeats the chord of the step before.
CHART_HELD = 0.4
# Shorter charts, such as the blues, serve so many tunes that only one in the same key is a copy.
STOCK_CHART_STEPS = 64
# With few notes at once, each one ripples the spectrum, so the finest MFCCs move by more than this.
RIPPLE_ORDERS = slice(-6, None)
SOLO_RIPPLE = 3.3
# A voice's cells have this length on average.
SCALE = 40
# Features that vary by less than this stand still.
STILL = 0.02


class _Treatment(NamedTuple):
    compression: float  # A power below 1 lets weaker pitches count.
    whitening: float  # Each direction is divided by this power of its variance.
    levelled: bool  # Whether a faint cell counts as much as a strong one.


_TREATMENTS = {
    "harmony": _Treatment(0.5, 0.35, levelled=True),
    "bass": _Treatment(0.5, 0.35, levelled=False),
    "melody": _Treatment(0.8, 0.2, levelled=False),
}


@dataclass(frozen=True)
class Prepared:
    """A piece on equal cells that cover its steps. A voice that the piece lacks is None.

    Attributes:
        kind: What the piece offers.
        steps: The length of the piece.
        pulses: Its length in a unit that versions tend to share.
        digest: Equal for identical music in any key, and empty for silence.
        harmony: int8 (cells, dimensions). It has no cells if there is too little to compare.
        novelty: uint8 (cells,): 255 for a phrase that is heard once, less the more it recurs.
        bass: int8 (cells, 12).
        melody: int8 (cells, 12).
        contour: int8 (cells, 11): the melody's shape and rhythm, which no key changes.
    """

    kind: Kind
    steps: int
    pulses: float
    digest: str
    harmony: Ints
    novelty: Ints
    bass: Ints | None = None
    melody: Ints | None = None
    contour: Ints | None = None


def prepare(piece: PieceLike) -> Prepared:
    """Turn a piece, or (dimensions, steps) features alone, into what `align` takes.

    Pass the whole piece where there is one: its melody and bass tell far more than its chroma.
    """
    features = features_of(piece)
    if not isinstance(piece, Piece):
        piece = Piece(features)
    pulses = _pulses(piece)
    kind, voices = _voices(piece, features, pulses) if pulses else ("chroma", {})
    voices = {name: _stand_out(name, voice) for name, voice in voices.items()}
    about = kind, piece.steps, pulses, _digest(features)
    if not (voices and voices["harmony"].any()):
        return Prepared(*about, np.zeros((0, len(features)), np.int8), np.zeros(0, np.uint8))
    if "bass" in voices and "melody" in voices:
        voices["melody"] = _apart(voices["melody"], voices["bass"])
    stored: dict[str, Any] = {
        name: np.rint(voice * SCALE).clip(-127, 127).astype(np.int8)
        for name, voice in voices.items()
    }
    recurrences = _recurrences(np.hstack(list(voices.values())))
    return Prepared(*about, novelty=np.ceil(255 / (1 + recurrences)).astype(np.uint8), **stored)


def _voices(piece: Piece, features: Floats, pulses: float) -> tuple[Kind, dict[str, Floats]]:
    """Return the voices that a piece offers, each as (cells, dimensions)."""
    if piece.notes is None:
        cells = min(piece.steps, ceil(pulses))
        given = {"harmony": features, "bass": piece.bass, "melody": piece.melody}
        voices = {name: resample(one.T, cells) for name, one in given.items() if one is not None}
        if "melody" in voices:
            return "solo" if _is_solo(piece.timbre, cells) else "recording", voices
        return "chords" if _is_chart(features) else "chroma", voices
    cells = max(piece.steps, min(round(pulses), FINE_CELLS))
    melody, bass, contour = outer_lines(piece.notes, piece.steps, cells)
    if bass is None:
        return "tune", {"harmony": melody, "melody": melody, "contour": contour}
    harmony, contour = resample(features.T, cells), TOP_LINE * contour
    return "notes", {"harmony": harmony, "bass": bass, "melody": melody, "contour": contour}


def _digest(features: Floats) -> str:
    if not features.any():
        return ""
    values = features.astype(np.float32)
    is_stock = values.shape[1] < STOCK_CHART_STEPS and _is_chart(features)
    keys = range(PITCH_CLASSES if len(values) == PITCH_CLASSES and not is_stock else 1)
    twice = np.concatenate([values, values])
    first = min(twice[key : key + len(values)].tobytes() for key in keys)
    return blake2b(first, digest_size=16).hexdigest()


def resample(rows: Floats, count: int) -> Floats:
    """Return the means of `count` equal stretches of the rows."""
    if count == len(rows):
        return rows.astype(float)
    totals = np.vstack([np.zeros(rows.shape[1]), rows.cumsum(axis=0, dtype=float)])
    edges = np.linspace(0, len(rows), count + 1)
    whole = np.minimum(edges.astype(np.int64), len(rows) - 1)
    means = np.diff(totals[whole] + rows[whole] * (edges - whole)[:, None], axis=0) / edges[1]
    return np.where(np.abs(means) > 1e-9 * np.abs(rows).max(), means, 0)


def _pulses(piece: Piece) -> float:
    """Return the length of a piece in pulses, or 0 if it is too slight to be compared."""
    if piece.notes is not None:
        onsets = count_onsets(piece.notes)
        return PULSES_PER_ONSET * onsets if onsets >= MIN_ONSETS else 0.0
    if piece.steps < MIN_STEPS or len(piece.chroma) < MIN_DIMENSIONS:
        return 0.0
    if piece.grid == "notated" or piece.seconds is None:
        return float(piece.steps)
    return max(float(piece.seconds[-1] - piece.seconds[0]) / PULSE_SECONDS, MIN_STEPS)


def _is_solo(timbre: Floats | None, cells: int) -> bool:
    if timbre is None:
        return False
    ripple = resample(timbre[RIPPLE_ORDERS].T, cells)
    return bool(np.median(np.abs(np.diff(ripple, axis=0))) > SOLO_RIPPLE)


def _is_chart(features: Floats) -> bool:
    held = (features[:, 1:] == features[:, :-1]).all(axis=0)
    chords = (features[:, 1:] > 0).sum(axis=0) >= 3
    return bool((held & chords).sum() >= CHART_HELD * len(held))


def _stand_out(name: str, cells: Floats) -> Floats:
    """Keep of (cells, dimensions) what tells one moment from another. Silent cells stay zero."""
    if name == "contour":
        return cells
    sounding = cells.any(axis=1, keepdims=True)
    if not sounding.any():
        return cells
    compression, whitening, levelled = _TREATMENTS[name]
    if cells.shape[1] == PITCH_CLASSES:
        cells = np.sign(cells) * np.abs(cells / np.abs(cells).max()) ** compression
        cells -= cells.mean(axis=1, keepdims=True)
    else:
        # Other features, such as MFCCs, have an offset and a scale of their own in each dimension.
        cells = (cells - np.median(cells, axis=0)) * sounding
        cells /= np.sqrt(np.square(cells).mean(axis=0)) + 1e-12
    cells = _unit(cells) if levelled else cells
    columns = np.hstack([cells, sounding])
    coarse = resample(columns, min(len(cells), KEY_REACH))
    near = resample(blurred(coarse, KEY_CELLS), len(cells))
    cells = (cells - near[:, :-1] / np.maximum(near[:, -1:], 1e-9)) * sounding
    variances, axes = np.linalg.eigh(cells.T @ cells / sounding.sum())
    if variances.sum() < STILL**2:
        return np.zeros_like(cells)
    cells = cells @ (axes * (variances + WHITENING_FLOOR * variances[-1]) ** -whitening) @ axes.T
    return cells / np.sqrt(np.square(cells).sum() / sounding.sum())


def _apart(melody: Floats, bass: Floats) -> Floats:
    ridge = WHITENING_FLOOR * len(bass) * np.eye(PITCH_CLASSES)
    rest = melody - INDEPENDENCE * bass @ np.linalg.solve(bass.T @ bass + ridge, bass.T @ melody)
    return rest * np.sqrt(np.square(melody).sum() / max(np.square(rest).sum(), 1e-12))


def _recurrences(cells: Floats) -> Floats:
    """Return how often the phrase around each cell is heard elsewhere; a rough echo counts less."""
    units = _unit(cells).astype(np.float32)
    stretches = np.array_split(units, ceil(len(cells) / STRETCH))
    return np.concatenate([_sum_of_peaks(one @ one.T) for one in stretches])


@jit(error_model="numpy")
def _sum_of_peaks(cosines: Floats) -> Floats:
    """Given the cells' cosines, add up for each phrase the fourth powers of its cosines' peaks.

    Only peaks count, so that one playing counts once.
    """
    count, reach = len(cosines), PHRASE // 2
    padded = np.zeros((count + 2 * reach, count + 2 * reach), np.float32)
    for row in range(count):
        for column in range(as_uint64(count)):
            padded[row + reach, column + as_uint64(reach)] = cosines[row, column]
    norms = np.empty(count, np.float32)
    for row in range(count):
        norms[row] = max(np.sqrt(_along_phrase(padded, row, row)), 1e-6)
    found, alike = np.zeros(count, np.float32), np.full(count + 2, np.float32(-1))
    inner, peaks = alike[1:], np.empty(count, np.float32)
    for row in range(count):
        for column in range(count):
            inner[column] = _along_phrase(padded, row, column) / (norms[row] * norms[column])
        for column in range(count):
            here = inner[column]
            is_peak = (here > alike[column]) & (here >= alike[column + 2]) & (here > 0)
            peaks[column] = (here * here) ** 2 * np.float32(is_peak)
        peaks[row] = 0
        found[row] = peaks.sum()
    return found


@jit()
def _along_phrase(cosines: Floats, row: int, column: int) -> np.float32:
    total = np.float32(0)
    for k in range(PHRASE):
        total += cosines[as_uint64(row + k), as_uint64(column + k)]
    return total


def _unit(rows: Floats) -> Floats:
    return rows / np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-6)[:, None]
