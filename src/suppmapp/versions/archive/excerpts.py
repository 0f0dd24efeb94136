"""Where in one piece another one lies, in any key and tempo."""

from math import exp, sqrt
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit
from suppmapp.versions.alignment.evidence import basis, mean_novelty
from suppmapp.versions.alignment.features import Prepared
from suppmapp.versions.alignment.match import comparable, count_pitched, lowerings, stacked
from suppmapp.versions.alignment.paths import UNIT, Costs, best_cover, spreads
from suppmapp.versions.alignment.search import best_passages, next_cosine, pool

# The steps of the whole that one step of the part may take. Paths bend enough to bridge the gaps.
# Between recordings that is the tempo alone; otherwise a step may be a beat here and a frame there.
RECORDED_PACES = 0.71, 0.84, 1.0, 1.19, 1.41
PACES = 0.18, 0.25, 0.35, 0.5, 0.71, 1.0, 1.41, 2.0, 2.8
# At the right tempo, a part's notes are at most this much denser or sparser than the whole's.
DENSITY = 2.9
SHORTEST_WHOLE = 0.8  # times the part, at the same tempo
# The part has a row for each step, within these limits. The search has a sixth as many.
ROWS = range(40, 257)
SEARCH_ROWS = 24
SEARCH = Costs(cell=0.25, bend=0.15, start=0.0)
TRIES = 2
# A theme that returns in another key must fit this much better there. Eleven other keys also give
# chance more tries, so they need this much more evidence, but for covers, which often change key.
SAME_KEY = 1.15
# In standard deviations of the two pieces' similarities, which makes one standard fit all music.
CELL, BEND, FURTHER_PASSAGE = 0.6, 0.8, 30.0
USUAL_SPREAD = 0.23
# The mean of this many rows either side is removed: two pieces share it by their style alone.
LOCAL_ROWS = 6
# For each basis: a part is found at this multiple of what unrelated music usually gains, if it
# also gains this much a row. Charts share their progressions, and scores their idioms, while
# recordings of one song may be far apart.
STANDARDS = {
    "recording": (1.9, 0.55),
    "solo": (1.95, 0.9),
    "notes": (1.95, 1.1),
    "tune": (2.3, 1.1),
    "chroma": (2.0, 0.95),
    "chords": (3.3, 1.3),
}
# Elsewhere in the whole, the part must reach this share of its cosine to count as heard again.
ECHO = 0.5
SHORTEST_ECHO = 12  # rows


class Location(NamedTuple):
    """The best place of a part in a whole.

    Attributes:
        evidence: From 1 upwards, more than chance gives among a hundred or two pieces.
        shift: Semitones by which the whole lies above the part, from 0 to 11.
        start: The first step of the whole.
        end: The step after its last.
        part_start: The first step of the part that lies there.
        part_end: The step after its last.
        length: The share of the whole from `start` to `end`.
        cosine: How alike the two are there; copies reach about 0.9.
        found: The share of the part's sound that is matched.
        explained: The share of the whole's sound that is matched, with the part's repeats.
    """

    evidence: float
    shift: int
    start: int
    end: int
    part_start: int
    part_end: int
    length: float
    cosine: float
    found: float
    explained: float


def locate(part: Prepared, whole: Prepared) -> Location | None:
    """Return the best place, however poor, or None if there is nothing to compare."""
    if not (comparable(part, whole) and (lengths := _lengths(part, whole))):
        return None
    # The contour is left out, because it is measured against a piece's own range and ends.
    names = "harmony", "bass", "melody"
    voices = [
        name for name in names if all(getattr(one, name) is not None for one in (part, whole))
    ]
    inner, outer = stacked(part, voices), stacked(whole, voices)
    pitched = count_pitched(part, voices)
    lowered = lowerings(inner.shape[1], pitched)
    raised = lowered[-np.arange(len(lowered))]
    rows = _contrasts(inner, min(max(part.steps, ROWS[0]), ROWS[-1], len(inner)))

    tries = []
    for length, shift in _likeliest(inner, outer, pitched, lengths, len(rows)):
        columns = _contrasts(outer, round(len(rows) * length))
        similarities = (rows[:, raised[shift]] @ columns.T)[None]
        spread = max(spreads(similarities[0], 2, 3)[0], 1e-3)
        costs = Costs(CELL * spread, BEND * spread, FURTHER_PASSAGE * spread)
        path, gains = best_cover(similarities, costs)
        tries.append((float(gains.sum()) / spread, shift, columns, similarities, spread, path))
    gain, shift, columns, similarities, spread, path = max(
        tries, key=lambda one: one[0] * (1 if one[1] else SAME_KEY)
    )
    if not len(path):
        return None

    along, across = path[:, 2], path[:, 3]
    first, last = int(across.min()), int(across.max()) + 1
    cosine = float(similarities[0, along, across].mean()) / UNIT
    margin, by_row = STANDARDS[kind := basis(part, whole)]
    margin *= SAME_KEY if shift and kind != "recording" else 1
    by_chance = _chance(part, rows, columns, columns[first:last], spread)
    closeness = min(gain * min(spread / USUAL_SPREAD, 1) / (by_row * rows.any(axis=1).sum()), 1)
    return Location(
        float(gain / (margin * by_chance) * closeness**3),
        shift,
        *_in_steps(first, last, whole.steps / len(columns)),
        *_in_steps(along[0], along[-1] + 1, part.steps / len(rows)),
        (last - first) / len(columns),
        cosine,
        _share(rows, path),
        _share(columns, _echoes(similarities, cosine, spread)),
    )


