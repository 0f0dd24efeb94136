"""Compiled passes along the diagonals of a likeness matrix, where repeats lie.

Likeness is symmetric, so what a cell's row holds is gathered down its column, which vectorises.
"""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit

SPANS = (1, 2, 4, 8)  # bars
LOOPS = (2, 4, 8, 16)  # bars
# A link grows with the sixth power of likeness, and is weak below this one.
WEAK_LINK = 0.42
# A transposed match is judged over this many bars, and must fit this much better than in key.
TRANSPOSED_BARS, TRANSPOSED_LIKENESS, TRANSPOSED_MARGIN = 8, 0.35, 0.15
_inner = jit(fastmath=True, forceinline=True, error_model="numpy")


@_inner
def _greater(kept: float, new: float) -> float:
    """Storing a plain `max` compiles to a masked store, which takes five times as long."""
    return kept + max(new - kept, np.float32(0))  # type: ignore[operator]


@jit(fastmath=True)
def diagonal_sums(matrix: Floats, margin: int, apart: int) -> Floats:
    """Return at [margin + i, margin + j] the sum of the entries before [i, j] on its diagonal.

    Those outside the matrix count as 0, and so do those of cells that are less than `apart` apart.
    """
    count, size = len(matrix), len(matrix) + 2 * margin
    sums = np.zeros((size, size), np.float32)
    for row in range(size - margin - 1):
        earlier, later = sums[margin + row], sums[margin + row + 1, 1:]
        for column in range(size - 1):
            later[column] = earlier[column]
        if row < count:
            own, inner = matrix[row], later[margin:]
            for column in range(count):
                inner[column] += own[column]
            for column in range(max(row + 1 - apart, 0), min(row + apart, count)):
                inner[column] = 0
    return sums


@_inner
def _means(sums: Floats, row: int, before: int, span: int, found: Floats, least: float = 0) -> None:
    """Find a row's mean likeness, or the `least`, over `span` cells from `before` earlier on."""
    first = (len(sums) - len(found)) // 2 - before
    earlier, later = sums[first + row, first:], sums[first + row + span, first + span :]
    share = np.float32(1 / span)
    for column in range(len(found)):
        found[column] = max((later[column] - earlier[column]) * share, np.float32(least))


@jit(fastmath=True)
def diagonal_means(sums: Floats, rows: int, count: int, span: int, before: int) -> Floats:
    found = np.empty((rows, count), np.float32)
    for row in range(rows):
        _means(sums, row, before, span, found[row], -1)
    return found


@_inner
def _raise(best: Floats, values: Floats, start: int, end: int) -> None:
    start, end = max(start, 0), max(end, 0)
    best, values = best[start:end], values[start:end]
    for column in range(len(best)):
        best[column] = _greater(best[column], values[column])


