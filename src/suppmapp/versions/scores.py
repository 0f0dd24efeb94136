"""Matches and retrieval scores from ranked neighbours.

Conventions, so that no result depends on the order or names of files:

- Neighbours at the same distance share a rank. All are among the k nearest or none is, precision
  is taken after the last of them, and top-1 is the share of the nearest that are right.
- An empty piece has no neighbours and is nobody's neighbour. As a query it is a miss.
- A piece with no work, or the only version of its work, is a distractor and not a query.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from suppmapp.arrays import Bools, Floats, Ints
from suppmapp.versions.ranking import Ranking


@dataclass(frozen=True)
class VersionScores:
    """Precision is the share of matches that are right, and recall the share of queries in one.

    A score with nothing to count is NaN.
    """

    precision: float
    recall: float
    map: float
    top1: float
    queries: int
    matches: int


def mutual_neighbours(ranking: Ranking, *, k: int = 1, max_distance: float = np.inf) -> Ints:
    """Return (matches, 2): the pairs i < j in which each is among the other's k nearest."""
    count = len(ranking.neighbours)
    pieces, ranks = np.nonzero(ranking.nearest(k) & (ranking.distances <= max_distance))
    others = ranking.neighbours[pieces, ranks].astype(np.int64)
    codes, votes = np.unique(
        np.minimum(pieces, others) * count + np.maximum(pieces, others), return_counts=True
    )
    return np.column_stack(np.divmod(codes[votes == 2], count))


def score_versions(
    ranking: Ranking, matches: Ints, works: Sequence[str], *, among: Bools | None = None
) -> VersionScores:
    """Score a ranking and its matches against each piece's work ("" where unknown).

    `among` narrows the queries, and the matches to those that touch them. All pieces stay in the
    search. A version beyond the end of a piece's ranking counts as not found.
    """
    names, codes = np.unique(np.asarray(works, str), return_inverse=True)
    chosen = np.ones(len(codes), bool) if among is None else among
    queries, precisions, top1 = score_queries(ranking, works)
    counted = chosen[queries]

    # Whether two unlabelled pieces are versions is unknown, so their match is not judged.
    matches = matches[(names[codes[matches]] != "").any(axis=1) & chosen[matches].any(axis=1)]
    right = codes[matches[:, 0]] == codes[matches[:, 1]]
    return VersionScores(
        precision=_mean(right),
        recall=_mean(np.isin(queries[counted], matches[right])),
        map=_mean(precisions[counted]),
        top1=_mean(top1[counted]),
        queries=int(counted.sum()),
        matches=len(matches),
    )


def score_queries(ranking: Ranking, works: Sequence[str]) -> tuple[Ints, Floats, Floats]:
    """Return the places of the queries, and the average precision and top-1 of each."""
    names, codes, sizes = np.unique(np.asarray(works, str), return_inverse=True, return_counts=True)
    others = np.where(names[codes] == "", 0, sizes[codes] - 1)
    queries = np.flatnonzero(others > 0)
    neighbours, distances = ranking.neighbours[queries], ranking.distances[queries]
    hits = (codes[neighbours] == codes[queries, None]) & (neighbours >= 0)
    depth = hits.shape[1]
    ends_tie = np.ones(hits.shape, bool)
    ends_tie[:, :-1] = distances[:, 1:] > distances[:, :-1]
    last_tied = np.where(ends_tie, np.arange(depth), depth)
    last_tied = np.minimum.accumulate(last_tied[:, ::-1], axis=1)[:, ::-1]
    precisions = np.take_along_axis(hits.cumsum(axis=1), last_tied, axis=1) / (last_tied + 1)
    return queries, (precisions * hits).sum(axis=1) / others[queries], precisions[:, :1].sum(axis=1)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else float("nan")
