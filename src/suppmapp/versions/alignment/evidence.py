"""How strongly two pieces, taken alone, are shown to be versions of each other.

Evidence is what their best passages gain, over what unrelated pieces like them gain at most.
From 1 upwards they are versions. Identical music gives infinity.
"""

from math import exp, inf, sqrt
from typing import NamedTuple

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit
from suppmapp.versions.alignment.features import Kind, Prepared
from suppmapp.versions.alignment.match import Match, comparable, match
from suppmapp.versions.alignment.paths import Costs, best_cover, spreads
from suppmapp.versions.alignment.search import next_cosine


class Standard(NamedTuple):
    """What is asked of a match. The less there is to compare, the more alike is all music."""

    gain: float  # The gain that makes two pieces of `USUAL_CELLS` versions.
    cell: float  # The cosine above which a pair of cells is a gain,
    spreads: float = 0.0  # or this many standard deviations of all their cosines, if that is more.
    bend: float = 0.15
    growth: float = 0.3  # The gain needed grows with this power of the length,
    drag: float = 2.4  # and by e to this multiple of the cosine between neighbouring cells.
    thrift: float = 1.0  # Music that recurs is divided by this power of how often it does.
    exact: float = 4.0  # Evidence is multiplied by up to this where a match is whole and exact.


# Set on real versions and non-versions of each kind; see docs/methods/alignment.md.
STANDARDS: dict[Kind, Standard] = {
    "recording": Standard(gain=10.8, cell=0.19),
    "solo": Standard(gain=16.0, cell=0.32),
    "notes": Standard(gain=24.5, cell=0.3),
    "tune": Standard(gain=60.0, cell=0.35, bend=0.3, growth=0.8, drag=0.0, thrift=0.0),
    "chroma": Standard(gain=19.0, cell=0.3, spreads=1.1),
    "chords": Standard(gain=24.0, cell=0.4, exact=1.0),
}
USUAL_CELLS = 400
USUAL_COSINE = 0.4
LEAST_COSINE = 0.3
# A further passage, elsewhere or in another key, pays this share of the standard's gain.
FURTHER_PASSAGE = 0.9
# A piece that repeats itself gives chance many tries at the same music.
REPETITION = 0.35
# A match starts to count as exact at this share of the greatest possible gain.
NEARLY_EXACT = 0.45
# A passage over this share of both pieces leaves no room for a part.
WHOLE = 0.87
_HARDEST_FIRST: tuple[Kind, ...] = "chords", "chroma", "recording", "solo", "notes", "tune"


class Weighed(NamedTuple):
    evidence: float
    is_whole: bool = False  # Whether they are versions in one passage, from end to end of both.


def evidence(a: Prepared, b: Prepared) -> float:
    """Return the evidence for a pair. It is the same to the last bit in either order."""
    return weighed(a, b).evidence


def weighed(a: Prepared, b: Prepared) -> Weighed:
    if a.digest and a.digest == b.digest:
        return Weighed(inf)
    if not comparable(a, b):
        return Weighed(0.0)
    a, b = sorted((a, b), key=order)
    return _weigh(a, b, match(a, b))


def order(piece: Prepared) -> tuple[float, str, bytes]:
    """Sort a pair by this, the longer first, to make a result independent of their order."""
    voices = piece.harmony, piece.bass, piece.melody, piece.contour
    return -piece.pulses, piece.kind, b"".join(one.tobytes() for one in voices if one is not None)


def basis(a: Prepared, b: Prepared) -> Kind:
    """Return what a pair is compared on: that kind of the two which is the harder to match."""
    kinds = {a.kind, b.kind}
    if "chords" in kinds and len(kinds) > 1:
        return "chroma"
    return next(kind for kind in _HARDEST_FIRST if kind in kinds)


def least_cosine(standard: Standard, found: Match) -> float:
    """Return the cosine above which a pair of cells counts for a match."""
    deviation = spreads(found.similarities[0], 3, 3)[1] if standard.spreads else 0.0
    return max(standard.cell, standard.spreads * deviation)


def _weigh(a: Prepared, b: Prepared, found: Match) -> Weighed:
    """Return the evidence in a match that has a as its rows."""
    standard = STANDARDS[basis(a, b)]
    rows, columns = len(found.rows), len(found.columns)
    cosine = (next_cosine(found.rows) + next_cosine(found.columns)) / 2
    needed = standard.gain * (sqrt(rows * columns) / USUAL_CELLS) ** standard.growth
    needed *= exp(standard.drag * (max(cosine, LEAST_COSINE) - USUAL_COSINE))
    needed /= (mean_novelty(a.novelty) * mean_novelty(b.novelty)) ** (REPETITION * standard.thrift)
    cell = least_cosine(standard, found)
    # Where neighbouring cells are unalike, each bend is a fresh try at a chance match.
    costs = Costs(cell, max(standard.bend, cell * (1 - 2 * cosine)), FURTHER_PASSAGE * needed)
    path, gains = best_cover(found.similarities, costs)
    gain, novel_gain = _summed(path, gains, a.novelty, b.novelty, rows, columns, standard.thrift)
    share = gain / (min(rows, columns) * max(1 - cell, 0.1))
    exactness = 1 + (standard.exact - 1) * min(max(share - NEARLY_EXACT, 0) / (1 - NEARLY_EXACT), 1)
    value = max(exactness * novel_gain / needed, 0.0)
    if value < 1 or path[-1, 0]:
        return Weighed(value)
    return Weighed(value, bool(min((path[-1, 2:] - path[0, 2:] + 1) / (rows, columns)) >= WHOLE))


@jit()
def mean_novelty(novelty: Ints) -> float:
    """From 0 to 1. Compiled, since for each of many pairs NumPy's `mean` is slow to start."""
    return float(novelty.sum() / len(novelty) / 255)


@jit()
def _summed(
    path: Ints, gains: Floats, ours: Ints, theirs: Ints, rows: int, columns: int, thrift: float
) -> tuple[float, float]:
    """Return a path's gain, and that with each cell weighted by both pieces' novelty there."""
    plain = weighted = 0.0
    for at, gain in enumerate(gains):
        one, other = path[at, 2] * len(ours) // rows, path[at, 3] * len(theirs) // columns
        plain += gain
        weighted += gain * (sqrt(ours[one] / 255 * theirs[other] / 255)) ** thrift
    return plain, weighted
