"""Which pairs of a collection are worth a closer look."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from suppmapp.arrays import Floats, Ints
from suppmapp.versions.alignment.collection import among_originals
from suppmapp.versions.alignment.features import Prepared
from suppmapp.versions.archive.index import WindowIndex
from suppmapp.versions.archive.windows import SHORT_SLOTS, probes

# Windows of each piece, and buckets for each window. A small index can afford more buckets.
PROBES = 48
BUCKETS_BY_WINDOWS = {100_000: 16, 400_000: 8}
FEWEST_BUCKETS = 4
# A clip is sought in the pieces that are so much longer, and have this share of its best votes. A
# long part aligns with its whole as a version does, so only its best is tried besides.
LONGER = 1.25
SHARE_OF_VOTES = 0.3
# A clip is sought in every piece that is so much longer, while that is cheap.
MUCH_LONGER = 2.0
COST_OF_LOCATING = 4  # in alignments


def nearest_by_windows(
    index: WindowIndex, pieces: Sequence[Prepared], places: Sequence[int], count: int
) -> tuple[Ints, Floats]:
    """Return (pairs, 2) of some of the index's own pieces with their nearest, and the votes."""
    fitting = (one for most, one in BUCKETS_BY_WINDOWS.items() if len(index.owners) <= most)
    buckets = next(fitting, FEWEST_BUCKETS)
    pairs = [np.zeros((0, 2), np.int64)]
    votes: list[Floats] = [np.zeros(0)]
    asked = [probes(piece, PROBES, buckets) for piece in pieces]
    for place, cast in zip(places, index.votes(asked), strict=True):
        cast[place] = 0
        others = most_voted(cast, count)
        pairs.append(np.column_stack([np.full(len(others), place), others]))
        votes.append(cast[others])
    return np.vstack(pairs), np.concatenate(votes)


def most_voted(votes: Floats, count: int) -> Ints:
    """Return the places of the largest votes above 0, largest first."""
    least = np.partition(votes, -count)[-count] if count < len(votes) else 0
    places = np.flatnonzero((votes >= least) & (votes > 0))
    return places[np.argsort(-votes[places], kind="stable")][:count]


def within_rare_kinds(kinds: NDArray[np.str_], budget: int) -> Ints:
    """Return all (pairs, 2) within each kind that has few pieces, as recordings among scores."""
    return np.vstack([np.zeros((0, 2), np.int64), *_all_pairs(kinds, budget)])


def _all_pairs(kinds: NDArray[np.str_], budget: int) -> Iterator[Ints]:
    for kind in sorted(set(kinds.tolist()) - {""}):
        members = np.flatnonzero(kinds == kind)
        if len(members) * (len(members) - 1) <= 2 * budget:
            yield members[np.column_stack(np.triu_indices(len(members), 1))]


def to_locate(
    original: Ints,
    slots: Floats,
    budget: int,
    weighed: tuple[Ints, Floats],
    nearest: tuple[Ints, Floats],
) -> Ints:
    """Return the (pairs, 2) i < j of originals of which one may lie in the other.

    Args:
        original: Each piece's first copy.
        slots: Each piece's length.
        budget: How many alignments are cheap.
        weighed: Pairs, and their evidence for being versions.
        nearest: Pairs of a piece and one of its nearest by windows, and their votes.
    """
    confirmed, voted, votes = weighed[0][weighed[1].ravel() >= 1], nearest[0], nearest[1].ravel()
    best = np.zeros(len(original))
    np.maximum.at(best, voted[:, 0], votes)
    ours, theirs = slots[voted].T
    share = np.where(ours <= SHORT_SLOTS, SHARE_OF_VOTES, 1)
    likely = (votes >= share * best[voted[:, 0]]) & (theirs >= LONGER * ours)
    pairs = [confirmed, voted[likely]]
    by_length = np.argsort(slots, kind="stable")
    clips = np.flatnonzero((slots > 0) & (slots <= SHORT_SLOTS))
    firsts = np.searchsorted(slots[by_length], MUCH_LONGER * slots[clips])
    if (len(slots) - firsts).sum() * COST_OF_LOCATING <= budget:
        for clip, first in zip(clips, firsts, strict=True):
            pairs.append(np.column_stack(np.broadcast_arrays(clip, by_length[first:])))
    return among_originals(original, np.vstack(pairs))
