"""The pairs of pieces that share music, and where."""

from collections import defaultdict
from typing import Any

from suppmapp.report.tables import Tables

_PAIR = "piece", "neighbour"
_ABOUT = "distance", "transposition", "basis"
_ENDS = "start", "end", "neighbour_start", "neighbour_end"


def aligned_pairs(tables: Tables) -> dict[tuple[str, str], dict[str, Any]]:
    """Return each pair of versions, and each whole with its part, by their ids.

    A pair has a path for each passage: the steps of the one piece, and those of the other that they
    meet. These are the points of its time map, or without one the two ends.
    """
    pairs: dict[tuple[str, str], dict[str, Any]] = {}
    for table in ("passages", "contains"):
        *about, a, b, c, d = tables.columns(table, *_PAIR, *_ABOUT, *_ENDS)
        ends = (zip(map(int, start), map(int, end), strict=True) for start, end in ((a, b), (c, d)))
        for piece, other, distance, shift, basis, *path in zip(*about, *ends, strict=True):
            if (piece, other) not in pairs:
                said = {"distance": distance, "transposition": int(shift), "basis": basis}
                pairs[piece, other] = {**said, "contains": table == "contains", "paths": []}
            pairs[piece, other]["paths"].append(path)
    for pair, paths in _time_maps(tables).items():
        if pair in pairs:
            pairs[pair]["paths"] = paths
        elif pair[::-1] in pairs:
            pairs[pair[::-1]]["paths"] = [path[::-1] for path in paths]
    return pairs


def _time_maps(tables: Tables) -> dict[tuple[str, str], list[Any]]:
    maps: defaultdict[tuple[str, str], Any] = defaultdict(lambda: defaultdict(lambda: [[], []]))
    rows = tables.rows("time_maps", *_PAIR, "passage", "step", "neighbour_step")
    for piece, other, passage, *steps in rows:
        for side, step in zip(maps[piece, other][passage], steps, strict=True):
            side.append(round(float(step), 1))
    return {pair: [*passages.values()] for pair, passages in maps.items()}
