"""What two pieces are to each other: versions, a part and its whole, or neither."""

from dataclasses import dataclass
from math import log10
from typing import Literal, NamedTuple, get_args

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.piece import Piece, PieceLike, features_of
from suppmapp.versions.alignment.align import shared_passages
from suppmapp.versions.alignment.evidence import evidence
from suppmapp.versions.alignment.features import Prepared, prepare
from suppmapp.versions.alignment.lines import PITCH_CLASSES
from suppmapp.versions.alignment.scale import to_distance
from suppmapp.versions.archive.excerpts import Location, locate
from suppmapp.versions.archive.timemap import TimeMap, map_passages
from suppmapp.versions.archive.windows import slot_count

# Said of the first piece: it is a version of the second, an excerpt of it, or contains it.
Verdict = Literal["version", "excerpt", "contains", "none"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
VERSION, EXCERPT, CONTAINS, NONE = range(len(VERDICTS))

# A part has at least this share of its sound in the whole.
FOUND = 0.7
# It is a version instead if, with its repeats, it explains this much of the whole. A loose cover,
# at the first cosine, leaves more unexplained than a copy, at the second. A part that takes less
# than BRIEF of the whole's length must explain more.
COSINES, EXPLAINED, EXPLAINED_IF_BRIEF = (0.45, 0.75), (0.33, 0.63), (0.33, 0.9)
BRIEF = 0.45
# Variants of a tune add and drop lines, so a version that is over half as long needs this evidence
# to count as a part.
HALF, BEYOND_DOUBT = 0.55, 2.0
# Pieces that are close copies of each other for less than this share of each only share a passage.
# Half of a short tune is too faint for that.
CLOSE, SHARED, FAINT = 0.65, 0.6, 0.2
# Evidence is set for this many pieces. Each tenfold of them raises what chance reaches by this.
USUAL_PIECES, GROWTH = 150, 0.13


@dataclass(frozen=True)
class Relation:
    """What piece a is to piece b.

    Attributes:
        verdict: "version", "excerpt" (a lies in b), "contains" (b lies in a) or "none".
        distance: From 0 to 1, as in `Alignment`; for a part, that of the part to its place.
        transposition: Semitones by which b lies above a, from -5 to 6.
        passages: (k, 4) start and end in a, then in b, in steps. A part has one, and "none" none.
    """

    verdict: Verdict
    distance: float
    transposition: int
    passages: Ints


class Overlap(NamedTuple):
    """The location of one piece of a pair in the other."""

    first_is_part: bool
    location: Location

    @property
    def passage(self) -> Ints:
        start, end, part_start, part_end = self.location[2:6]
        edges = (part_start, part_end, start, end)
        return np.array([edges if self.first_is_part else edges[2:] + edges[:2]], np.int64)

    @property
    def transposition(self) -> int:
        shift = self.location.shift if self.first_is_part else -self.location.shift
        return int(shift + 5) % PITCH_CLASSES - 5


def relate(
    a: Prepared | PieceLike,
    b: Prepared | PieceLike,
    options: AlignmentOptions = AlignmentOptions(),
) -> Relation:
    """Say whether two pieces are versions, or one lies within the other, in any key and tempo."""
    a, b = (one if isinstance(one, Prepared) else prepare(one) for one in (a, b))
    found = overlap(a, b)
    return with_passages(a, b, found, *verdict(evidence(a, b), found, options.max_distance))


def time_map(a: PieceLike, b: PieceLike, relation: Relation | None = None) -> TimeMap:
    """Return which moment of b each moment of a is. The map of unrelated pieces is empty."""
    a, b = (one if isinstance(one, Piece) else Piece(features_of(one)) for one in (a, b))
    found = relation or relate(a, b)
    return map_passages(a, b, found.passages, found.transposition)


def overlap(a: Prepared, b: Prepared) -> Overlap | None:
    """Locate the shorter piece in the longer. Lengths of unlike kinds may mislead, so try both."""
    if a.digest == b.digest:
        return None
    ours, theirs = ((slot_count(one), one.digest) for one in (a, b))
    orders = [ours < theirs]
    if a.kind != b.kind and max(ours[0], theirs[0]) < 2 * min(ours[0], theirs[0]):
        orders.append(not orders[0])
    tries = ((first, *((a, b) if first else (b, a))) for first in orders)
    found = [
        Overlap(first, location)
        for first, part, whole in tries
        if (location := locate(part, whole))
    ]
    return max(found, key=lambda one: one.location.found, default=None)


def as_row(as_versions: float, found: Overlap | None) -> list[float]:
    """Return a pair's evidence for being versions and its overlap, or NaNs, as one row."""
    missing = [np.nan] * (1 + len(Location._fields))
    return [as_versions, *([found.first_is_part, *found.location] if found else missing)]


def verdict(
    as_versions: float, found: Overlap | None, limit: float, *, among: int = 1
) -> tuple[Verdict, float]:
    said, distances = verdicts(np.array([as_row(as_versions, found)]), limit, among=among)
    return VERDICTS[said[0]], float(distances[0])


def verdicts(rows: Floats, limit: float, *, among: int = 1) -> tuple[Ints, Floats]:
    """Return the places in `VERDICTS`, and distances, of pairs that were the best of `among`."""
    as_versions, first_is_part, *location = rows.T
    there = Location(*location)
    distance, as_part = to_distance(as_versions), to_distance(there.evidence / caution(among))
    is_version, is_brief = distance <= limit, there.length < BRIEF
    needed = (np.interp(there.cosine, COSINES, one) for one in (EXPLAINED_IF_BRIEF, EXPLAINED))
    is_partial = there.explained < np.where(is_brief, *needed)
    is_partial &= ~is_version | (there.length < HALF) | (there.evidence >= BEYOND_DOUBT)
    is_within = (there.found >= FOUND) & (is_partial | (~is_version & is_brief))
    is_close = ~is_within & (there.cosine >= CLOSE) & (there.evidence >= FAINT)
    is_version &= ~is_close | (np.maximum(there.found, there.explained) >= SHARED)
    is_part = is_within & (as_part <= limit)
    said = np.where(is_part, CONTAINS - (first_is_part == 1), np.where(is_version, VERSION, NONE))
    distance = np.where(is_part | (~is_version & is_brief), np.fmin(distance, as_part), distance)
    return said, np.where(said == NONE, np.maximum(distance, limit + 1e-3), distance)


def with_passages(
    a: Prepared, b: Prepared, found: Overlap | None, said: Verdict, distance: float
) -> Relation:
    if said == "version":
        return Relation(said, distance, *shared_passages(a, b))
    if found and said != "none":
        return Relation(said, distance, found.transposition, found.passage)
    return Relation(said, distance, 0, np.zeros((0, 4), np.int64))


def caution(pieces: int) -> float:
    return 1 + GROWTH * log10(max(pieces / USUAL_PIECES, 1))
