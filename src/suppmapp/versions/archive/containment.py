"""The parts and wholes of a collection, kept apart from its versions so that they join no works."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.versions.alignment.collection import CHAINED, rank_collection
from suppmapp.versions.alignment.features import Prepared
from suppmapp.versions.archive.excerpts import Location
from suppmapp.versions.archive.relations import Overlap, caution, overlap, verdict
from suppmapp.versions.ranking import Ranking

Pair = tuple[int, int]

# Two stretches of a piece are separate if they share less than this of the shorter.
SEPARATE = 0.2
# The place of a match that is confirmed otherwise is trusted from this evidence on.
PLACED = 0.6


def overlap_as_rows(a: Prepared, b: Prepared) -> list[Any]:
    """Return one row of numbers for `rank_with_parts`, or none."""
    found = overlap(a, b)
    return [[found.first_is_part, *found.location]] if found else []


def rank_with_parts(
    original: Ints, pairs: Ints, evidence: Floats, located: Ints, rows: Floats
) -> tuple[Ranking, Ints]:
    """Rank a collection, and return also (parts, 2): each whole with a piece that it contains.

    `pairs` and `located` are (pairs, 2) i < j of originals; `evidence` and `rows` go with them.
    """
    count, limit = len(original), AlignmentOptions().max_distance
    codes = np.union1d(pairs @ [count, 1], located @ [count, 1])
    values, partial = np.zeros(len(codes)), np.zeros(len(codes), bool)
    values[np.searchsorted(codes, pairs @ [count, 1])] = evidence
    places = np.searchsorted(codes, located @ [count, 1]).tolist()
    place_of: dict[Any, int] = dict(zip(map(tuple, located.tolist()), places, strict=True))
    overlaps = {
        pair: Overlap(bool(row[0]), Location(*row[1:]))
        for pair, row in zip(place_of, rows.tolist(), strict=True)
    }

    wholes, links = {}, {}
    for pair, found in overlaps.items():
        place = place_of[pair]
        said, _ = verdict(values[place], found, limit, among=count)
        if said in ("excerpt", "contains"):
            wholes[pair] = pair[said == "excerpt"]
        if said != "none" or values[place] >= 1:
            links[pair] = found
        if said == "none" and values[place] >= 1:
            values[place], partial[place] = CHAINED, True
    wholes = medleys(links, lambda *pair: tuple(sorted(pair)) in links) | wholes
    for pair in wholes:
        place, as_part = place_of[pair], overlaps[pair].location.evidence / caution(count)
        values[place], partial[place] = max(values[place], as_part, 1.001), True

    ranking = rank_collection(original, np.column_stack(np.divmod(codes, count)), values, partial)
    copies = defaultdict(list)
    for piece, first in enumerate(original.tolist()):
        copies[first].append(piece)
    parts = sorted(
        (one, other)
        for pair, whole in wholes.items()
        for one in copies[whole]
        for other in copies[sum(pair) - whole]
    )
    return ranking, np.array(parts, np.int64).reshape(-1, 2)


def medleys(links: Mapping[Pair, Overlap], related: Callable[[int, int], bool]) -> dict[Pair, int]:
    """Return the links of each piece that matches unrelated pieces in separate stretches.

    Such a piece is the whole of each of those links. This finds what no pair shows alone: a
    medley of loose covers, of excerpts, or with one long part.
    """
    stretches: dict[int, list[Any]] = defaultdict(list)
    for pair, found in links.items():
        if found.location.evidence >= PLACED:
            edges = found.passage[0].tolist()
            stretches[pair[0]].append((pair, pair[1], *edges[:2]))
            stretches[pair[1]].append((pair, pair[0], *edges[2:]))
    claims: dict[Pair, set[int]] = defaultdict(set)
    for piece, own in stretches.items():
        for (pair, one, start, end), (rival, other, first, last) in combinations(own, 2):
            shared = min(end, last) - max(start, first)
            if shared < SEPARATE * min(end - start, last - first) and not related(one, other):
                claims[pair].add(piece)
                claims[rival].add(piece)
    # Two medleys that share a part do not contain each other.
    return {pair: min(pieces) for pair, pieces in claims.items() if len(pieces) == 1}
