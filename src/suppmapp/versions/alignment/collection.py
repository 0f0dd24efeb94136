"""Aligning a whole collection: which pairs are aligned, and the ranking that comes of them.

Identical pieces are aligned once, as their *original*, so copies never crowd a shortlist.
"""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import csr_array, triu

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.versions.alignment.scale import to_distance
from suppmapp.versions.alignment.verdict import in_collection
from suppmapp.versions.ranking import Ranking, rank_pairs
from suppmapp.versions.works import group_works

# Pieces that a chain of versions joins, but that were not aligned, rank just behind versions.
CHAINED = 0.999
MAX_CHAINED = 500


def originals(contents: Sequence[Hashable | None]) -> Ints:
    """Return for each piece the first with the same content, or -1 where that is None."""
    first: dict[Hashable, int] = {}
    places = (-1 if one is None else first.setdefault(one, at) for at, one in enumerate(contents))
    return np.fromiter(places, np.int64, len(contents))


def among_originals(original: Ints, pairs: Ints) -> Ints:
    """Return the distinct (pairs, 2) i < j of originals that stand for these pairs."""
    ends = original[pairs].T
    first, second = np.minimum(*ends), np.maximum(*ends)
    # `np.unique` would hash them first, which is ten times slower.
    codes = np.sort((first * len(original) + second)[(first >= 0) & (first < second)])
    codes = codes[np.diff(codes, prepend=-1) > 0]
    return np.column_stack(np.divmod(codes, len(original)))


def rank_collection(
    original: Ints, pairs: Ints, evidence: Floats, partial: Bools | None = None
) -> Ranking:
    """Rank all pieces, given the evidence for some (pairs, 2) i < j of originals.

    Pairs without any evidence, as with a piece that is too short, are left out. `partial` marks
    the pairs that share only a part. They are ranked, but say nothing about any other pair.
    """
    count, members = len(original), np.flatnonzero(original >= 0)
    distinct, places = np.unique(original[members], return_inverse=True)
    whole = (np.ones(len(pairs), bool) if partial is None else ~partial)[evidence > 0]
    pairs, judged = np.searchsorted(distinct, pairs[evidence > 0]), evidence[evidence > 0]
    judged[whole] = in_collection(len(distinct), pairs[whole], judged[whole])
    chained = _chained(group_works(len(distinct), pairs[whole & (judged >= 1)]), pairs)
    own = np.arange(len(distinct)).repeat(2).reshape(-1, 2)
    rows, columns = np.vstack([pairs, pairs[:, ::-1], chained, chained[:, ::-1], own]).T
    values = np.r_[judged, judged, np.full(2 * len(chained), CHAINED), np.full(len(own), np.inf)]
    # The table holds places in `values`, from 1, since a sparse product would drop zeros.
    table = csr_array((np.arange(len(values)) + 1, (rows, columns)), shape=(len(distinct),) * 2)
    copies = csr_array((np.ones_like(members), (members, places)), shape=(count, len(distinct)))
    found = triu(copies @ table @ copies.T, 1, format="coo")
    return rank_pairs(count, np.column_stack(found.coords), to_distance(values[found.data - 1]))


def _chained(works: Ints, aligned: Ints) -> Ints:
    count = len(works)
    members = np.flatnonzero(np.bincount(works)[works] <= MAX_CHAINED)
    table = csr_array((np.ones_like(members), (members, works[members])), shape=(count, count))
    pairs = np.column_stack(triu(table @ table.T, 1, format="coo").coords).astype(np.int64)
    return pairs[~np.isin(pairs @ [count, 1], aligned @ [count, 1])]
