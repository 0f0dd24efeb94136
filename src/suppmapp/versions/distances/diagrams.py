"""Exact Wasserstein and bottleneck distances between SE or SNL diagrams."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from suppmapp.arrays import Floats
from suppmapp.errors import LimitError, require
from suppmapp.options.diagram_distance import DiagramDistanceOptions
from suppmapp.versions.distances.matching import (
    CHEBYSHEV,
    EUCLIDEAN,
    MANHATTAN,
    Graph,
    list_edges,
    match_rows,
)
from suppmapp.versions.distances.transport import least_transport

MAX_POINTS = 50_000
MAX_CLOSE_PAIRS = 30_000_000
# Above order 1, time goes with the close pairs times the smaller diagram's points.
MAX_PAIRS_TIMES_POINTS = 100_000_000_000

# Each norm, and how far in it an SE point of length 1 is from the diagonal.
_NORMS = {
    "manhattan": (MANHATTAN, 1.0),
    "euclidean": (EUCLIDEAN, 0.5**0.5),
    "chebyshev": (CHEBYSHEV, 0.5),
}


def diagram_distance(
    a: ArrayLike,
    b: ArrayLike,
    *,
    kind: Literal["se", "snl"],
    options: DiagramDistanceOptions = DiagramDistanceOptions(),
) -> float:
    """Return the distance between two (points, 2) diagrams, either of which may be empty.

    Points are (start, end) for "se" and (normalised start, length) for "snl".
    """
    first, second = (weighted(points, kind=kind, options=options) for points in (a, b))
    return weighted_distance(first, second, options=options)


def weighted(
    diagram: ArrayLike, *, kind: Literal["se", "snl"], options: DiagramDistanceOptions
) -> Floats:
    """Return (points, 3), sorted: x, y, and what the point pays when unmatched."""
    require(kind in ("se", "snl"), 'kind must be "se" or "snl"')
    points = np.ascontiguousarray(diagram, float)
    require(not points.size or points.shape[1:] == (2,), "a diagram must have shape (points, 2)")
    require(np.isfinite(points).all(), "a diagram must hold finite numbers")
    points = points.reshape(-1, 2) * (options.time_weight if kind == "snl" else 1.0, 1.0)
    # As one complex number, a point sorts far faster than as a row.
    x, y = points[points.ravel().view(complex).argsort(kind="stable")].T
    to_zero = (y - x) * _NORMS[options.ground_norm][1] if kind == "se" else y
    require(to_zero.min(initial=0) >= 0, "a diagram has a point of negative length")
    return np.column_stack([x, y, (options.unmatched_weight * to_zero) ** _order(options)])


def weighted_distance(a: Floats, b: Floats, *, options: DiagramDistanceOptions, **_: str) -> float:
    """`diagram_distance`, of `weighted` diagrams."""
    bottleneck = options.metric == "bottleneck"
    order, norm = _order(options), _NORMS[options.ground_norm][0]
    if max(len(a), len(b)) > MAX_POINTS:
        if np.array_equal(a, b):
            return 0.0
        raise LimitError(
            f"a diagram has more than the limit of {MAX_POINTS:,} points for matching; "
            "use a lower threshold or a longer shingle"
        )
    if order == 1 and norm == MANHATTAN and not bottleneck:
        if math.isnan(distance := least_transport(a, b, MAX_CLOSE_PAIRS)):
            raise _too_many_pairs(MAX_CLOSE_PAIRS)
        return distance

    # In a fixed order, so that rounding does not depend on which came first.
    few, many = sorted((a, b), key=lambda points: (len(points), points[:, :2].tobytes()))
    if np.array_equal(few, many):
        return 0.0
    if bottleneck:
        # If each side can be served within a bound, both can at once (Mendelsohn and Dulmage).
        return max(_largest_cost(few, many, norm), _largest_cost(many, few, norm))
    return _total_cost(few, many, norm, order) ** (1 / order)


def _order(options: DiagramDistanceOptions) -> float:
    return 1.0 if options.metric == "bottleneck" else float(options.order)


def _too_many_pairs(limit: int) -> LimitError:
    return LimitError(
        f"two diagrams have more than the limit of {limit:,} pairs of points close "
        "enough to match; use a lower threshold, a longer shingle or a lower unmatched_weight"
    )


def _graph(a: Floats, b: Floats, norm: int, order: float) -> Graph:
    limit = MAX_CLOSE_PAIRS
    if order > 1:
        limit = min(limit, MAX_PAIRS_TIMES_POINTS // max(min(len(a), len(b)), 1))
    room = min(len(a) * len(b), limit)  # pages that are never written take no memory
    columns, costs = np.empty(room, np.int32), np.empty(room)
    bounds = list_edges(a, b, norm, order, columns, costs)
    if bounds[-1] > room:
        raise _too_many_pairs(limit)
    return Graph(bounds, columns, costs)


def _total_cost(a: Floats, b: Floats, norm: int, order: float) -> float:
    graph = _graph(a, b, norm, order)
    edges = match_rows(graph, a[:, 2].copy(), b[:, 2].copy(), False)
    matched = edges[edges >= 0]
    tolls = a[edges < 0, 2].sum() + np.delete(b[:, 2], graph.columns[matched]).sum()
    return float(graph.costs[matched].sum() + tolls)


def _largest_cost(a: Floats, b: Floats, norm: int) -> float:
    """The least bound within which every point of `a` can be matched or left out."""
    graph = _graph(a, b, norm, 1.0)
    edges = match_rows(graph, a[:, 2].copy(), b[:, 2].copy(), True)
    return float(np.concatenate([graph.costs[edges[edges >= 0]], a[edges < 0, 2]]).max(initial=0))
