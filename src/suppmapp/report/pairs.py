"""The pairs of pieces that share music, and where."""

from collections import defaultdict
from typing import Any

from suppmapp.report.tables import Select

_PAIR = "piece", "neighbour"
_ENDS = "start", "end", "neighbour_start", "neighbour_end"


def aligned_pairs(select: Select) -> dict[tuple[str, str], dict[str, Any]]:
    """Return each pair of versions, and each whole with its part, by their ids.

    A pair has a path for each passage: the steps of the one piece, and those of the other that they
    meet. These are the points of its time map, or without one the two ends.
    """
    pairs: dict[tuple[str, str], dict[str, Any]] = {}
    for table in ("passages", "contains"):
        rows = select(table, *_PAIR, "distance", "transposition", "basis", *_ENDS)
        for piece, other, distance, shift, basis, *ends in rows:
            about = {"distance": distance, "transposition": int(shift), "basis": basis}
            new = about | {"contains": table == "contains", "paths": []}
            steps = [*map(int, ends)]
            pairs.setdefault((piece, other), new)["paths"].append([steps[:2], steps[2:]])
    for pair, paths in _time_maps(select).items():
        if pair in pairs:
            pairs[pair]["paths"] = paths
        elif pair[::-1] in pairs:
            pairs[pair[::-1]]["paths"] = [path[::-1] for path in paths]
    return pairs


def _time_maps(select: Select) -> dict[tuple[str, str], list[Any]]:
    maps: defaultdict[tuple[str, str], Any] = defaultdict(lambda: defaultdict(lambda: [[], []]))
    rows = select("time_maps", *_PAIR, "passage", "step", "neighbour_step")
    for piece, other, passage, *steps in rows:
        for side, step in zip(maps[piece, other][passage], steps, strict=True):
            side.append(round(float(step), 1))
    return {pair: [*passages.values()] for pair, passages in maps.items()}
