"""Whether two pieces are versions of each other, and which of their passages correspond."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.piece import PieceLike
from suppmapp.versions.alignment.evidence import (
    STANDARDS,
    basis,
    evidence,
    least_cosine,
    order,
)
from suppmapp.versions.alignment.features import Kind, Prepared, prepare
from suppmapp.versions.alignment.lines import PITCH_CLASSES
from suppmapp.versions.alignment.match import comparable, match
from suppmapp.versions.alignment.paths import UNIT, Costs, best_cover, spans
from suppmapp.versions.alignment.scale import to_distance

# Long pieces get up to MAX_CELLS along each side, to stay within STEPS_PER_CELL.
MIN_CELLS = 512
MAX_CELLS = 1536
STEPS_PER_CELL = 4
# A modulation may concern a small part, so any key that gains this share of the first is tried.
RIVAL_KEY = 0.1
BEND = 0.2
# A passage's cells must reach this share of the cosine that the best passage has, and it must gain
# as much as this many cells of the best passage.
MIN_QUALITY = 0.5
MIN_PASSAGE = 10


@dataclass(frozen=True)
class Alignment:
    """How piece b corresponds to piece a.

    Attributes:
        distance: From 0, for identical music, to 1, for nothing in common. The same in either
            order.
        transposition: Semitones by which b lies above a, for the most part, from -5 to 6.
        passages: (k, 4) start and end in a, then start and end in b, in steps, sorted. Ends are
            exclusive. A passage that one piece repeats is listed each time.
        basis: What was compared. With "chords", two tunes on the same chords look like versions.
    """

    distance: float
    transposition: int
    passages: Ints
    basis: Kind = "chroma"


def align(a: Prepared | PieceLike, b: Prepared | PieceLike) -> Alignment:
    """Align two pieces. `prepare` them first if each is aligned with several.

    Silent, static and very short pieces, and features of unequal dimensions, are at distance 1,
    unless they are the same sounding music.
    """
    a, b = (one if isinstance(one, Prepared) else prepare(one) for one in (a, b))
    return Alignment(alignment_distance(a, b), *shared_passages(a, b), basis(a, b))


def shared_passages(a: Prepared, b: Prepared) -> tuple[int, Ints]:
    """Return the transposition and the passages of `align`, which need no distance."""
    shift = 0
    passages: Ints = np.zeros((0, 4), np.int64)
    if comparable(a, b):
        swapped = order(b) < order(a)
        shift, passages = _passages(b, a) if swapped else _passages(a, b)
        if swapped:
            shift, passages = -shift, passages[:, [2, 3, 0, 1]]
    if a.digest and a.digest == b.digest and not len(passages):
        passages = np.array([[0, a.steps, 0, b.steps]])
    return (shift + 5) % PITCH_CLASSES - 5, passages[np.lexsort(passages.T[::-1])]


def alignment_distance(a: Prepared, b: Prepared) -> float:
    """Return the distance of two prepared pieces alone."""
    return float(to_distance(evidence(a, b)))


def _passages(a: Prepared, b: Prepared) -> tuple[int, Ints]:
    """Cover each piece with passages of the other. Return the main shift, and (k, 4) steps."""
    cells = min(max(sqrt(a.steps * b.steps) / STEPS_PER_CELL, MIN_CELLS), MAX_CELLS)
    found = match(a, b, cells=cells, rival_key=RIVAL_KEY)
    least = least_cosine(STANDARDS[basis(a, b)], found)
    path, _ = best_cover(found.similarities, Costs(least, BEND, start=cells))
    if not len(path):
        return 0, np.zeros((0, 4), np.int64)
    cosine = float(found.similarities[tuple(path[:, 1:].T)].mean()) / UNIT
    cell = max(least, MIN_QUALITY * cosine)
    costs = Costs(cell, BEND, start=max(MIN_PASSAGE * (cosine - cell), 3.0))
    forth = spans(best_cover(found.similarities, costs)[0])
    widths = np.repeat([a.steps / len(found.rows), b.steps / len(found.columns)], 2)
    steps = np.rint(
        np.vstack([forth, _left_out(forth, found.similarities, costs)]) * widths
    ).astype(np.int64)
    return int(found.shifts[path[0, 1]]), steps[(steps[:, ::2] < steps[:, 1::2]).all(axis=1)]


def _left_out(forth: Ints, similarities: Floats, costs: Costs) -> Ints:
    """Return the spans of b's own path over the stretches of b that a's passages miss."""
    is_free = np.ones(similarities.shape[2], bool)
    for start, end in forth[:, 2:].tolist():
        is_free[start:end] = False
    if is_free.sum() < MIN_PASSAGE / 2:
        return forth[:0]
    back, _ = best_cover(np.ascontiguousarray(similarities.transpose(0, 2, 1)), costs)
    missed = is_free[back[:, 2]]
    runs = back.copy()
    runs[:, 0] += (~missed).cumsum()
    found = spans(runs[missed])
    return found[found[:, 1] - found[:, 0] >= MIN_PASSAGE][:, [2, 3, 0, 1]]