def _lengths(part: Prepared, whole: Prepared) -> list[float]:
    """Return how many times as long as the part the whole may be, at the same tempo."""
    paces = RECORDED_PACES if {part.kind, whole.kind} <= {"recording", "solo"} else PACES
    as_copy = whole.steps / part.steps
    lengths = [as_copy / pace for pace in paces]
    if part.contour is not None and whole.contour is not None:
        natural = whole.pulses / max(part.pulses, 1)
        # A tune lacks the accompaniment's notes, and a copied passage may be any of the whole's.
        least, most = (
            (0, sqrt(DENSITY)) if part.kind == "tune" != whole.kind else (1 / DENSITY, DENSITY)
        )
        lengths = [one for one in lengths if least < one / natural < most or one == as_copy]
    return [one for one in lengths if one >= SHORTEST_WHOLE]


def _likeliest(
    inner: Floats, outer: Floats, pitched: int, lengths: list[float], rows: int
) -> list[tuple[float, int]]:
    """Search coarsely in every tempo and key, and return the best lengths of the whole and keys."""
    count = min(max(SEARCH_ROWS, rows // 6), rows)
    columns = pool(inner, count)
    gains = np.array(
        [
            best_passages(pool(outer, round(count * one)), columns, pitched, SEARCH, 0.0)
            for one in lengths
        ]
    )
    shifts = np.arange(keys := gains.shape[1])
    # The search has the whole as its rows, so its keys run the other way.
    favoured = gains[:, -shifts] * np.where(shifts, 1, SAME_KEY)
    best = np.argsort(-favoured.ravel(), kind="stable")[:TRIES].tolist()
    return [(lengths[place // keys], place % keys) for place in best]


def _contrasts(cells: Floats, count: int) -> Floats:
    return pool(_less_local_mean(pool(cells, count)), count)


@jit()
def _less_local_mean(cells: Floats) -> Floats:
    """Silent cells stay zero."""
    count, dimensions = cells.shape
    totals, rest = np.zeros((count + 1, dimensions)), np.zeros_like(cells)
    for place in range(count):
        for k in range(dimensions):
            totals[place + 1, k] = totals[place, k] + cells[place, k]
    for place in range(count):
        first, last = max(place - LOCAL_ROWS, 0), min(place + LOCAL_ROWS + 1, count)
        if cells[place].any():
            for k in range(dimensions):
                mean = (totals[last, k] - totals[first, k]) / (last - first)
                rest[place, k] = cells[place, k] - mean
    return rest


def _chance(part: Prepared, rows: Floats, columns: Floats, met: Floats, spread: float) -> float:
    """Return the usual gain of unrelated music, as fitted to 1,600 pairs of six kinds.

    It grows with both lengths, and as the music moves slowly or repeats itself.
    """
    slowness = (next_cosine(rows) + next_cosine(met)) / 2
    sameness = exp(0.56 * slowness) / (mean_novelty(part.novelty) ** 0.04 * spread**0.13)
    return float(1.665 * len(rows) ** 0.46 * len(columns) ** 0.06 * sameness)


def _echoes(similarities: Floats, cosine: float, spread: float) -> Ints:
    cell = max(ECHO * cosine, CELL * spread)
    costs = Costs(cell, BEND * spread, SHORTEST_ECHO * max(cosine - cell, spread))
    return best_cover(np.ascontiguousarray(similarities.transpose(0, 2, 1)), costs)[0]


def _share(cells: Floats, path: Ints) -> float:
    """Return the share of the sounding cells that lie within the passages of a path's rows."""
    covered = np.zeros(len(cells), bool)
    covered[path[:, 2]] = True
    skips = (np.diff(path[:, 0]) == 0) & (np.diff(path[:, 2]) == 2)
    covered[path[:-1, 2][skips] + 1] = True
    return float(covered[cells.any(axis=1)].mean())


def _in_steps(first: int, last: int, width: float) -> tuple[int, int]:
    start = int(first * width + 1e-6)
    return start, max(round(float(last * width)), start + 1)
