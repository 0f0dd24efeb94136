import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import hierarchy_of, reference_rows
from scipy.optimize import linear_sum_assignment

from suppmapp.errors import LimitError
from suppmapp.representations import subhierarchies as module
from suppmapp.representations.subhierarchies import subhierarchies
from suppmapp.versions.distances.hierarchies import hierarchy_distance, subhierarchy_distance

random_rows = st.lists(
    st.tuples(st.integers(1, 2), st.sets(st.integers(0, 7), min_size=2).map(sorted).map(tuple)),
    max_size=12,
).map(sorted)


def padded_matching(first, second, cost, size):
    costs = np.zeros((max(len(first), len(second)),) * 2)
    costs[: len(first), len(second) :] = np.array([size(item) for item in first])[:, None]
    costs[len(first) :, : len(second)] = [size(item) for item in second]
    for (i, a), (j, b) in itertools.product(enumerate(first), enumerate(second)):
        costs[i, j] = cost(a, b)
    return costs[linear_sum_assignment(costs)].sum()


def matching_per_key(first, second, cost, size):
    return sum(
        padded_matching(*([v for k, v in side if k == key] for side in (first, second)), cost, size)
        for key in {key for key, _ in [*first, *second]}
    )


def literal_distance(first, second):
    return matching_per_key(first, second, lambda a, b: len(set(a) ^ set(b)), len)


def literal_subhierarchies(rows):
    found = set()
    for width, origin in ((width, origin) for width, origins in rows for origin in origins):
        inner = [
            (length, tuple(s - origin for s in starts if origin <= s <= origin + width - length))
            for length, starts in rows
            if length < width
        ]
        if kept := tuple(sorted(row for row in inner if len(row[1]) > 1)):
            found.add((width, kept))
    return found


def test_worked_example_of_hierarchies():
    x = [(4, (0, 8)), (4, (4, 12, 20)), (8, (0, 8))]
    y = [(4, (4, 12)), (6, (0, 10))]
    assert hierarchy_distance(hierarchy_of(x, 24), hierarchy_of(y, 24)) == 7
    assert hierarchy_distance(hierarchy_of(x, 24), hierarchy_of(y, 25)) == 11


def test_worked_example_of_subhierarchies():
    x = subhierarchies(hierarchy_of([(2, (0, 4, 10, 14, 20)), (3, (6, 16)), (9, (0, 10))], 24))
    y = subhierarchies(hierarchy_of([(2, (0, 5, 10, 15)), (9, (0, 10))], 20))
    assert (x.widths.tolist(), x.lengths.tolist(), x.starts.tolist()) == ([9], [2], [0, 4])
    assert subhierarchy_distance(x, y) == 2


@pytest.mark.parametrize("rows", [[], [(4, (0, 8))], [(2, (0, 8)), (4, (0, 8))]])
def test_no_inner_repeats_give_an_empty_set_that_matches_nothing(rows):
    empty = subhierarchies(hierarchy_of(rows, 12))
    assert not empty
    assert subhierarchy_distance(empty, empty) == math.inf


@given(random_rows, random_rows)
def test_hierarchy_distance_equals_the_padded_matching(first, second):
    a, b = hierarchy_of(first, 10), hierarchy_of(second, 10)
    assert hierarchy_distance(a, b) == hierarchy_distance(b, a) == literal_distance(first, second)


@pytest.fixture(scope="module")
def published(shared):
    rows, widths = reference_rows(shared / "reference/published-hierarchies.csv")
    ids = sorted({name for name, _, _ in widths})

    def at(*setting):
        return [rows[name, *setting] for name in ids]

    return at


def test_subhierarchy_distance_equals_the_definition_on_real_pieces(published):
    pieces = [rows for rows in published(6, 0.05)[:16] if literal_subhierarchies(rows)]
    literal = [literal_subhierarchies(rows) for rows in pieces]
    packed = [subhierarchies(hierarchy_of(rows, 1000)) for rows in pieces]
    assert [len(found) for found in packed] == [len(found) for found in literal]
    for i, j in itertools.pairwise(range(len(pieces))):
        expected = matching_per_key(
            literal[i], literal[j], literal_distance, lambda rows: sum(len(s) for _, s in rows)
        )
        assert subhierarchy_distance(packed[i], packed[j]) == expected
        assert subhierarchy_distance(packed[j], packed[i]) == expected


@pytest.mark.parametrize(("setting", "empty"), [((6, 0.05), 15), ((12, 0.01), 68)])
def test_as_many_published_pieces_are_empty_as_in_the_paper(published, setting, empty):
    assert (
        sum(not subhierarchies(hierarchy_of(rows, 1000)) for rows in published(*setting)) == empty
    )


@pytest.mark.parametrize("limit", ["MAX_REPEATS", "MAX_INNER_REPEATS"])
def test_subhierarchies_name_their_limits(monkeypatch, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(LimitError, match="limit of 1 "):
        subhierarchies(hierarchy_of([(2, (0, 5, 10, 15)), (9, (0, 10))], 20))
