"""The groups of versions that `alignment` confirms, and the passages that correspond."""

import numpy as np
from pandas import DataFrame

from suppmapp.pipeline.engine.reuse import each, load
from suppmapp.pipeline.engine.task import Task
from suppmapp.timeline import Span
from suppmapp.versions.works import group_works


def versions(pieces: list[Task], passages: Task, *, ids: list[str]) -> dict[str, DataFrame]:
    found = load(passages)
    labels = group_works(len(ids), found["pairs"])
    members = np.unique(found["pairs"])
    groups = np.unique(labels[members], return_inverse=True)[1] + 1
    grouped = sorted(zip(groups.tolist(), (ids[member] for member in members), strict=True))

    clocks = each(lambda piece: piece and piece.times(), pieces)
    pairs, rows = found["pairs"].tolist(), []
    for place, *edges in found["passages"].tolist():
        one, other = pairs[place]
        about = float(found["distances"][place]), int(found["transpositions"][place])
        here, there = clocks[one].span(*edges[:2]), clocks[other].span(*edges[2:])
        rows.append((ids[one], ids[other], *about, *here, *there))
    spans = *Span._fields, *(f"neighbour_{column}" for column in Span._fields)
    columns = "piece", "neighbour", "distance", "transposition", *spans
    return {
        "versions.csv": DataFrame(grouped, columns=["group", "piece"]),
        "passages.csv": DataFrame(rows, columns=columns),
    }
