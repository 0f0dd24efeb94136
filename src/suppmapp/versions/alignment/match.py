"""Two prepared pieces brought to one tempo, with their similarities in the likeliest keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import log2

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.versions.alignment.features import Prepared
from suppmapp.versions.alignment.lines import PITCH_CLASSES
from suppmapp.versions.alignment.search import cell_counts, pool, tempo_and_keys

WEIGHTS = {"harmony": 1.0, "bass": 0.7, "melody": 1.2, "contour": 2.0}
# Cells along each piece in the search for the key, and in the match.
KEY_CELLS = 128
MATCH_CELLS = 384
# The match of two recordings can be faint, and takes this many times as many cells to find.
FINER = 1.5
# Besides equal pulses, one piece may be this much longer than the other, as when it takes repeats.
# Paths bend enough to bridge the gaps.
LENGTHS = 0.5, 0.71, 1.0, 1.41, 2.0
SAME_TEMPO_OCTAVES = 0.3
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
    a: Prepared, b: Prepared, *, cells: float | None = None, rival_key: float = RIVAL_KEY
) -> Match:
    """Find the tempo and the keys in which two `comparable` pieces agree best.

    Args:
        a: The rows.
        b: The columns.
        cells: The result has at most this many squared pairs of cells in a key.
        rival_key: Lower it to get more keys.
    """
    voices = [
        name for name in WEIGHTS if not (getattr(a, name) is None or getattr(b, name) is None)
    ]
    one, other, pitched = stacked(a, voices), stacked(b, voices), count_pitched(a, voices)
    finer = FINER if "recording" in (a.kind, b.kind) else 1.0
    ratios = np.array(_usual_ratios(a, b))
    ratio, by_key = tempo_and_keys(one, other, pitched, ratios, finer * KEY_CELLS)
    shifts = (-by_key).argsort(kind="stable")[:KEYS]
    shifts = shifts[by_key[shifts] >= rival_key * by_key[shifts[0]]]
    counts = cell_counts(len(one), len(other), ratio, float(cells or finer * MATCH_CELLS))
    rows, columns = map(pool, (one, other), counts)
    in_keys = np.ascontiguousarray(columns.T)[lowerings(one.shape[1], pitched)[shifts]]
    return Match(rows, columns, shifts, rows @ in_keys)


def count_pitched(piece: Prepared, voices: Sequence[str]) -> int:
    """Return how many of these voices a change of key moves."""
    return len(voices) - ("contour" in voices) if piece.harmony.shape[1] == PITCH_CLASSES else 0


def stacked(piece: Prepared, voices: Sequence[str]) -> Floats:
    """Return (cells, dimensions): these voices side by side, each with its weight."""
    parts = [getattr(piece, name).astype(np.float32) for name in voices]
    for name, part in zip(voices, parts, strict=True):
        part *= WEIGHTS[name]
    return np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]


def _usual_ratios(a: Prepared, b: Prepared) -> list[float]:
    """Return how many times as long as a, at the same tempo, b may be; the likeliest first."""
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
