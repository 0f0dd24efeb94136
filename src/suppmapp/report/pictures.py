"""One piece, reduced to what a screen can show and a browser can play.

The size of the result does not grow with the number of repeats.
"""

import base64
import zlib
from typing import Any

import numpy as np
from pydantic_core import to_json

from suppmapp.arrays import Floats, Ints
from suppmapp.options.mapp import MappOptions
from suppmapp.palette import label_colours
from suppmapp.piece import Piece, Sections
from suppmapp.repeats.hierarchy import Hierarchy
from suppmapp.repeats.sdm import Sdm
from suppmapp.report.notes import playable_notes
from suppmapp.representations.diagrams import SnlDiagram

MAX_MARKS = 1500  # lines or points that are drawn exactly; more are merged on a grid
GRID = 200
MAX_ROWS = 40
MAPP_CELLS = 100
CHROMA_COLUMNS = 512

_MAPP_LEVELS = 40
_CHROMA_LEVELS = 7
_FIRST_LEVEL = ord("0")


def describe_piece(
    piece: Piece,
    sdm: Sdm,
    hierarchy: Hierarchy,
    diagram: SnlDiagram,
    mapp: Floats,
    sections: dict[str, Sections | None],
    *,
    shingle: int,
    options: MappOptions,
) -> dict[str, Any]:
    """Return plain data for each picture. `sections` holds segmentations by name."""
    alpha = diagram.options.alpha
    # Other normalisations bend or stretch time, which then has no bars or seconds.
    in_time = diagram.options.normalisation == "length"
    return {
        "steps": piece.chroma.shape[1],
        "shingle": shingle,
        "clock": _clock(piece),
        "levels": _levels(sections),
        "notes": playable_notes(piece),
        "chroma": _chroma(piece.chroma),
        "sdm": _sdm(sdm),
        "hierarchy": _hierarchy(hierarchy),
        "stepsPerUnit": diagram.width / alpha if in_time else None,
        "snl": _snl(diagram),
        "mapp": {
            **_image(_shrunk(_shrunk(mapp).T).T, _MAPP_LEVELS),
            "times": [alpha * bound for bound in options.time_bounds],
            "longest": options.length_bounds[1],
        },
    }


def pack(description: dict[str, Any]) -> bytes:
    """Return deflated JSON in Base64, which a page can hold as it is and unpack when asked."""
    return base64.b64encode(zlib.compress(to_json(description, inf_nan_mode="null")))


def _clock(piece: Piece) -> dict[str, Any]:
    """Each step's bar and each edge's hundredth of a second, as differences, which deflate well."""
    in_bars = piece.bars is not None and (piece.grid == "notated" or piece.seconds is None)
    times = {
        "bars": piece.bars if in_bars else None,
        "hundredths": None if piece.seconds is None else np.rint(piece.seconds * 100),
    }
    return {
        name: np.diff(values.astype(np.int64), prepend=0).tolist()
        for name, values in times.items()
        if values is not None
    }


def _levels(levels: dict[str, Sections | None]) -> list[dict[str, Any]]:
    found = {name: level for name, level in levels.items() if level and level.labels}
    colours = label_colours(label for level in found.values() for label in level.labels)
    return [
        {
            "name": name,
            "edges": level.edges.round(2).tolist(),
            "labels": level.labels,
            "functions": level.functions,
            "keys": level.keys,
            "colours": [colours[label] for label in level.labels],
        }
        for name, level in found.items()
    ]


