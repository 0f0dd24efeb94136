"""The compiled core of `alignment`: pooling steps into cells, and the best path through them.

Cells are float32 (dimensions, cells). A path gives each cell of one piece, a row, at most one cell
of the other, a column. Scores are integers, so a path can be traced back by exact comparison and
the inner loop vectorises.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from suppmapp.arrays import Floats, Ints

UNIT = 4096
IMPOSSIBLE = -(2**29)


class Costs(NamedTuple):
    """What a path pays, in units of cosine similarity."""

    cell: float  # For each row that it takes: only greater similarity is a gain.
    bend: float  # For staying in a column or skipping one, as the tempo varies.
    start: float  # For beginning a passage, in any column.


@njit(cache=True)
def pool(sums: Floats, width: float, count: int, floor: float) -> Floats:
    """Return `count` means of `width` steps each, from (dimensions, steps + 1) running sums.

    They are scaled to length 1, but those shorter than `floor` stay short in proportion.
    """
    dimensions, edges = sums.shape
    cells = np.empty((dimensions, count), dtype=np.float32)
    before = np.zeros(dimensions)
    for cell in range(count):
        edge = min((cell + 1) * width, edges - 1)
        step = min(int(edge), edges - 2)
        square = 0.0
        for k in range(dimensions):
            total = sums[k, step] + (edge - step) * (sums[k, step + 1] - sums[k, step])
            cells[k, cell] = total - before[k]
            square += (total - before[k]) ** 2
            before[k] = total
        scale = 1 / max(np.sqrt(square), floor * width)
        for k in range(dimensions):
            cells[k, cell] *= scale
    return cells


@njit(cache=True)
def best_path(
    rows: Floats, columns: Floats, costs: Costs, min_lag: int
) -> tuple[Ints, Ints, Floats]:
    """Cover the rows with the passages of the columns that gain most in all.

    Passages may come in any order and use a column many times, as repeats do. With a positive
    `min_lag`, a row takes only columns at least that far before it.

    Returns:
        For each row: its column; its passage, numbered from 1 for the last; and its gain after
        the costs of cell and bend. Outside passages these are -1, 0 and 0.
    """
    scores, best = _fill(rows, columns, 0, costs, min_lag)
    bend, start = int(costs.bend * UNIT), int(costs.start * UNIT)
    count = rows.shape[1]
    path = np.full(count, -1)
    passages = np.zeros(count, dtype=np.int64)
    gains = np.zeros(count)
    column = -1
    passage = 0
    for row in range(count - 1, -1, -1):
        if column < 0:
            if best[row + 1] == best[row]:
                continue
            column = 0
            while scores[row + 1, column + 2] != best[row + 1]:
                column += 1
            passage += 1
        path[row], passages[row] = column, passage
        score = scores[row + 1, column + 2]
        skipped, straight, stayed = (
            scores[row, column],
            scores[row, column + 1],
            scores[row, column + 2],
        )
        bent, fresh = max(skipped, stayed) - bend, best[row] - start
        if straight >= max(bent, fresh):
            score -= straight
            column -= 1
        elif bent >= fresh:
            score -= bent + bend
            column -= 2 if skipped >= stayed else 0
        else:
            score -= fresh
            column = -1
        gains[row] = score / UNIT
    return path, passages, gains


@njit(cache=True)
def mean_gain(a: Floats, b: Floats, shift: int, costs: Costs) -> float:
    """Return the gain per row of the best paths both ways, with a raised by `shift` dimensions."""
    forth = _fill(a, b, shift, costs, 0)[1][-1] / a.shape[1]
    back = _fill(b, a, -shift, costs, 0)[1][-1] / b.shape[1]
    return (forth + back) / (2 * UNIT)


@njit(cache=True)
def _fill(
    rows: Floats, columns: Floats, shift: int, costs: Costs, min_lag: int
) -> tuple[Ints, Ints]:
    """Return the best score that ends at [row + 1, column + 2], and the best up to [row + 1]."""
    dimensions, count = rows.shape
    width = columns.shape[1]
    cell, bend = np.int32(costs.cell * UNIT), np.int32(costs.bend * UNIT)
    scores = np.full((count + 1, width + 2), IMPOSSIBLE, dtype=np.int32)
    best = np.zeros(count + 1, dtype=np.int32)
    similarities = np.empty(width, dtype=np.float32)
    for row in range(count):
        allowed = min(row + 1 - min_lag, width) if min_lag else width
        for j in range(allowed):
            similarities[j] = 0
        for k in range(dimensions):
            value = rows[k, row] * np.float32(UNIT)
            other = columns[(k + shift) % dimensions]
            for j in range(allowed):
                similarities[j] += value * other[j]
        # The casts keep Numba from widening to 64 bits, which would halve the speed.
        above, here = scores[row], scores[row + 1]
        top = best[row]
        fresh = np.int32(top - int(costs.start * UNIT))
        for j in range(allowed):
            bent = np.int32(max(above[j], above[j + 2]) - bend)
            score = np.int32(max(above[j + 1], bent, fresh) + np.int32(similarities[j]) - cell)
            here[j + 2] = score
            top = max(top, score)
        best[row + 1] = top
    return scores, best
