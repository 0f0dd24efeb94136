"""The coarse search for a tempo and a key: pooled cells, and their best passage in every key.

Cells hold whole numbers, so their products are exact in any order. Indices are unsigned and results
are cast to 32 bits, or else Numba's loops would not vectorise.
"""

import numpy as np

from suppmapp.arrays import Floats, Ints, as_uint64
from suppmapp.jit import jit
from suppmapp.versions.alignment.lines import PITCH_CLASSES
from suppmapp.versions.alignment.paths import IMPOSSIBLE, LENGTH, UNIT, Costs

SEARCH = Costs(cell=0.25, bend=0.2, start=0.0)
# Cells along each piece in the search for the tempo. Any but the first must win by a margin.
TEMPO_CELLS = 56.0
HANDICAP = 0.75
TRITONE = PITCH_CLASSES // 2
# Before each key's columns stand two that no path crosses. Widths are rounded up to whole vectors.
_MARGIN, _LANES = 2, 4
_GREATEST_COSINE = 1.02  # since cells are rounded
_ROWS_BETWEEN_CHECKS = 4


@jit(error_model="numpy")
def pool(cells: Floats, count: int) -> Floats:
    """Return the sums of `count` equal stretches of (cells, dimensions), each of length LENGTH."""
    size, dimensions = cells.shape
    pooled, scales = np.zeros((count, dimensions), np.float32), np.empty(count, np.float32)
    end = 0.0
    for place in range(count):
        start, end = end, (place + 1) * size / count
        for cell in range(int(start), min(int(np.ceil(end)), size)):
            share = np.float32(min(end, cell + 1) - max(start, cell))
            for k in range(dimensions):
                pooled[place, k] += share * cells[as_uint64(cell), k]
    for place in range(count):
        square = np.float32(1e-6)
        for k in range(dimensions):
            square += pooled[place, k] * pooled[place, k]
        scales[place] = np.float32(LENGTH) / np.sqrt(square)
    for place in range(count):
        scale = scales[place]
        for k in range(dimensions):
            pooled[place, k] = np.rint(pooled[place, k] * scale)
    return pooled


@jit(fastmath=True)
def next_cosine(pooled: Floats) -> float:
    """Return how much pooled cells resemble their neighbours."""
    values, later, products, squares = pooled.ravel(), pooled[1:].ravel(), 0.0, 0.0
    for at in range(len(later)):
        products += values[at] * later[at]
    for at in range(len(values)):
        squares += values[at] * values[at]
    return products / max(squares, 1)


@jit()
def cell_counts(one: int, other: int, ratio: float, side: float) -> tuple[int, int]:
    """Return rows and columns in this ratio: `side` squared pairs, if the pieces have the cells."""
    rows = min(side / np.sqrt(ratio), one, other / ratio)
    return max(round(rows), 1), max(round(rows * ratio), 1)


@jit()
def tempo_and_keys(
    one: Floats, other: Floats, voices: int, ratios: Floats, key_cells: float
) -> tuple[float, Floats]:
    """Return the best of some ratios of the pieces' lengths, and the gain in each key at it.

    The first ratio is preferred.
    """
    ratio, best = ratios[0], 0.0
    for at in range(len(ratios) if len(ratios) > 1 else 0):
        rows, columns = cell_counts(len(one), len(other), ratios[at], TEMPO_CELLS)
        weight = (HANDICAP if at else 1) / (rows * columns) ** 0.25
        gains = best_passages(pool(one, rows), pool(other, columns), voices, SEARCH, best / weight)
        if weight * gains.max() > best:
            ratio, best = ratios[at], weight * gains.max()
    rows, columns = cell_counts(len(one), len(other), ratio, key_cells)
    return ratio, best_passages(pool(one, rows), pool(other, columns), voices, SEARCH, 0.0)


