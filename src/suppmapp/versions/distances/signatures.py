"""How far apart two multiscale signatures are, by the number, counts and order of repeat IDs."""

import math
from typing import Literal

import numpy as np
from numba import njit

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import require
from suppmapp.representations.signature import Signature

Vectors = Literal["spv", "cpv", "both"]

# How much the number of IDs, their counts and their order weigh.
WEIGHTS = (0.1, 0.1, 0.8)


def signature_distance(a: Signature, b: Signature, *, vectors: Vectors = "both") -> float:
    """Return one minus the similarity score, from 0 to 1, or infinity if a signature is empty."""
    require(vectors in ("spv", "cpv", "both"), 'vectors must be "spv", "cpv" or "both"')
    require(len(a.scales) == len(b.scales), "signatures must have the same number of scales")
    if not a or not b:
        return math.inf
    kinds = {"spv": [Signature.spv], "cpv": [Signature.cpv], "both": [Signature.spv, Signature.cpv]}
    pairs = [(kind(a, k), kind(b, k)) for kind in kinds[vectors] for k in range(len(a.scales))]
    # Scales are pooled, so that one with a handful of entries cannot outvote the others.
    shared, whole = np.sum([_agreements(x, y) for x, y in pairs], axis=0)
    return max(1 - sum((shared / whole * WEIGHTS).tolist()), 0.0)


def _agreements(x: Ints, y: Ints) -> Floats:
    """(2, 3): the agreement in number of IDs, counts and order, and the most each could be."""
    x_counts, y_counts = _counts(x), _counts(y)
    common = min(len(x_counts), len(y_counts))
    entries = (len(x) + len(y)) / 2
    counted = np.minimum(x_counts[:common], y_counts[:common]).sum()
    shared = common, counted, _in_order(_gaps(x), _gaps(y))
    return np.array((shared, ((len(x_counts) + len(y_counts)) / 2, entries, entries)))


def _counts(ids: Ints) -> Ints:
    """How often each ID occurs, the commonest first."""
    return np.sort(np.bincount(ids)[1:])[::-1]


@njit(cache=True)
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


@njit(cache=True)
def _in_order(x: Floats, y: Floats) -> float:
    """The best total likeness of entries paired in order: a soft longest common subsequence."""
    totals = np.zeros(y.shape[1] + 1)
    for i in range(x.shape[1]):
        diagonal = 0.0
        for j in range(y.shape[1]):
            likeness = (_likeness(x[0, i], y[0, j]) + _likeness(x[1, i], y[1, j])) / 2
            above = totals[j + 1]
            totals[j + 1] = max(diagonal + likeness, above, totals[j])
            diagonal = above
    return totals[-1]


@njit(cache=True, inline="always")
def _likeness(a: float, b: float) -> float:
    return 1.0 if a == b else min(a, b) / max(a, b)
