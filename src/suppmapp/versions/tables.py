"""The tables that every version method fills: neighbours, matches and scores."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from suppmapp.arrays import Ints
from suppmapp.batch import Batch, Stored
from suppmapp.errors import require
from suppmapp.options.runs import Run
from suppmapp.piece import Piece
from suppmapp.versions.collection import ranking_of
from suppmapp.versions.ranking import Ranking
from suppmapp.versions.scores import mutual_neighbours, score_queries, score_versions
from suppmapp.versions.uncertainty import interval, resampled_means

Rankings = Mapping[Run, Stored]
_RUN = Run._fields[:3]
_SCORES = ("precision", "recall", "map", "top1", "queries", "matches")


def neighbours(rankings: Rankings, *, ids: list[str], most: int) -> pd.DataFrame:
    names, parts = pd.Categorical(ids), []
    for run, stored in rankings.items():
        ranking = ranking_of(stored)
        at = pieces, ranks = np.nonzero(ranking.neighbours[:, :most] >= 0)
        found = names[pieces], ranks + 1, names[ranking.neighbours[at]], ranking.distances[at]
        parts.append((run, found))
    return _by_run(("piece", "rank", "neighbour", "distance"), parts)


def matches(rankings: Rankings, *, ids: list[str], k: int) -> pd.DataFrame:
    names, parts = np.array(ids, object), []
    for run, stored in rankings.items():
        ranking = ranking_of(stored)
        ones, others = _matches(run, ranking, k).T
        distances = ranking.distances[ones][ranking.neighbours[ones] == others[:, None]]
        parts.append((run, (names[ones], names[others], distances)))
    return _by_run(("piece", "neighbour", "distance"), parts)


def covers(
    rankings: Rankings, pieces: Batch, *, ids: list[str], works: list[str], k: int
) -> dict[str, pd.DataFrame]:
    """The `distinct_` scores leave out pieces that have a version with exactly the same chroma."""
    require(
        any(work and count > 1 for work, count in Counter(works).items()),
        "needs a `work` column in pieces.csv, with the same work in two rows or more",
    )
    contents = pieces.each(_content)
    works = [work if read else "" for work, read in zip(works, contents, strict=True)]
    copies = Counter(zip(works, contents, strict=True))
    distinct = np.array([copies[piece] == 1 for piece in zip(works, contents, strict=True)])
    names, labels = np.array(ids, object), np.array(works, object)
    rows, parts, queries = [], [], np.zeros(0, int)
    for run, stored in rankings.items():
        ranking = ranking_of(stored)
        found = _matches(run, ranking, k)
        every, some = (score_versions(ranking, found, works, among=of) for of in (None, distinct))
        empty = np.mean(~stored["usable"][np.array(contents, bool)]) if any(contents) else 1.0
        rows.append((*run[:3], *vars(every).values(), empty, *vars(some).values()))
        queries, precisions, top1 = score_queries(ranking, works)
        parts.append((run, (names[queries], labels[queries], precisions, top1)))
    header = *_RUN, *_SCORES, "empty", *(f"distinct_{score}" for score in _SCORES)
    table = pd.DataFrame(rows, columns=header)
    means = resampled_means([part[2] for _, part in parts], labels[queries].tolist())
    table["map_low"], table["map_high"] = interval(means)
    differences = [
        (
            *rows[a][:3],
            *rows[b][:3],
            table["map"][a] - table["map"][b],
            *interval(means[a] - means[b]),
        )
        for a, b in combinations(range(len(rows)), 2)
    ]
    header = *_RUN, *(f"other_{name}" for name in _RUN), "difference", "low", "high"
    return {
        "covers.csv": table,
        "queries.csv": _by_run(("piece", "work", "average_precision", "top1"), parts),
        "differences.csv": pd.DataFrame(differences, columns=header),
    }


def _by_run(columns: tuple[str, ...], parts: Iterable[tuple[Run, Any]]) -> pd.DataFrame:
    names = *_RUN, *columns
    if not (filled := [(run, of) for run, of in parts if len(of[0])]):
        return pd.DataFrame(columns=names)
    kinds = dict(zip(_RUN, ("category", float, float), strict=True))
    runs = pd.DataFrame([run[:3] for run, _ in filled], columns=_RUN).astype(kinds)
    runs = runs.take(np.repeat(runs.index, [len(of[0]) for _, of in filled]))
    rest = pd.concat(pd.DataFrame(dict(zip(columns, of, strict=True))) for _, of in filled)
    return runs.reset_index(drop=True).join(rest.reset_index(drop=True))


def _matches(run: Run, ranking: Ranking, k: int) -> Ints:
    return mutual_neighbours(ranking, k=k, max_distance=np.inf if run.limit is None else run.limit)


def _content(piece: Piece | None) -> str:
    return hashlib.sha256(piece.chroma.tobytes()).hexdigest() if piece else ""
