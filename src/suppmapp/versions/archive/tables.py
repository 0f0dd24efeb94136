"""The tables of versions, parts and time maps."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pandas import DataFrame

from suppmapp.arrays import Floats, Ints
from suppmapp.timeline import Timeline
from suppmapp.versions.archive.rows import BASES, HIT_COLUMNS, PASSAGE_COLUMNS, by_pair
from suppmapp.versions.archive.timemap import TimeMap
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
    ranked, distances = ranking.pairs()
    distances = distances[np.searchsorted(ranked @ code, np.sort(pairs, axis=1) @ code)]
    rows = []
    for (a, b), distance, (*edges, shift, basis) in zip(
        pairs.tolist(), distances.tolist(), passages.astype(np.int64).tolist(), strict=True
    ):
        spans = *times[a].span(*edges[:2]), *times[b].span(*edges[2:])
        rows.append((ids[a], ids[b], distance, shift, *spans, BASES[basis]))
    table = DataFrame(rows, columns=PASSAGE_COLUMNS)
    return {
        "versions.csv": DataFrame(grouped, columns=["group", "piece"]),
        "passages.csv": table[~is_part],
        "contains.csv": table[is_part],
    }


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