@jit()
def best_passages(
    rows: Floats, columns: Floats, voices: int, costs: Costs, to_beat: float
) -> Floats:
    """Return the gain of two pooled pieces' best single passage, with the columns in each key.

    Their first dimensions are the chroma of so many `voices`. Without any, there is only one key.
    The similarities are never held: one row at a time stays in the cache, with all keys end to end.
    The search stops, with less than `to_beat`, once not even a perfect rest could gain that much.
    """
    keys = PITCH_CLASSES if voices else 1
    width = -(-(len(columns) + _MARGIN) // _LANES) * _LANES
    size, bend = keys * width, np.int32(costs.bend * UNIT)
    weights, table = _folded(rows, columns, voices, width)
    tolls = np.full(width, np.float32(IMPOSSIBLE))
    tolls[_MARGIN : _MARGIN + len(columns)] = -np.int32(costs.cell * UNIT)
    unpitched, gains = np.empty(TRITONE * width, np.float32), np.empty(size, np.float32)
    scores, tops = np.zeros((3, size + _MARGIN), np.int32), np.zeros(size, np.int32)
    low, high = gains[: size // 2], gains[size // 2 :]
    one, two = as_uint64(1), as_uint64(2)
    for row in range(len(rows)):
        most = min(len(rows) - row, len(columns)) * (_GREATEST_COSINE - costs.cell)
        if most < to_beat and not row % _ROWS_BETWEEN_CHECKS and _greatest(tops) + most < to_beat:
            break
        if not row or weights.shape[1] > 2 * voices:
            _unpitched(weights, table, row, voices, tolls, unpitched if voices else gains)
        for voice in range(voices):
            _add_voice(weights, table, row, voice, unpitched, low, high)
        here, last, before = as_uint64(row % 3), as_uint64((row + 2) % 3), as_uint64((row + 1) % 3)
        for j in range(as_uint64(size)):
            bent = np.int32(max(scores[last, j], scores[before, j + one]) - bend)
            score = np.int32(max(scores[last, j + one], bent) + np.int32(gains[j]))
            scores[here, j + two] = max(score, np.int32(0))
            tops[j] = max(tops[j], score)
    best = np.empty(keys)
    for key in range(keys):
        best[key] = _greatest(tops[key * width : (key + 1) * width])
    return best


@jit()
def _greatest(scores: Ints) -> float:
    top = np.int32(0)
    for j in range(len(scores)):
        top = max(top, scores[j])
    return top / UNIT


@jit()
def _folded(rows: Floats, columns: Floats, voices: int, width: int) -> tuple[Floats, Floats]:
    """Return (rows, groups, 6) and (groups, 12 * width): the dimensions in groups of six.

    A voice gives two groups: the sums and the differences of pitch classes a tritone apart. The
    products of both add up to the similarity in one key, and their difference is that a tritone
    away, which halves the work. The columns hold all twelve pitch classes, so that each semitone
    of transposition only reads one `width` further on.
    """
    groups = -(-rows.shape[1] // TRITONE)
    weights = np.zeros((len(rows), groups, TRITONE), np.float32)
    table = np.zeros((groups, PITCH_CLASSES, width), np.float32)
    for at in range(rows.shape[1]):
        group, k = divmod(at, TRITONE)
        if group >= 2 * voices:
            for row in range(len(rows)):
                weights[row, group, k] = rows[row, at]
            for column in range(len(columns)):
                table[group, k, column + _MARGIN] = columns[column, at]
            continue
        low, sign = as_uint64(at - group % 2 * TRITONE), np.float32(-1 if group % 2 else 1)
        high, twin = low + as_uint64(TRITONE), k + TRITONE
        for row in range(len(rows)):
            weights[row, group, k] = np.float32(0.5) * (rows[row, low] + sign * rows[row, high])
        for column in range(len(columns)):
            value = columns[column, low] + sign * columns[column, high]
            table[group, k, column + _MARGIN] = value
            table[group, twin, column + _MARGIN] = sign * value
    return weights, table.reshape(groups, -1)


@jit(fastmath=True)
def _product(
    weights: tuple[float, ...], table: Floats, group: int, at: int, width: int
) -> np.float32:
    total = np.float32(0)
    for k in range(TRITONE):
        total += weights[k] * table[group, at + as_uint64(k) * width]
    return total


@jit()
def _six(weights: Floats, row: int, group: int) -> tuple[float, ...]:
    """As a tuple, which stays in registers."""
    a, b, c = weights[row, group, 0], weights[row, group, 1], weights[row, group, 2]
    return a, b, c, weights[row, group, 3], weights[row, group, 4], weights[row, group, 5]


@jit()
def _unpitched(
    weights: Floats, table: Floats, row: int, voices: int, tolls: Floats, out: Floats
) -> None:
    """Fill `out`, again and again, with the part of a row's gains that no key changes."""
    width = as_uint64(len(tolls))
    for j in range(width):
        out[j] = tolls[j]
    for group in range(2 * voices, len(table)):
        six = _six(weights, row, group)
        for j in range(width):
            out[j] += _product(six, table, as_uint64(group), j, width)
    for first in range(len(tolls), len(out), len(tolls)):
        for j in range(width):
            out[as_uint64(first) + j] = out[j]


@jit(fastmath=True)
def _add_voice(
    weights: Floats,
    table: Floats,
    row: int,
    voice: int,
    unpitched: Floats,
    low: Floats,
    high: Floats,
) -> None:
    """Add a voice's similarities to the gains in both halves of the keys, or to `unpitched`."""
    half, width = as_uint64(len(unpitched)), as_uint64(len(unpitched) // TRITONE)
    sums, differences = _six(weights, row, 2 * voice), _six(weights, row, 2 * voice + 1)
    for j in range(half):
        even = _product(sums, table, as_uint64(2 * voice), j, width)
        odd = _product(differences, table, as_uint64(2 * voice + 1), j, width)
        even += np.float32(0) if voice else unpitched[j]
        low[j] = (low[j] if voice else np.float32(0)) + (even + odd)
        high[j] = (high[j] if voice else np.float32(0)) + (even - odd)
