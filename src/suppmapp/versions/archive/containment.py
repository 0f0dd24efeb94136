"""The parts and wholes of a collection, kept apart from its versions so that they join no works."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.versions.alignment.collection import CHAINED, rank_collection
from suppmapp.versions.alignment.evidence import weighed
from suppmapp.versions.alignment.features import Prepared
from suppmapp.versions.archive import relations
from suppmapp.versions.archive.excerpts import Location
from suppmapp.versions.archive.relations import CONTAINS, EXCERPT, NONE
from suppmapp.versions.ranking import Ranking

# Two stretches of a piece are separate if they share less than this of the shorter.
SEPARATE = 0.2
# The place of a match that is confirmed otherwise is trusted from this evidence on.
PLACED = 0.6


def examined(a: Prepared, b: Prepared, may_nest: bool) -> list[float]:
    """Return the pair's `relations.as_row`. Its overlap is sought only where that can matter."""
    as_versions, is_whole = weighed(a, b)
    is_sought = (may_nest or as_versions >= 1) and not is_whole
    return relations.as_row(as_versions, relations.overlap(a, b) if is_sought else None)


def rank_with_parts(original: Ints, pairs: Ints, rows: Floats) -> tuple[Ranking, Ints]:
    """Rank a collection, and return also (parts, 2): each whole with a piece that it contains.

    `pairs` are (pairs, 2) i < j of originals, and each has its row from `examined`.
    """
    count, values = len(original), rows[:, 0].copy()
    located = np.flatnonzero(~np.isnan(rows[:, -1]))
    rows = rows[located].reshape(-1, len(relations.as_row(0, None)))
    said, _ = relations.verdicts(rows, AlignmentOptions().max_distance, among=count)
    is_link = (said != NONE) | (rows[:, 0] >= 1)
    links = pairs[located[is_link]]
    codes = {*(links @ [count, 1]).tolist(), *(pairs[values >= 1] @ [count, 1]).tolist()}
    wholes = np.full(len(located), -1)
    wholes[is_link] = medleys(
        links, rows[is_link], lambda *two: min(two) * count + max(two) in codes
    )
    wholes = np.select([said == CONTAINS, said == EXCERPT], [*pairs[located].T], wholes)

    shared, nested, partial = (
        located[is_link & (said == NONE)],
        located[wholes >= 0],
        np.zeros(len(pairs), bool),
    )
    as_parts = Location(*rows[wholes >= 0, 2:].T).evidence / relations.caution(count)
    values[shared], partial[shared], partial[nested] = CHAINED, True, True
    values[nested] = np.maximum(values[nested], np.maximum(as_parts, 1.001))

    copies = defaultdict(list)
    for piece, first in enumerate(original.tolist()):
        copies[first].append(piece)
    parts = sorted(
        (one, other)
        for pair, whole in zip(pairs[nested].tolist(), wholes[wholes >= 0].tolist(), strict=True)
        for one in copies[whole]
        for other in copies[sum(pair) - whole]
    )
    ranking = rank_collection(original, pairs, values, partial)
    return ranking, np.array(parts, np.int64).reshape(-1, 2)


def medleys(pairs: Ints, rows: Floats, related: Callable[[int, int], bool]) -> Ints:
    """Return for each matching pair that piece of it which is a medley, or else -1.

    A medley matches unrelated pieces in separate stretches, and is the whole of each. This finds
    what no pair shows alone: a medley of loose covers, of excerpts, or with one long part.
    """
    there = Location(*rows[:, 2:].T)
    placed = np.flatnonzero(there.evidence >= PLACED)
    edges = np.column_stack([there.part_start, there.part_end, there.start, there.end])
    edges = np.where(rows[:, 1:2] == 1, edges, edges[:, [2, 3, 0, 1]])
    # One entry for each side of a pair, by piece.
    pieces, (starts, ends) = pairs[placed].ravel(), edges[placed].reshape(-1, 2).T
    order = np.argsort(pieces, kind="stable")
    firsts = np.flatnonzero(np.diff(pieces[order], prepend=-1))
    common = np.minimum.reduceat(ends[order], firsts) - np.maximum.reduceat(starts[order], firsts)
    may_part = common < SEPARATE * np.maximum.reduceat((ends - starts)[order], firsts)
    others, claims = pairs[placed, ::-1].ravel().tolist(), np.zeros(len(pieces), bool)
    for first, last in np.column_stack([firsts, np.append(firsts, len(order))[1:]])[may_part]:
        own = order[first:last]
        shared = np.minimum.outer(ends[own], ends[own]) - np.maximum.outer(starts[own], starts[own])
        lengths = ends[own] - starts[own]
        is_separate = np.triu(shared < SEPARATE * np.minimum.outer(lengths, lengths), 1)
        for one, other in own[np.argwhere(is_separate)].tolist():
            if not (claims[one] and claims[other]) and not related(others[one], others[other]):
                claims[one] = claims[other] = True
    # Two medleys that share a part do not contain each other.
    first, second = claims.reshape(-1, 2).T
    wholes = np.full(len(pairs), -1)
    wholes[placed] = np.where(first == second, -1, np.where(first, *pairs[placed].T))
    return wholes
