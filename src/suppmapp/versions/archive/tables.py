"""The tables of versions, parts and time maps."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from pandas import DataFrame

from suppmapp.arrays import Floats, Ints
from suppmapp.timeline import Span, Timeline
from suppmapp.versions.archive.rows import BASES, HIT_COLUMNS, PASSAGE_COLUMNS, by_pair, confirmed
from suppmapp.versions.archive.timemap import TimeMap
from suppmapp.versions.pairs import places_in
from suppmapp.versions.ranking import Ranking
from suppmapp.versions.works import group_works


def relation_tables(
    ids: Sequence[str],
    times: Sequence[Timeline],
    ranking: Ranking,
    parts: Ints,
    pairs: Ints,
    passages: Floats,
) -> dict[str, DataFrame]:
    """Return the tables by their names. `pairs` has the pair of each of the `passage_rows`."""
    code = [len(ids), 1]
    is_part = np.isin(pairs @ code, parts @ code)
    labels, members = group_works(len(ids), pairs[~is_part]), np.unique(pairs[~is_part])
    groups = np.unique(labels[members], return_inverse=True)[1] + 1
    grouped = sorted(zip(groups.tolist(), (ids[member] for member in members), strict=True))
    ranked, distances = confirmed(ranking, 1)
    distances = distances[places_in(ranked @ code, np.sort(pairs, axis=1) @ code)]
    found, names = passages.astype(np.int64).reshape(-1, 6), np.array(ids, object)
    columns = (
        *names[pairs.T],
        distances.astype(float),
        found[:, 4],
        *_spans(times, pairs[:, 0], found[:, :2]),
        *_spans(times, pairs[:, 1], found[:, 2:4]),
        np.array(BASES, object)[found[:, 5]],
    )
    table = DataFrame(dict(zip(PASSAGE_COLUMNS, columns, strict=True)))
    return {
        "versions.csv": DataFrame(grouped, columns=["group", "piece"]),
        "passages.csv": table[~is_part],
        "contains.csv": table[is_part],
    }


def _spans(times: Sequence[Timeline], pieces: Ints, edges: Ints) -> list[Any]:
    """Return the columns of `Span` for (rows, 2) edges. Those of bare steps need no look."""
    has_time = np.array(
        [bool(one) and (one.seconds is not None or one.bars is not None) for one in times]
    )
    rows = np.flatnonzero(has_time[pieces])
    span = cache(lambda piece, start, end: times[piece].span(start, end)[2:])
    columns = np.full((len(pieces), len(Span._fields) - 2), np.nan)
    asked = np.column_stack([pieces, edges])[rows].tolist()
    columns[rows] = np.array([span(*one) for one in asked], float).reshape(-1, columns.shape[1])
    return [*edges.T, *columns.T]


def time_map_files(
    ids: Sequence[str], in_real_time: Sequence[bool], pairs: Ints, points: Floats
) -> Iterator[tuple[str, DataFrame | str]]:
    """Yield the table of all `map_rows`, and a layer for each pair of two performances."""
    names, points = np.array(ids, object)[pairs], points.reshape(-1, 5).astype(float)
    columns = "passage", "step", "neighbour_step", "seconds", "neighbour_seconds"
    table = DataFrame(points.round(2), columns=columns).astype({"passage": int})
    table.insert(0, "piece", names[:, 0])
    table.insert(1, "neighbour", names[:, 1])
    yield "time_maps.csv", table
    for (a, b), own in by_pair(pairs, points).items():
        if in_real_time[a] and in_real_time[b]:
            layer = TimeMap(own[:, 0].astype(int), own[:, 1:3], own[:, 3:]).to_sonic_visualiser()
            yield f"sonic_visualiser/{ids[a]}.to/{ids[b]}.csv", layer


def hit_table(rows: Sequence[tuple[Any, ...]]) -> DataFrame:
    return DataFrame(rows, columns=HIT_COLUMNS)
