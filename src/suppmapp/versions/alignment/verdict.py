"""The evidence for pairs, judged against the rest of their collection."""

from math import log10

import numpy as np
from scipy.sparse import csr_array, eye_array

from suppmapp.arrays import Floats, Ints
from suppmapp.versions.works import group_works

# Pieces are surely one work from this evidence on, which grows with each tenfold of pieces above
# a hundred, as the largest chance evidence does.
SURE = 1.5
SURE_GROWTH = 0.45
# A piece's level is the evidence that this share of the other works reach with it, or this many.
LEVEL_SHARE = 0.15
LEVEL_RANK = 15
# The level of a piece that resembles nothing in particular.
PLAIN_LEVEL = 0.42
LEVEL_POWER = 0.6
# With fewer works than this, levels are uncertain and count for less.
ENOUGH_WORKS = 40
# A piece is also judged by this many of its versions.
WITNESSES = 6
CAP = 2.0
LOW, HIGH, SELF, MIX = 0.7, 1.3, 1.0, 0.7


def in_collection(count: int, pairs: Ints, evidence: Floats) -> Floats:
    """Return the evidence for distinct (pairs, 2) of `count` pieces, in the light of all of them.

    A piece that resembles many works, as a blues does, needs more evidence. And what a piece's
    versions say of another counts too, which joins the far ends of a family and parts chance pairs.
    """
    sure = evidence >= SURE + SURE_GROWTH * log10(max(count / 100, 1))
    doubts = _doubts(group_works(count, pairs[sure]), pairs, evidence)
    judged = _with_witnesses(count, pairs, evidence / doubts[pairs].prod(axis=1))
    return np.where(sure, np.maximum(judged, 1 + 1e-3 * evidence), judged)


def _doubts(works: Ints, pairs: Ints, evidence: Floats) -> Floats:
    """Return what each piece's evidence is divided by. Every other work has one voice in it."""
    count, others = len(works), int(works.max(initial=0))
    pieces, partners = np.concatenate([pairs, pairs[:, ::-1]]).T
    apart = works[pieces] != works[partners]
    pieces, rivals, values = pieces[apart], works[partners[apart]], np.tile(evidence, 2)[apart]
    order = np.argsort(-values, kind="stable")
    best = order[np.unique((pieces * count + rivals)[order], return_index=True)[1]]
    pieces, values = pieces[best], values[best]
    ranks = _ranks(pieces, values)
    at_level = ranks == min(round(LEVEL_SHARE * others), LEVEL_RANK)
    # A shortlist may hold too few other works. Such a piece is taken to be like the rest.
    levels = np.full(count, np.median(values[at_level]) if at_level.any() else PLAIN_LEVEL)
    levels[pieces[at_level]] = values[at_level]
    return np.maximum(levels / PLAIN_LEVEL, 1) ** (LEVEL_POWER * min(others / ENOUGH_WORKS, 1))


def _with_witnesses(count: int, pairs: Ints, evidence: Floats) -> Floats:
    pieces, partners = np.concatenate([pairs, pairs[:, ::-1]]).T
    values = np.tile(np.minimum(evidence, CAP), 2)
    trust = np.clip((values - LOW) / (HIGH - LOW), 0, 1) * (_ranks(pieces, values) < WITNESSES)

    def table(entries: Floats) -> csr_array:
        return csr_array((entries, (pieces, partners)), shape=(count, count))

    weights = table(trust) + SELF * eye_array(count)
    weights.eliminate_zeros()
    totals, shares = (
        (weights @ table(one) @ weights.T)[pairs[:, 0], pairs[:, 1]]
        for one in (values, np.ones(len(values)))
    )
    return MIX * totals / shares + (1 - MIX) * values[: len(pairs)] + (evidence - CAP).clip(min=0)


def _ranks(pieces: Ints, values: Floats) -> Ints:
    """Return the place of each value among those of its piece, from 0 for the greatest."""
    order = np.lexsort((-values, pieces))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(pieces[order], pieces[order])
    return ranks
