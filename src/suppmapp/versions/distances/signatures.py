"""How far apart two multiscale signatures are, by the number, counts and order of repeat IDs."""

import math
from typing import Literal, NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import require
from suppmapp.jit import jit
from suppmapp.representations.signature import Signature

Vectors = Literal["spv", "cpv", "both"]
_Arrays = tuple[Floats, Ints, Ints, Ints]

# How much the number of IDs, their counts and their order weigh.
WEIGHTS = (0.1, 0.1, 0.8)


class Patterns(NamedTuple):
    """What comparing needs of a signature's SPVs and then its CPVs, end to end.

    Vector k has the gaps from `edges[k]` to the next, and the counts from `count_edges[k]`.
    """

    gaps: Floats
    edges: Ints
    counts: Ints
    count_edges: Ints


def signature_distance(a: Signature, b: Signature, *, vectors: Vectors = "both") -> float:
    """Return one minus the similarity score, from 0 to 1, or infinity if a signature is empty."""
    return pattern_distance(patterns(a), patterns(b), vectors=vectors)


def patterns(signature: Signature) -> Patterns:
    """Prepare a signature for `pattern_distance`, to compare it with many."""
    scales = range(len(signature.scales))
    vectors = [kind(k).astype(np.int64) for kind in (signature.spv, signature.cpv) for k in scales]
    counts = [*map(_counts, vectors)]
    return Patterns(
        np.hstack([*map(_gaps, vectors)]),
        np.cumsum([0, *map(len, vectors)]),
        np.concatenate(counts),
        np.cumsum([0, *map(len, counts)]),
    )


def pattern_distance(a: Patterns, b: Patterns, *, vectors: Vectors = "both") -> float:
    """`signature_distance`, of prepared signatures."""
    require(vectors in ("spv", "cpv", "both"), 'vectors must be "spv", "cpv" or "both"')
    require(len(a.edges) == len(b.edges), "signatures must have the same number of scales")
    if not len(a.counts) or not len(b.counts):
        return math.inf
    scales = len(a.edges) // 2
    first, stop = scales * (vectors == "cpv"), scales * (1 + (vectors != "spv"))
    return max(1 - _similarity(a[:], b[:], first, stop), 0.0)


@jit()
def _similarity(a: _Arrays, b: _Arrays, first: int, stop: int) -> float:
    """Scales are pooled, so that one with a handful of entries cannot outvote the others."""
    (a_gaps, a_edges, a_counts, a_kinds), (b_gaps, b_edges, b_counts, b_kinds) = a, b
    common = counted = 0
    ordered = 0.0
    for k in range(first, stop):
        for rank in range(min(a_kinds[k + 1] - a_kinds[k], b_kinds[k + 1] - b_kinds[k])):
            common += 1
            counted += min(a_counts[a_kinds[k] + rank], b_counts[b_kinds[k] + rank])
        ordered += _in_order(
            a_gaps[:, a_edges[k] : a_edges[k + 1]], b_gaps[:, b_edges[k] : b_edges[k + 1]]
        )
    kinds = (a_kinds[stop] - a_kinds[first] + b_kinds[stop] - b_kinds[first]) / 2
    entries = (a_edges[stop] - a_edges[first] + b_edges[stop] - b_edges[first]) / 2
    by_number, by_counts, by_order = WEIGHTS
    return common / kinds * by_number + counted / entries * by_counts + ordered / entries * by_order


def _counts(ids: Ints) -> Ints:
    """How often each ID occurs, the commonest first."""
    return np.sort(np.bincount(ids)[1:])[::-1]


@jit()
def _gaps(ids: Ints) -> Floats:
    """(2, entries): how far back and ahead each entry's ID is next found, or 0 if it is not.

    Unlike the IDs themselves, gaps stay the same when an extra ID renumbers all later ones.
    """
    gaps = np.zeros((2, len(ids)))
    latest = np.full(len(ids) + 1, -1)
    for place in range(len(ids)):
        before = latest[ids[place]]
        if before >= 0:
            gaps[0, place] = gaps[1, before] = place - before
        latest[ids[place]] = place
    return gaps


@jit(error_model="numpy")
def _in_order(x: Floats, y: Floats) -> float:
    """The best total likeness of entries paired in order: a soft longest common subsequence.

    The cells of an antidiagonal do not depend on each other, so several are computed at once.
    """
    rows, columns = x.shape[1], y.shape[1]
    x_back, x_ahead = x[0].copy(), x[1].copy()
    y_back, y_ahead = y[0, ::-1].copy(), y[1, ::-1].copy()
    older, old, new = np.zeros(rows + 1), np.zeros(rows + 1), np.zeros(rows + 1)
    for diagonal in range(rows + columns - 1):
        low, high = max(diagonal - columns + 1, 0), min(diagonal + 1, rows)
        # Unsigned places spare the check for negative ones, which would keep the loop scalar.
        first, shift, one = np.uint64(low), np.uint64(columns - 1 - diagonal + low), np.uint64(1)
        for cell in range(np.uint64(high - low)):
            i, j = first + cell, shift + cell
            likeness = (_likeness(x_back[i], y_back[j]) + _likeness(x_ahead[i], y_ahead[j])) / 2
            new[i + one] = max(older[i] + likeness, max(old[i], old[i + one]))
        older, old, new = old, new, older
    return float(old[rows])


@jit(inline="always")
def _likeness(a: float, b: float) -> float:
    share = min(a, b) / max(max(a, b), 1.0)
    return 1.0 if a == b else share
