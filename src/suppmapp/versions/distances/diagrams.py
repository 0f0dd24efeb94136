"""Exact Wasserstein and bottleneck distances between SE or SNL diagrams."""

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

MAX_POINTS = 50_000
MAX_CLOSE_PAIRS = 30_000_000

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
    require(kind in ("se", "snl"), 'kind must be "se" or "snl"')
    bottleneck = options.metric == "bottleneck"
    order = 1.0 if bottleneck else float(options.order)
    norm, to_diagonal = _NORMS[options.ground_norm]

    def with_tolls(diagram: Floats) -> Floats:
        """Add a column for what each point pays when unmatched."""
        x, y = diagram.T
        if kind == "se":
            to_zero = (y - x) * to_diagonal
        else:
            x, to_zero = x * options.time_weight, y
        require((to_zero >= 0).all(), "a diagram has a point of negative length")
        return np.column_stack([x, y, (options.unmatched_weight * to_zero) ** order])

    # At order 1 alone, a shared point is always best matched to itself.
    few, many = map(with_tolls, _in_fixed_order(a, b, drop_shared=order == 1 and not bottleneck))
    if np.array_equal(few, many):
        return 0.0
    if max(len(few), len(many)) > MAX_POINTS:
        raise LimitError(
            f"a diagram has more than the limit of {MAX_POINTS:,} points for matching; "
            "use a lower threshold or a longer shingle"
        )
    if bottleneck:
        # If each side can be served within a bound, both can at once (Mendelsohn and Dulmage).
        return max(_largest_cost(few, many, norm), _largest_cost(many, few, norm))
    return _total_cost(few, many, norm, order) ** (1 / order)


def _in_fixed_order(a: ArrayLike, b: ArrayLike, *, drop_shared: bool) -> list[Floats]:
    """Sort the points, and the diagrams by size, so that rounding never depends on their order."""
    first, second = _as_complex(a), _as_complex(b)
    points, names = np.unique(np.concatenate([first, second]), return_inverse=True)
    counts = [
        np.bincount(part, minlength=len(points))
        for part in (names[: len(first)], names[len(first) :])
    ]
    shared = np.minimum(*counts) if drop_shared else 0
    diagrams = [points.repeat(count - shared).view(float).reshape(-1, 2) for count in counts]
    return sorted(diagrams, key=lambda diagram: (len(diagram), diagram.tobytes()))


def _as_complex(diagram: ArrayLike) -> np.ndarray:
    """One number per point, which sorts far faster than a row does."""
    points = np.ascontiguousarray(diagram, float)
    require(not points.size or points.shape[1:] == (2,), "a diagram must have shape (points, 2)")
    require(np.isfinite(points).all(), "a diagram must hold finite numbers")
    return points.ravel().view(complex)


def _graph(a: Floats, b: Floats, norm: int, order: float) -> Graph:
    room = min(len(a) * len(b), MAX_CLOSE_PAIRS)  # pages that are never written take no memory
    columns, costs = np.empty(room, np.int32), np.empty(room)
    bounds = list_edges(a, b, norm, order, columns, costs)
    if bounds[-1] > room:
        raise LimitError(
            f"two diagrams have more than the limit of {MAX_CLOSE_PAIRS:,} pairs of points close "
            "enough to match; use a lower threshold, a longer shingle or a lower unmatched_weight"
        )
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