def _chroma(chroma: Floats) -> dict[str, Any] | None:
    """A column is a power of two of steps, so that any two pieces can be put on one scale."""
    dimensions, steps = chroma.shape
    if dimensions != 12 or not steps:
        return None
    span = 1 << ((steps - 1) // CHROMA_COLUMNS).bit_length()
    pooled = np.add.reduceat(np.maximum(chroma, 0), np.arange(0, steps, span), axis=1)
    peaks = pooled.max(axis=0)
    return {**_image(pooled / np.where(peaks > 0, peaks, 1), _CHROMA_LEVELS), "span": span}


def _sdm(sdm: Sdm) -> dict[str, Any]:
    """`runs` has three lists: start, lag and length, in units of `cell` shingles."""
    first, second, lengths = sdm.runs.T
    if len(first) <= MAX_MARKS or sdm.width <= GRID:
        return {"cell": 1, "runs": [first.tolist(), (second - first).tolist(), lengths.tolist()]}
    cell = -(-sdm.width // GRID)
    lags = (second - first + cell // 2) // cell * (GRID + 1)
    opened, closed = (
        np.bincount(lags + at, minlength=(GRID + 1) ** 2)
        for at in (first // cell, (first + lengths - 1) // cell + 1)
    )
    covered = np.cumsum(opened - closed) > 0
    starts, ends = np.flatnonzero(np.diff(covered, prepend=False)).reshape(-1, 2).T
    lags, places = np.divmod(starts, GRID + 1)
    return {"cell": cell, "runs": [places.tolist(), lags.tolist(), (ends - starts).tolist()]}


def _hierarchy(hierarchy: Hierarchy) -> dict[str, Any]:
    """Each row is [length, repeats, starts]. Of too many, the main ones are kept."""
    edges = np.append(np.flatnonzero(np.diff(hierarchy.rows, prepend=-1)), len(hierarchy.rows))
    total = len(edges) - 1
    chosen = np.arange(total) if total <= MAX_ROWS else _main_rows(hierarchy, edges)
    rows = []
    for row in chosen[_spread(len(chosen), MAX_ROWS)]:
        first, last = edges[row : row + 2].tolist()
        starts = hierarchy.starts[first:last]
        if len(starts) > GRID:
            starts = starts[_one_per_cell(starts * GRID // hierarchy.width)]
        rows.append([int(hierarchy.lengths[first]), last - first, starts.tolist()])
    return {"total": total, "rows": rows}


def _main_rows(hierarchy: Hierarchy, edges: Ints) -> Ints:
    """Leave out each row that lies inside a longer one whose repeats are spaced in the same way.

    Every part of a repeated section is a row too, so these are most rows, and say nothing new.
    """
    counts, firsts = np.diff(edges), hierarchy.starts[edges[:-1]].astype(np.int64)
    ends = firsts + hierarchy.lengths[edges[:-1]]
    offsets = np.add.reduceat(hierarchy.starts, edges[:-1], dtype=np.int64) - counts * firsts
    reach = hierarchy.starts[edges[1:] - 1] - firsts
    span = hierarchy.width + 1
    spacings = np.unique((offsets * span + reach) * span + counts, return_inverse=True)[1]
    order = np.argsort((spacings * span + firsts) * span - ends)
    furthest = np.maximum.accumulate((spacings * span + ends)[order])
    return np.sort(order[np.diff(furthest, prepend=-1) > 0])


def _snl(diagram: SnlDiagram) -> dict[str, Any]:
    """`times` is in thousandths of the time axis."""
    alpha, lengths = diagram.options.alpha, diagram.lengths
    times = np.rint(diagram.normalise(diagram.starts) * (1000 / alpha)).astype(np.int32)
    if len(times) > MAX_MARKS:
        side = GRID // 2
        kept = _one_per_cell(lengths * side // lengths.max() * (side + 1) + times * side // 1000)
        times, lengths = times[kept], lengths[kept]
    return {"alpha": alpha, "times": times.tolist(), "lengths": lengths.tolist()}


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int32)


def _one_per_cell(cells: Ints) -> Ints:
    """Return the place of the last item in each cell, without sorting millions of them."""
    places = np.full(cells.max() + 1, -1)
    np.maximum.at(places, cells, np.arange(len(cells)))
    return places[places >= 0]


def _shrunk(matrix: Floats) -> Floats:
    """Average neighbouring rows, to leave at most `MAPP_CELLS`."""
    count = min(len(matrix), MAPP_CELLS)
    if len(matrix) % count == 0:  # as by default, and several times as fast
        rows = len(matrix) // count
        return sum((matrix[row::rows] for row in range(1, rows)), matrix[::rows]) / np.float64(rows)
    edges = np.arange(count + 1) * len(matrix) // count
    return np.add.reduceat(matrix, edges[:-1]) / np.diff(edges)[:, None]


def _image(values: Floats, levels: int) -> dict[str, Any]:
    """One character for each cell, row by row, from "0" for zero to `levels` above for `peak`."""
    peak = float(values.max())
    cells = np.rint(np.maximum(values, 0) / (peak or 1) * levels).astype(np.uint8) + _FIRST_LEVEL
    rows, columns = values.shape
    return {
        "rows": rows,
        "columns": columns,
        "levels": levels,
        "peak": float(f"{peak:.4g}"),
        "cells": cells.tobytes().decode(),
    }
