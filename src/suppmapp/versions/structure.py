"""Method `structure` in full: fingerprints, and an alignment of how two pieces resemble themselves.

No note of one piece is ever compared with a note of the other.
"""

from functools import cache
from itertools import product
from math import exp
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.batch import Batch, Stored
from suppmapp.piece import PieceLike, features_of
from suppmapp.representations.fingerprint import fingerprint
from suppmapp.versions.alignment.features import Prepared, prepare, resample
from suppmapp.versions.alignment.lines import blurred
from suppmapp.versions.alignment.paths import Costs
from suppmapp.versions.alignment.search import best_passages, next_cosine, pool
from suppmapp.versions.collection import ranked
from suppmapp.versions.distances.fingerprints import fingerprint_distances
from suppmapp.versions.pairs import lots_of, names_of

# A cell is a second of a recording. Each is described by its cosines with the cells this near.
CELL_PULSES = 2
MAX_CELLS = 300
LAGS = 5
BLUR = 0.4
FAINT = 0.3
COSTS = Costs(cell=0.27, bend=0.12, start=0.0)
# What chance gains grows with the lengths, and with how alike neighbouring cells are.
GROWTH = 0.15
DRAG = 1.2
# A gain of this much, after both are allowed for, divides the fingerprints' distance by e.
TELLING_GAIN = 4.5
# Larger collections are ranked by their fingerprints alone.
MAX_ALIGNED = 500


class Echoes(NamedTuple):
    """A piece's self-similarity near the diagonal, as (cells, dimensions) in `paths.pool`'s units.

    Attributes:
        whole: That of all voices together.
        parted: That of the accompaniment and that of the melody, where the piece has both.
    """

    whole: Floats
    parted: Floats | None


def echoes(piece: Prepared) -> Echoes:
    if not len(piece.harmony):
        return Echoes(np.zeros((0, 2 * LAGS), np.float32), None)
    cells = min(max(round(piece.pulses / CELL_PULSES), 2), len(piece.harmony), MAX_CELLS)
    voices = [one for one in (piece.harmony, piece.bass, piece.melody) if one is not None]
    whole = pool(_near_cosines(np.hstack(voices), cells), cells)
    if len(voices) < 3:
        return Echoes(whole, None)
    parts = _near_cosines(np.hstack(voices[:2]), cells), _near_cosines(voices[2], cells)
    return Echoes(whole, pool(np.hstack(parts), cells))


def echo_factor(a: Echoes, b: Echoes) -> float:
    """Return what the fingerprints' distance is multiplied by: from 1, for no likeness, to 0."""
    one, other = a.whole, b.whole
    if a.parted is not None and b.parted is not None:
        one, other = a.parted, b.parted
    if not (len(one) and len(other)):
        return 1.0
    gain = best_passages(one, other, 0, COSTS, 0.0)[0]
    smoothness = next_cosine(one) + next_cosine(other)
    return exp(-gain / (len(one) * len(other)) ** GROWTH / exp(DRAG * smoothness) / TELLING_GAIN)


def structure_distance(a: PieceLike, b: PieceLike) -> float:
    """Return a distance from 0 to 1 by self-similarity alone, or infinity if a piece is empty."""
    prints = (fingerprint(features_of(one))[None] for one in (a, b))
    return float(fingerprint_distances(*prints).item()) * echo_factor(
        echoes(prepare(a)), echoes(prepare(b))
    )


def rank_structure(
    pieces: Batch,
    index: Stored,
    *,
    ids: list[str],
    earlier: Stored | None,
    part: int,
    parts: int,
    depth: int | None = None,
) -> Stored:
    """Rank by one part of the pairs, from the `Prepared` pieces and their fingerprints."""
    is_aligned = len(pieces) <= MAX_ALIGNED
    described = cache(lambda place: echoes(pieces[place]))
    factor = cache(lambda one, other: echo_factor(described(one), described(other)))

    def between(rows: Ints, columns: Ints) -> Floats:
        distances = fingerprint_distances(index["vectors"][rows], index["vectors"][columns])
        if not is_aligned:
            return distances
        factors = [factor(*sorted(pair)) for pair in product(rows.tolist(), columns.tolist())]
        return distances * np.reshape(factors, distances.shape)

    both = zip(pieces.keys, index["keys"], strict=True)
    keys = [f"{one} {other} {is_aligned} {parts}" for one, other in both]
    lots = lots_of(names_of(keys), part=part, parts=parts)
    return ranked(keys, between, index["usable"], ids, depth, earlier, lots)


def _near_cosines(voice: Ints, count: int) -> Floats:
    cells = resample(blurred(voice.astype(float), BLUR * len(voice) / count), count)
    squares = np.vecdot(cells, cells)
    cells /= np.sqrt(squares + FAINT**2 * squares.mean() + 1e-12)[:, None]
    padded = np.pad(cells, ((LAGS, LAGS), (0, 0)))
    lags = (lag for lag in range(2 * LAGS + 1) if lag != LAGS)
    cosines = np.column_stack([np.vecdot(cells, padded[lag:][:count]) for lag in lags])
    cosines -= cosines.mean(axis=0)
    return (cosines / (cosines.std() + 1e-6)).astype(np.float32)
