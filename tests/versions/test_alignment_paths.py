from functools import cache

import numpy as np
import pytest

from suppmapp.versions.alignment.paths import LENGTH, UNIT, Costs, best_cover, spans, spreads
from suppmapp.versions.alignment.search import best_passages, pool

COSTS = Costs(cell=0.25, bend=0.125, start=0.5)


def cosines(seed):
    return np.random.default_rng(seed).integers(-48, 64, (2, 16, 11)) / 64


def scaled(values):
    return np.ascontiguousarray(values * UNIT, np.float32)


def literal_best(alike, start):
    """Try every way to go on with a passage, and to follow it with another."""
    rows, columns = alike.shape[1:]

    @cache
    def passage(key, row, column):
        if row >= rows or column >= columns:
            return -np.inf
        bent = max(passage(key, row + 1, column + 2), passage(key, row + 2, column + 1))
        goes_on = passage(key, row + 1, column + 1), bent - COSTS.bend, opening(row + 1) - start
        return alike[key, row, column] - COSTS.cell + max(0, *goes_on)

    @cache
    def opening(first):
        return max((passage(*at) for at in np.ndindex(alike.shape) if at[1] >= first), default=0)

    return max(opening(0), 0)


@pytest.mark.parametrize("seed", range(8))
def test_the_cover_is_the_best_of_all_and_its_gains_add_up(seed):
    alike = cosines(seed)
    path, gains = best_cover(scaled(alike), COSTS)
    assert gains.sum() == literal_best(alike, COSTS.start)
    moves = np.diff(path, axis=0)
    within = moves[moves[:, 0] == 0, 1:]
    assert set(map(tuple, within.tolist())) <= {(0, 1, 1), (0, 1, 2), (0, 2, 1)}
    paid = COSTS.bend * (within.sum(axis=1) == 3).sum() + COSTS.start * path[-1, 0]
    assert (alike[tuple(path[:, 1:].T)] - COSTS.cell).sum() - paid == gains.sum()


@pytest.mark.parametrize(("voices", "unpitched"), [(1, 0), (3, 0), (2, 11), (0, 7), (0, 20)])
def test_the_best_single_passage_of_each_key(voices, unpitched):
    rng, pitched = np.random.default_rng(voices), 12 * voices
    rows, columns = (
        pool(rng.normal(0.2, size=(count, pitched + unpitched)).astype(np.float32), count)
        for count in (16, 11)
    )
    expected = []
    for key in range(12 if voices else 1):
        lowered = np.roll(columns[:, :pitched].reshape(11, voices, 12), -key, axis=2)
        alike = rows @ np.hstack([lowered.reshape(11, pitched), columns[:, pitched:]]).T
        expected.append(literal_best(alike[None].astype(float) / UNIT, start=np.inf))
    assert min(expected) > 0
    assert best_passages(rows, columns, voices, COSTS, 0.0).tolist() == expected
    for to_beat in np.linspace(0, 2 * max(expected), 20):
        found = best_passages(rows, columns, voices, COSTS, to_beat).max()
        assert found == max(expected) or max(expected) < to_beat


def test_spans_and_spreads():
    path = np.array([[0, 0, 2, 5], [0, 0, 4, 6], [1, 1, 7, 0]])
    assert spans(path).tolist() == [[2, 5, 5, 7], [7, 8, 0, 1]]
    assert spreads(scaled(np.array([[0.5, 1, 0, 1], [1, 1, 1, 1]])), 2, 2) == (0.125**0.5, 0.5)


def test_pooling_splits_cells_and_leaves_silence():
    cells = np.array([[3, 0, 0, 0, 0, 0], [0, 8, -4, 0, 0, 0]], np.float32).T.copy()
    assert pool(cells, 4).tolist() == np.rint(np.outer([LENGTH, 0, 0, 0], [0.6, 0.8])).tolist()
