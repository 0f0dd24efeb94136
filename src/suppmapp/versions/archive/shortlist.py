"""Which pairs of a collection are aligned in full, and in which of them a part is sought."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from suppmapp.arrays import Floats, Ints
from suppmapp.batch import Batch, Stored
from suppmapp.versions.alignment.collection import among_originals
from suppmapp.versions.archive.candidates import MORE_CANDIDATES, Nearest, joined
from suppmapp.versions.archive.harmonies import harmony_distances
from suppmapp.versions.collection import ranked, ranking_of

# A clip is sought in those of its nearest that are so much longer, and have this share of its best
# likeness. A long part aligns with its whole as a version does, so only its best is tried besides.
SHORT_SLOTS = 64
LONGER = 1.25
SHARE_OF_BEST = 0.5
# A clip is sought in every piece that is so much longer, while that is cheap.
MUCH_LONGER = 2.0
COST_OF_LOCATING = 4  # in alignments
# So many more are ranked by harmony than are used, so that removing a piece costs little.
SPARE = 8


def shortlist(
    index: Stored,
    windows: Batch,
    *,
    harmony: Stored,
    structure: Stored,
    by_windows: int,
    by_harmony: int,
    by_structure: int,
    budget: int,
    ids: list[str],
    earlier: Stored | None,
) -> Stored:
    """Return the `pairs` i < j of originals, and whether one may be `nested` in the other.

    The rest is what later stages need of the index, and the ranking by harmony for next time.
    """
    original, vectors = index["original"], harmony["vectors"]
    distinct = original == np.arange(len(original))
    count = int(distinct.sum())
    # Two lists of this depth, which overlap, hold about as many pairs as the budget.
    depth = 2 * budget // (3 * max(count, 1))
    found = ranked(
        np.char.add(harmony["keys"], np.where(distinct, "+", "-")).tolist(),
        lambda rows, columns: harmony_distances(vectors[rows], vectors[columns]),
        harmony["usable"] & distinct,
        ids,
        max(by_harmony, depth, 1) + SPARE,
        earlier,
    )
    nearest, kinds = joined(windows, original), np.where(distinct, index["kinds"], "")
    if count * (count - 1) <= 2 * budget:
        lists = [_all_pairs(np.flatnonzero(distinct))]
    else:
        depths = np.where(kinds == "recording", MORE_CANDIDATES, 1)[:, None] * by_windows
        lists = [
            _first(nearest.neighbours, np.maximum(depths, depth)),
            _first(ranking_of(found).neighbours, max(by_harmony, depth)),
            _first(ranking_of(structure).neighbours, by_structure),
            *_within_rare_kinds(kinds, budget),
        ]
    heads = Nearest(nearest.neighbours[:, :by_windows], nearest.likeness[:, :by_windows])
    nested = among_originals(original, np.vstack([*_nested(index["slots"], heads, budget)]))
    pairs, code = among_originals(original, np.vstack([*lists, nested])), [len(original), 1]
    listed = {"pairs": pairs.astype(np.int32), "nested": np.isin(pairs @ code, nested @ code)}
    return found | listed | {"original": original, "names": index["names"]}


def _first(neighbours: Ints, depth: Ints | int) -> Ints:
    pieces, ranks = np.nonzero((neighbours >= 0) & (np.arange(neighbours.shape[1]) < depth))
    return np.column_stack([pieces, neighbours[pieces, ranks]])


def _all_pairs(members: Ints) -> Ints:
    return members[np.column_stack(np.triu_indices(len(members), 1))]


def _within_rare_kinds(kinds: NDArray[np.str_], budget: int) -> Iterator[Ints]:
    """Yield all pairs within each kind that has few pieces, as recordings among scores."""
    for kind in sorted(set(kinds.tolist()) - {""}):
        members = np.flatnonzero(kinds == kind)
        if len(members) * (len(members) - 1) <= 2 * budget:
            yield _all_pairs(members)


def _nested(slots: Floats, nearest: Nearest, budget: int) -> Iterator[Ints]:
    """Yield pairs of which the first may lie in the second, given each piece's length."""
    neighbours, likeness = nearest
    share = np.where(slots <= SHORT_SLOTS, SHARE_OF_BEST, 1)[:, None]
    is_likely = (likeness >= share * likeness[:, :1]) & (
        slots[neighbours] >= LONGER * slots[:, None]
    )
    yield _first(np.where(is_likely, neighbours, -1), neighbours.shape[1])
    by_length = np.argsort(slots, kind="stable")
    clips = np.flatnonzero((slots > 0) & (slots <= SHORT_SLOTS))
    firsts = np.searchsorted(slots[by_length], MUCH_LONGER * slots[clips])
    if (len(slots) - firsts).sum() * COST_OF_LOCATING <= budget:
        for clip, first in zip(clips, firsts, strict=True):
            yield np.column_stack(np.broadcast_arrays(clip, by_length[first:]))
