"""The best paths through the similarities of two pieces' cells.

Cells hold whole numbers and scores are integers. So a matrix product is exact in any order, a
path can be traced back by comparing scores, and the inner loops vectorise.
"""

from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints, as_uint64
from suppmapp.jit import jit

# The length of a pooled cell, and the similarity of two equal ones.
LENGTH = 256
UNIT = LENGTH**2
IMPOSSIBLE = -(2**30)


class Costs(NamedTuple):
    """What a path pays, in units of cosine similarity."""

    cell: float  # For each pair of cells that it takes: only greater similarity is a gain.
    bend: float  # For skipping a row or a column, as the tempo varies.
    start: float  # For each passage after the first, which may begin anywhere and in any key.


@jit()
def best_cover(similarities: Floats, costs: Costs) -> tuple[Ints, Floats]:
    """Cover the rows of (keys, rows, columns) with the passages that gain most in all.

    Passages may come in any order and use a column many times, as repeats do.

    Returns:
        The path as (cells, 4) passage, key, row and column, by rising row; and what each of its
        cells gains after all costs.
    """
    keys, rows, columns = similarities.shape
    cell, bend = np.int32(costs.cell * UNIT), np.int32(costs.bend * UNIT)
    start = np.int32(costs.start * UNIT)
    # The best score that ends at [key, row + 2, column + 2], and anywhere before [row].
    scores = np.empty((keys, rows + 2, columns + 2), np.int32)
    scores[:, :2] = IMPOSSIBLE
    scores[:, :, :2] = IMPOSSIBLE
    best = np.zeros(rows + 1, np.int32)
    for row in range(rows):
        top = best[row]
        fresh = max(np.int32(top - start), np.int32(0))
        for key in range(keys):
            here, wide, gains = (
                scores[key, row + 2, 2:],
                scores[key, row + 1],
                similarities[key, row],
            )
            straight, tall = wide[1:], scores[key, row, 1:]
            for j in range(columns):
                # The casts keep Numba from widening to 64 bits, which would halve the speed.
                before = max(straight[j], np.int32(max(wide[j], tall[j]) - bend), fresh)
                score = np.int32(before + np.int32(gains[j]) - cell)
                here[j] = score
                top = max(top, score)
        best[row + 1] = top

    path, gained = np.empty((rows, 4), np.int64), np.empty(rows)
    place, passage, row = rows, 0, rows
    while best[row] > (start if passage else 0):
        while best[row - 1] == best[row]:
            row -= 1
        end = np.argmax(scores[:, row + 1].copy().ravel())
        key, row, column = end // (columns + 2), row - 1, end % (columns + 2) - 2
        while True:
            place -= 1
            path[place, 0], path[place, 1], path[place, 2], path[place, 3] = (
                passage,
                key,
                row,
                column,
            )
            straight = scores[key, row + 1, column + 1]
            wide, tall = scores[key, row + 1, column], scores[key, row, column + 1]
            bent, fresh = max(wide, tall) - bend, max(np.int32(best[row] - start), np.int32(0))
            gain = similarities[key, row, column] - cell
            if fresh >= max(straight, bent):
                gained[place] = (gain - (start if fresh else 0)) / UNIT
                break
            gained[place] = (gain - (bend if bent > straight else 0)) / UNIT
            row -= 2 if bent > straight and tall > wide else 1
            column -= 2 if bent > straight and tall <= wide else 1
        passage += 1
    path[place:, 0] = passage - 1 - path[place:, 0]
    return path[place:], gained[place:]


@jit()
def spans(path: Ints) -> Ints:
    """Return (passages, 4): the start and end of each in the rows, then in the columns."""
    found, count = np.empty((len(path), 4), np.int64), 0
    for place in range(len(path)):
        if not place or path[place, 0] != path[place - 1, 0]:
            found[count, 0], found[count, 2] = path[place, 2], path[place, 3]
            count += 1
        found[count - 1, 1], found[count - 1, 3] = path[place, 2] + 1, path[place, 3] + 1
    return found[:count]


@jit()
def spreads(similarities: Floats, row_step: int, column_step: int) -> tuple[float, float]:
    """Return the root mean square of a grid of the cosines: of all, and of those that are not 0."""
    squares, count, sounding = 0.0, 0, 0
    for row in range(0, similarities.shape[0], row_step):
        for column in range(0, similarities.shape[1], column_step):
            value = np.float64(similarities[as_uint64(row), as_uint64(column)])
            squares, count, sounding = squares + value * value, count + 1, sounding + (value != 0)
    return np.sqrt(squares / count) / UNIT, np.sqrt(squares / max(sounding, 1)) / UNIT
