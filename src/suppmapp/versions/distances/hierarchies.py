"""Distances between aligned hierarchies (Kinnaird 2016) and their sub-hierarchies (2018).

Each is both sizes added, less twice the starts that the best pairing of rows has in common. That
equals the papers' matching with blanks, in whole numbers and without the padding.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from suppmapp.arrays import Ints
from suppmapp.errors import LimitError
from suppmapp.jit import jit
from suppmapp.representations.subhierarchies import Subhierarchies, pack_hierarchy

if TYPE_CHECKING:
    from suppmapp.repeats.hierarchy import Hierarchy

MAX_ROWS_OF_ONE_LENGTH = 10_000

_FAR = 2**60

# The arrays of `Subhierarchies`, in the order of its fields.
_Packed = tuple[Ints, Ints, Ints, Ints, Ints]


def hierarchy_distance(a: "Hierarchy", b: "Hierarchy") -> float:
    """Return the number of repeats that two hierarchies do not share: all, if widths differ."""
    if a.width != b.width:
        return float(len(a.starts) + len(b.starts))
    packed = pack_hierarchy(a), pack_hierarchy(b)
    if max(np.bincount(one.lengths).max(initial=0) for one in packed) > MAX_ROWS_OF_ONE_LENGTH:
        raise LimitError(
            f"a hierarchy has more than the limit of {MAX_ROWS_OF_ONE_LENGTH:,} rows of one length"
        )
    return subhierarchy_distance(*packed)


def subhierarchy_distance(a: Subhierarchies, b: Subhierarchies) -> float:
    """Return the AsH distance. It is undefined if either set is empty, and then infinite."""
    if not a or not b:
        return math.inf
    shared = _shared_by_sets(
        (a.widths, a.row_edges, a.lengths, a.start_edges, a.starts),
        (b.widths, b.row_edges, b.lengths, b.start_edges, b.starts),
    )
    return float(len(a.starts) + len(b.starts) - 2 * shared)


@jit()
def _shared_by_sets(a: _Packed, b: _Packed) -> int:
    """Starts in common under the best pairing of hierarchies of equal width."""
    total = i_end = j_end = 0
    while True:
        i, i_end, j, j_end = _next_runs(a[0], i_end, b[0], j_end)
        if i == i_end:
            return total
        gains = np.empty((i_end - i, j_end - j), np.int32)
        for first in range(i, i_end):
            for second in range(j, j_end):
                gains[first - i, second - j] = _shared_by_hierarchies(a, first, b, second)
        total += _best_pairing(gains)


@jit()
def _shared_by_hierarchies(a: _Packed, first: int, b: _Packed, second: int) -> int:
    """Starts in common under the best pairing of rows of equal length."""
    _, a_rows, a_lengths, a_edges, a_starts = a
    _, b_rows, b_lengths, b_edges, b_starts = b
    a_lengths, b_lengths = a_lengths[: a_rows[first + 1]], b_lengths[: b_rows[second + 1]]
    total, i_end, j_end = 0, int(a_rows[first]), int(b_rows[second])
    while True:
        i, i_end, j, j_end = _next_runs(a_lengths, i_end, b_lengths, j_end)
        if i == i_end:
            return total
        gains = np.zeros((i_end - i, j_end - j), np.int32)
        for row in range(i_end - i):
            for column in range(j_end - j):
                a_row, b_row = i + row, j + column
                x, y = a_edges[a_row], b_edges[b_row]
                while x < a_edges[a_row + 1] and y < b_edges[b_row + 1]:
                    gap = a_starts[x] - b_starts[y]
                    gains[row, column] += gap == 0
                    x += gap <= 0
                    y += gap >= 0
        total += _best_pairing(gains)


@jit()
def _next_runs(a: Ints, i: int, b: Ints, j: int) -> tuple[int, int, int, int]:
    """Where the next value that both sorted arrays hold begins and ends in each; empty if none.

    Not a generator, because Numba's cache breaks when two processes compile one at once.
    """
    while i < len(a) and j < len(b) and a[i] != b[j]:
        if a[i] < b[j]:
            i += 1
        else:
            j += 1
    i_end, j_end = i, j
    if i < len(a) and j < len(b):
        while i_end < len(a) and a[i_end] == a[i]:
            i_end += 1
        while j_end < len(b) and b[j_end] == b[j]:
            j_end += 1
    return i, i_end, j, j_end


@jit()
def _best_pairing(gains: Ints) -> int:
    """The largest sum of a one-to-one pairing of gains, none negative (the Hungarian method).

    There are too many tiny pairings to return to Python for SciPy's.
    """
    rows, columns = gains.shape
    flipped = rows > columns
    if flipped:
        rows, columns = columns, rows
    # The extra column is where each new row waits.
    work = np.zeros((5, columns + 1), np.int64)
    owners, prices, slack, before, settled = work[0], work[1], work[2], work[3], work[4]
    profits = np.zeros(rows, np.int64)
    owners[:] = -1
    for new in range(rows):
        column = columns
        owners[column] = new
        slack[:] = _FAR
        settled[:] = 0
        while owners[column] >= 0:
            settled[column] = 1
            row, step, nearest = owners[column], _FAR, -1
            for other in range(columns):
                if not settled[other]:
                    gain = gains[other, row] if flipped else gains[row, other]
                    loss = profits[row] + prices[other] - gain
                    if loss < slack[other]:
                        slack[other], before[other] = loss, column
                    if slack[other] < step or (slack[other] == step and owners[other] < 0):
                        step, nearest = slack[other], other
            for other in range(columns + 1):
                if settled[other]:
                    profits[owners[other]] -= step
                    prices[other] += step
                else:
                    slack[other] -= step
            column = nearest
        while column != columns:
            owners[column] = owners[before[column]]
            column = before[column]
    return profits.sum() + prices[:columns].sum()
