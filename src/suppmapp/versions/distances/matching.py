"""The cheapest partial matching of two sets of points, by shortest augmenting paths.

A point left unmatched pays its *toll*, so only pairs that cost less than their two tolls are
edges. SciPy's dense assignment takes minutes on diagrams of thousands of points.
"""

import heapq
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints, as_uint64
from suppmapp.jit import jit

MANHATTAN, EUCLIDEAN, CHEBYSHEV = range(3)


class Graph(NamedTuple):
    """Row r's edges are `bounds[r]` to `bounds[r + 1]` of `columns` and `costs`."""

    bounds: Ints
    columns: Ints
    costs: Floats


@jit()
def list_edges(a: Floats, b: Floats, norm: int, order: float, columns: Ints, costs: Floats) -> Ints:
    """Write the edges between (points, 3) arrays of x, y and toll, and return their `bounds`.

    Costs are distances to the power `order`. If `columns` is too short, the last bound says so.
    """
    bounds = np.zeros(len(a) + 1, np.int64)
    count, reach = 0, np.empty(len(b))
    for column in range(len(b)):
        reach[column] = b[column, 2] ** (1 / order)
    for row in range(len(a)):
        own_reach = a[row, 2] ** (1 / order)
        for column in range(len(b)):
            across, up = abs(a[row, 0] - b[column, 0]), abs(a[row, 1] - b[column, 1])
            if norm == MANHATTAN:
                cost = across + up
            elif norm == EUCLIDEAN:
                cost = np.sqrt(across * across + up * up)
            else:
                cost = max(across, up)
            if order != 1:
                if cost > own_reach + reach[column]:
                    continue  # spares the power
                cost = cost * cost if order == 2 else cost**order
            if cost < a[row, 2] + b[column, 2]:
                if count == len(columns):
                    bounds[-1] = count + 1
                    return bounds
                columns[count], costs[count] = column, cost
                count += 1
        bounds[row + 1] = count
    return bounds


@jit()
def match_rows(graph: Graph, tolls: Floats, column_tolls: Floats, bottleneck: bool) -> Ints:
    """Return each row's edge, or -1, in the matching with the least sum of costs and tolls.

    With `bottleneck`, the matching keeps the largest cost or toll of a *row* as low as it can.
    """
    bounds, columns, costs = graph
    count = len(column_tolls)
    edges = np.full(len(tolls), -1)
    owners = np.full(count, -1)
    # What taking a column adds to a path: at first it saves its toll, until rows compete for it.
    prices = -column_tolls
    reach = np.full(count, np.inf)
    settled = np.zeros(count, np.bool_)
    from_row, from_edge, touched = np.empty((3, count), np.int64)
    largest = 0.0

    for new in np.argsort(-tolls, kind="mergesort"):
        # A path ends at a free column or by leaving a row unmatched.
        best, last_row, last_edge = np.inf, -1, -1
        row, so_far, seen = new, largest, 0
        frontier = [(np.inf, np.int64(-1))]
        while True:
            through = max(so_far, tolls[row]) if bottleneck else so_far + tolls[row]
            if through < best:
                best, last_row, last_edge = through, row, -1
            for edge in range(bounds[row], bounds[row + 1]):
                target, cost = as_uint64(columns[as_uint64(edge)]), costs[as_uint64(edge)]
                through = max(so_far, cost) if bottleneck else so_far + cost + prices[target]
                if through >= min(best, reach[target]) or settled[target]:
                    continue
                if owners[target] < 0:
                    best, last_row, last_edge = through, row, edge
                    continue
                if reach[target] == np.inf:
                    touched[seen] = target
                    seen += 1
                reach[target], from_row[target], from_edge[target] = through, row, edge
                heapq.heappush(frontier, (through, np.int64(target)))

            so_far, column = heapq.heappop(frontier)
            while so_far < best and settled[column]:
                so_far, column = heapq.heappop(frontier)
            if so_far >= best:
                break
            settled[column] = True
            row = owners[column]
            if not bottleneck:
                so_far -= costs[edges[row]] + prices[column]

        if bottleneck:
            largest = best
        for column in touched[:seen]:
            if settled[column]:
                prices[column] += best - reach[column]
            reach[column], settled[column] = np.inf, False
        while True:
            given_up, edges[last_row] = edges[last_row], last_edge
            if last_edge >= 0:
                owners[columns[last_edge]] = last_row
            if last_row == new:
                break
            last_row, last_edge = from_row[columns[given_up]], from_edge[columns[given_up]]
    return edges