@jit(fastmath=True)
def repeats(sums: Floats, count: int, bar: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Compare the passages that start with each cell, and those that end before it, with all.

    Returns:
        best: (spans, 2, 2, cells) for either passage, its best match earlier and later.
        excess: (spans, 2, cells) by how much a match at most beats half as long a one on the
            cell's other side.
        echoes: (spans, 3, cells) the sums of either's fourth powers, and of their product's square.
        loops: (loops, 2, cells) the best match at about each distance, later and earlier.
    """
    best = np.zeros((len(SPANS), 2, 2, count), np.float32)
    excess = np.zeros((len(SPANS), 2, count), np.float32)
    echoes = np.zeros((len(SPANS), 3, count), np.float32)
    loops = np.zeros((len(LOOPS), 2, count), np.float32)
    means = np.zeros((len(SPANS), 2, count), np.float32)
    for row in range(-SPANS[-1] * bar, count + SPANS[-1] * bar):
        for place, bars in enumerate(SPANS):
            span = bars * bar
            for side in range(2):
                if not -span < row - side * span < count:
                    continue
                own, total = means[place, side], echoes[place, side]
                _means(sums, row, side * span, span, own)
                _raise(best[place, side, 0], own, row + 1, count)
                _raise(best[place, side, 1], own, 0, row + 1)
                for column in range(count):
                    total[column] += (own[column] * own[column]) ** 2
            if not 0 <= row < count:
                continue
            if not row:
                means[place, 1] = 0
            ahead, behind, both = means[place, 0], means[place, 1], echoes[place, 2]
            for column in range(count):
                both[column] += (ahead[column] * behind[column]) ** 2
            for side in range(2 * (place > 0)):
                own, half, most = (
                    means[place, side],
                    means[place - 1, 1 - side],
                    excess[place, side],
                )
                for column in range(count):
                    most[column] = _greater(most[column], own[column] - half[column])
        for place in range(len(LOOPS) * (0 <= row < count)):
            near, far = 3 * LOOPS[place] * bar // 4, 3 * LOOPS[place] * bar // 2
            ahead = means[min(place + 1, len(SPANS) - 1), 0]
            _raise(loops[place, 0], ahead, row + 1 - far, row + 1 - near)
            _raise(loops[place, 1], ahead, row + near, row + far)
    return best, excess, echoes, loops


@jit(fastmath=True)
def link(sums: Floats, sounds: Floats, bar: int, links: Floats) -> None:
    """Fill (3, cells, cells) links by the passages ahead, behind, and around with like `sounds`."""
    count = len(sounds)
    short = np.zeros(count, np.float32)
    for row in range(count):
        _means(sums, row, 0, 4 * bar, links[0, row])
        _means(sums, row, 4 * bar, 4 * bar, links[1, row])
        around, sound = links[2, row], sounds[row]
        _means(sums, row, 4 * bar, 8 * bar, around)
        _means(sums, row, bar, 2 * bar, short)
        for column in range(count):
            around[column] = (around[column] + short[column]) * (sound[column] + np.float32(0.5))
        for kind in range(3):
            own, total = links[kind, row], np.float32(WEAK_LINK**6)
            for column in range(count):
                own[column] = own[column] ** 6
                total += own[column]
            share = np.float32(1) / total
            for column in range(count):
                own[column] *= share


@jit(fastmath=True)
def best_keys(cosines: Floats) -> Ints:
    """Turn (keys, bars, bars) into the key in which the passage around each pair fits, or 0."""
    bars, span = cosines.shape[1], TRANSPOSED_BARS
    best, keys = np.zeros((bars, bars), np.float32), np.zeros((bars, bars), np.int32)
    fits, ending = np.zeros(bars, np.float32), np.zeros(bars, np.float32)
    for key in range(len(cosines)):
        sums = diagonal_sums(cosines[key], span, 0)
        for row in range(bars):
            # The better of the stretches that a pair of bars starts and that it ends.
            _means(sums, row, 0, span, fits)
            _means(sums, row, span - 1, span, ending)
            most, chosen = best[row], keys[row]
            for column in range(bars):
                fit = max(fits[column], ending[column])
                if not key:
                    most[column] = max(fit + TRANSPOSED_MARGIN, TRANSPOSED_LIKENESS)
                else:
                    chosen[column] += (fit > most[column]) * (key - chosen[column])
                    most[column] = _greater(most[column], fit)
    return keys


@jit(fastmath=True)
def transposed(in_key: Floats, keys: Ints, moved: Floats) -> Floats:
    """Return `in_key` with pairs of bars in their `keys`. `moved` is (keys, cells, any)."""
    count, bar, any_key = len(in_key), moved.shape[1] // len(keys), in_key.copy()
    for row in range(len(keys)):
        for column in range(len(keys)):
            key = keys[row, column]
            for i in range(row * bar, min((row + 1) * bar, count) * (key > 0)):
                for j in range(column * bar, min((column + 1) * bar, count)):
                    total = np.float32(0)
                    for place in range(moved.shape[2]):
                        total += moved[key, i, place] * moved[0, j, place]
                    any_key[i, j] = total
    return any_key


@jit(fastmath=True)
def overlaid(any_key: Floats, in_key: Floats, cuts: Ints, lengths: Ints, bar: int) -> Floats:
    """Return (4, sections, sections): likeness when laid over each other, give or take a frame.

    That is flush at their starts, at their ends, at their starts in key, and over four bars.
    """
    count, last = len(any_key), any_key.size - 1
    anyhow, plain = any_key.reshape(-1), in_key.reshape(-1)
    found = np.full((4, len(cuts), len(cuts)), -np.inf, np.float32)
    for own in range(len(cuts)):
        for other in range(len(cuts)):
            length = min(lengths[own], lengths[other])
            head = min(length, 4 * bar)
            late = (lengths[own] - length) * count + lengths[other] - length
            for shift in range(-(bar // 4), bar // 4 + 1):
                starts = ends = keyed = heads = 0.0
                for step in range(length):
                    entry = (cuts[own] + step) * count + cuts[other] + step + shift
                    starts += anyhow[min(max(entry, 0), last)]
                    ends += anyhow[min(max(entry + late, 0), last)]
                    keyed += plain[min(max(entry, 0), last)]
                    heads = starts if step < head else heads
                means = starts / length, ends / length, keyed / length, heads / head
                for kind in range(4):
                    found[kind, own, other] = max(found[kind, own, other], means[kind])
    return found


@jit(fastmath=True)
def peaks(matrix: Floats, cuts: Ints) -> Floats:
    """Return (sections, cells): the greatest of each section's rows."""
    found, section = np.full((len(cuts), len(matrix)), -1, np.float32), 0
    for row in range(len(matrix)):
        section += section + 1 < len(cuts) and row == cuts[section + 1]
        _raise(found[section], matrix[row], 0, len(matrix))
    return found
