"""The groups of versions that `alignment` confirms, and the passages that correspond."""

import numpy as np

from suppmapp.pipeline.steps.common import csv_text, for_each_piece, load
from suppmapp.pipeline.task import Task
from suppmapp.timeline import Span
from suppmapp.versions.works import group_works


def versions(task: Task) -> dict[str, str]:
    ids, found = task.facts["ids"], load(task.inputs["passages"])
    labels = group_works(len(ids), found["pairs"])
    members = np.unique(found["pairs"])
    groups = np.unique(labels[members], return_inverse=True)[1] + 1
    grouped = sorted(zip(groups.tolist(), (ids[member] for member in members), strict=True))

    clocks = for_each_piece(task, ["chroma"], lambda piece: piece and piece.times())
    pairs, rows = found["pairs"].tolist(), []
    for place, *edges in found["passages"].tolist():
        one, other = pairs[place]
        about = float(found["distances"][place]), int(found["transpositions"][place])
        here, there = clocks[one].span(*edges[:2]), clocks[other].span(*edges[2:])
        rows.append((ids[one], ids[other], *about, *here, *there))
    spans = *Span._fields, *(f"neighbour_{column}" for column in Span._fields)
    return {
        "versions.csv": csv_text(("group", "piece"), grouped),
        "passages.csv": csv_text(("piece", "neighbour", "distance", "transposition", *spans), rows),
    }
