import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from suppmapp.errors import LimitError, ParameterError
from suppmapp.options.diagram_distance import DiagramDistanceOptions
from suppmapp.versions.distances import diagrams as module
from suppmapp.versions.distances.diagrams import diagram_distance

POWERS = {"manhattan": 1, "euclidean": 2, "chebyshev": np.inf}

repeats = st.lists(st.tuples(st.integers(0, 6), st.integers(1, 9)), max_size=4)
all_options = st.builds(
    DiagramDistanceOptions,
    metric=st.sampled_from(["wasserstein", "bottleneck"]),
    order=st.sampled_from([1, 1.5, 2, 4]),
    ground_norm=st.sampled_from(list(POWERS)),
    time_weight=st.sampled_from([0, 1, 10]),
    unmatched_weight=st.sampled_from([0.1, 0.5, 1]),
)


def diagram(starts_and_lengths, kind):
    starts, lengths = np.reshape(starts_and_lengths, (-1, 2)).T
    return np.column_stack([starts, starts + lengths] if kind == "se" else [starts / 7, lengths])


def brute_force(a, b, kind, options):
    def apart(p, q):
        weights = (options.time_weight if kind == "snl" else 1, 1)
        return np.linalg.norm((p - q) * weights, POWERS[options.ground_norm])

    def alone(p):
        foot = np.array([p[0], 0]) if kind == "snl" else np.full(2, p.mean())
        return options.unmatched_weight * apart(p, foot)

    between = [[apart(p, q) for q in b] + [alone(p)] for p in a]
    left_out = [alone(q) for q in b]
    best = np.inf
    for partners in itertools.product(range(-1, len(b)), repeat=len(a)):
        if all(partners.count(j) <= 1 for j in range(len(b))):
            costs = [between[i][j] for i, j in enumerate(partners)]
            costs += [cost for j, cost in enumerate(left_out) if j not in partners]
            power = np.inf if options.metric == "bottleneck" else options.order
            best = min(best, np.linalg.norm([0, *costs], power))
    return best


@pytest.mark.parametrize("kind", ["se", "snl"])
@given(repeats, repeats, all_options)
def test_equals_a_brute_force_matching(kind, first, second, options):
    a, b = diagram(first, kind), diagram(second, kind)
    found = diagram_distance(a, b, kind=kind, options=options)
    assert found == pytest.approx(brute_force(a, b, kind, options))
    assert found == diagram_distance(b[::-1], a, kind=kind, options=options)


@pytest.mark.parametrize("seed", range(24))
def test_equals_a_dense_assignment_on_larger_diagrams(seed):
    rng = np.random.default_rng(seed)
    a, b = (diagram(rng.integers(1, 30, (rng.integers(40, 90), 2)), "se") for _ in range(2))
    weight, order = rng.choice([0.1, 1]), rng.choice([1, 2])
    costs = np.zeros((len(a) + len(b),) * 2)
    costs[: len(a), : len(b)] = cdist(a, b, "cityblock")
    costs[: len(a), len(b) :] = weight * np.diff(a)
    costs[len(a) :, : len(b)] = weight * np.diff(b).T

    def least_sum(matrix):
        return matrix[linear_sum_assignment(matrix)].sum()

    def found(**settings):
        options = DiagramDistanceOptions(unmatched_weight=weight, **settings)
        return diagram_distance(a, b, kind="se", options=options)

    assert found(order=order) == pytest.approx(least_sum(costs**order) ** (1 / order))
    bound = next(bound for bound in np.unique(costs) if not least_sum(costs > bound))
    assert found(metric="bottleneck") == bound


def test_a_shared_point_may_move_at_order_two():
    a, b = [[0, 50], [1, 50]], [[1, 50], [2, 50]]
    options = DiagramDistanceOptions(order=2, time_weight=1)
    assert diagram_distance(a, b, kind="snl", options=options) == pytest.approx(2**0.5)


@pytest.mark.parametrize("points", [[[0, np.nan]], [[5, 3]], [[1, 2, 3]], [1, 2]])
def test_refuses_what_is_not_a_diagram(points):
    with pytest.raises(ParameterError, match="diagram"):
        diagram_distance(points, [], kind="se")


@pytest.mark.parametrize("limit", ["MAX_POINTS", "MAX_CLOSE_PAIRS"])
def test_names_its_limits(monkeypatch, limit):
    monkeypatch.setattr(module, limit, 2)
    points = np.array([[0, 90], [1, 90], [2, 90]])
    with pytest.raises(LimitError, match="limit of 2 "):
        diagram_distance(points, points + 1, kind="se")


@pytest.mark.parametrize(
    "setting",
    [
        {"metric": "l2"},
        {"order": 0.5},
        {"ground_norm": 2},
        {"time_weight": -1},
        {"unmatched_weight": 0},
    ],
)
def test_refuses_options_out_of_range(setting):
    with pytest.raises(ParameterError, match=next(iter(setting))):
        DiagramDistanceOptions(**setting)


def test_higher_orders_allow_fewer_pairs(monkeypatch):
    monkeypatch.setattr(module, "MAX_PAIRS_TIMES_POINTS", 24)
    points = np.array([[0, 90], [1, 90], [2, 90]])
    with pytest.raises(LimitError, match="limit of 8 pairs"):
        diagram_distance(points, points + 1, kind="se", options=DiagramDistanceOptions(order=2))
