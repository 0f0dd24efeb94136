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
# Evidence is divided by this power of how a piece's level stands to that of most pieces. Levels
# well below the floor say nothing, and no piece's evidence is raised by more than a share.
LEVEL_POWER = 0.85
LEVEL_FLOOR = 0.15
LEAST_DOUBT = 0.75
# Where most pieces have more than this level, as in a large collection, all need more evidence.
PLAIN_LEVEL = 0.49
# Levels are uncertain among few other works, and come to count over this range.
ENOUGH_WORKS = 3, 40
# A piece is also judged by this many of its versions, which are trusted from 0 to 1 over a range.
WITNESSES = 10
TRUSTED = 0.7, 1.3
# No pair lends another more evidence than this.
MOST_LENT = 2.0


def in_collection(count: int, pairs: Ints, evidence: Floats) -> Floats:
    """Return the evidence for distinct (pairs, 2) of `count` pieces, in the light of all of them.

    A piece that resembles many works, as a blues does, needs more evidence. And what a piece's
    versions say of another counts too, which joins the far ends of a family and parts chance pairs.
    """
    if not len(pairs):
        return evidence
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
    usual = np.median(values[at_level]) if at_level.any() else PLAIN_LEVEL
    levels = np.full(count, usual)
    levels[pieces[at_level]] = values[at_level]
    doubts = (np.hypot(levels, LEVEL_FLOOR) / np.hypot(usual, LEVEL_FLOOR)) ** LEVEL_POWER
    doubts = np.maximum(doubts, LEAST_DOUBT) * np.sqrt(max(usual / PLAIN_LEVEL, 1))
    return doubts ** np.interp(others, ENOUGH_WORKS, (0, 1))


def _with_witnesses(count: int, pairs: Ints, evidence: Floats) -> Floats:
    """Average each pair with the known pairs between its two pieces' versions."""
    pieces, partners = np.concatenate([pairs, pairs[:, ::-1]]).T
    values = np.tile(np.minimum(evidence, MOST_LENT), 2)
    trust = np.interp(values, TRUSTED, (0, 1))
    trust[trust > 0] *= _ranks(pieces[trust > 0], values[trust > 0]) < WITNESSES

    def table(entries: Floats) -> csr_array:
        return csr_array((entries, (pieces, partners)), shape=(count, count))

    weights = table(trust) + eye_array(count)
    weights.eliminate_zeros()
    totals, shares = (
        (weights @ table(one) @ weights.T)[pairs[:, 0], pairs[:, 1]]
        for one in (values, np.ones(len(values)))
    )
    return totals / shares + (evidence - MOST_LENT).clip(min=0)


def _ranks(pieces: Ints, values: Floats) -> Ints:
    """Return the place of each value among those of its piece, from 0 for the greatest."""
    order = np.lexsort((-values, pieces))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(pieces[order], pieces[order])
    return ranks
