"""Two prepared pieces brought to one tempo, with their similarities in the likeliest keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import log2, sqrt

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.versions.alignment.features import Prepared
from suppmapp.versions.alignment.lines import PITCH_CLASSES
from suppmapp.versions.alignment.paths import Costs, best_passages, pool

WEIGHTS = {"harmony": 1.0, "bass": 0.7, "melody": 1.2, "contour": 2.0}
# Cells along each piece in the search for the tempo, in that for the key, and in the match.
TEMPO_CELLS = 56
KEY_CELLS = 128
MATCH_CELLS = 384
# The match of two recordings can be faint, and takes this many times as many cells to find.
FINER = 1.5
SEARCH = Costs(cell=0.25, bend=0.2, start=0.0)
# Besides equal pulses, one piece may be this much longer than the other, as when it takes repeats.
# Paths bend enough to bridge the gaps. Such a tempo must beat equal pulses by a margin.
LENGTHS = 0.5, 0.71, 1.0, 1.41, 2.0
SAME_TEMPO_OCTAVES = 0.3
HANDICAP = 0.75
# Further keys are matched if their best passage gains this share of the first key's.
KEYS = 2
RIVAL_KEY = 0.8


@dataclass(frozen=True)
class Match:
    """Piece a as rows and piece b as columns. Each covers its piece's steps with equal cells.

    Attributes:
        rows: (rows, dimensions) cells of length `paths.LENGTH`, or 0 where silent.
        columns: (columns, dimensions), the same.
        shifts: (keys,) semitones by which b may lie above a, from 0 to 11, the likeliest first.
        similarities: (keys, rows, columns) cosines times `paths.UNIT`.
    """

    rows: Floats
    columns: Floats
    shifts: Ints
    similarities: Floats


def comparable(a: Prepared, b: Prepared) -> bool:
    """Tell whether both pieces have cells, and features of one kind."""
    return bool(len(a.harmony) and len(b.harmony)) and a.harmony.shape[1] == b.harmony.shape[1]


def match(
    a: Prepared,
    b: Prepared,
    *,
    ratios: Sequence[float] | None = None,
    cells: float | None = None,
    rival_key: float = RIVAL_KEY,
) -> Match:
    """Find the tempo and the keys in which two `comparable` pieces agree best.

    Args:
        a: The rows.
        b: The columns.
        ratios: The lengths of b, as multiples of a's at the same tempo, that are tried. The first
            is preferred. By default, those that whole versions tend to have.
        cells: The result has at most this many squared pairs of cells in a key.
        rival_key: Lower it to get more keys.
    """
    voices = [name for name in WEIGHTS if not any(getattr(one, name) is None for one in (a, b))]
    one, other = stacked(a, voices), stacked(b, voices)
    is_chroma = a.harmony.shape[1] == PITCH_CLASSES
    lowered = lowerings(one.shape[1], is_chroma * len(set(voices) - {"contour"}))

    def counts(ratio: float, side: float) -> tuple[int, int]:
        rows = min(side / sqrt(ratio), len(one), len(other) / ratio)
        return max(round(rows), 1), max(round(rows * ratio), 1)

    def search(ratio: float, side: float) -> Floats:
        rows, columns = counts(ratio, side)
        in_keys = pool(other, columns).take(lowered, axis=1).reshape(-1, one.shape[1])
        alike = (pool(one, rows) @ in_keys.T).reshape(rows, columns, -1)
        return best_passages(alike, SEARCH) / (rows * columns) ** 0.25

    ratio, *others = ratios or _usual_ratios(a, b)
    best = search(ratio, TEMPO_CELLS).max() if others else 0
    for rival in others:
        # At some tempos, not even a perfect match could beat a close one.
        fewer, more = sorted(counts(rival, TEMPO_CELLS))
        perfect = HANDICAP * fewer * (1.02 - SEARCH.cell) / (fewer * more) ** 0.25
        if perfect > best and (gain := HANDICAP * search(rival, TEMPO_CELLS).max()) > best:
            ratio, best = rival, gain
    finer = FINER if "recording" in (a.kind, b.kind) else 1
    by_key = search(ratio, finer * KEY_CELLS)
    shifts = np.argsort(-by_key, kind="stable")[:KEYS]
    shifts = shifts[by_key[shifts] >= rival_key * by_key.max()]
    rows, columns = map(pool, (one, other), counts(ratio, cells or finer * MATCH_CELLS))
    return Match(rows, columns, shifts, rows @ np.ascontiguousarray(columns.T)[lowered[shifts]])


def stacked(piece: Prepared, voices: Sequence[str]) -> Floats:
    """Return (cells, dimensions): these voices side by side, each with its weight."""
    return np.hstack([getattr(piece, name) * np.float32(WEIGHTS[name]) for name in voices])


def _usual_ratios(a: Prepared, b: Prepared) -> list[float]:
    natural = b.pulses / a.pulses
    # Such versions differ so much that a search finds a false tempo more often than a true one.
    if a.kind == b.kind and a.kind in ("recording", "tune"):
        return [natural]
    return [natural, *(one for one in LENGTHS if abs(log2(one / natural)) > SAME_TEMPO_OCTAVES)]


@cache
def lowerings(dimensions: int, pitched_voices: int) -> Ints:
    """Return (keys, dimensions): the order of the dimensions that lowers a cell by each shift."""
    places = np.arange(dimensions)
    voices, shifts = places // PITCH_CLASSES, np.arange(PITCH_CLASSES if pitched_voices else 1)
    moved = voices * PITCH_CLASSES + (places + shifts[:, None]) % PITCH_CLASSES
    return np.where(voices < pitched_voices, moved, places)
