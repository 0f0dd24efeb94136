from functools import cache

import numpy as np
import pytest

from suppmapp.versions.alignment.paths import Costs, best_path, mean_gain, pool

COSTS = Costs(cell=0.25, bend=0.125, start=0.5)


def cells(seed, count):
    values = np.random.default_rng(seed).normal(size=(6, count))
    return (values / np.linalg.norm(values, axis=0)).astype(np.float32)


def literal_best(rows, columns, min_lag=0):
    """Try every choice for every row: leave it out, go on with the passage, or start one."""

    @cache
    def best(row, last):
        if row == rows.shape[1]:
            return 0
        choices = [best(row + 1, None)]
        for column in range(columns.shape[1]):
            if min_lag and column > row - min_lag:
                break
            move = None if last is None else column - last
            cost = {0: COSTS.bend, 1: 0, 2: COSTS.bend}.get(move, COSTS.start)
            gain = rows[:, row] @ columns[:, column] - COSTS.cell - cost
            choices.append(gain + best(row + 1, column))
        return max(choices)

    return best(0, None)


@pytest.mark.parametrize("min_lag", [0, 3])
@pytest.mark.parametrize("seed", range(8))
def test_the_path_is_the_best_of_all_and_its_gains_add_up(seed, min_lag):
    rows, columns = cells(seed, 20), cells(seed + 100, 14)
    path, passages, gains = best_path(rows, columns, COSTS, min_lag)
    total = gains.sum() - COSTS.start * passages.max()
    assert total == pytest.approx(literal_best(rows, columns, min_lag), abs=0.01)
    within = (passages[1:] == passages[:-1]) & (passages[1:] > 0)
    bends = np.append(False, within & (np.diff(path) != 1))
    expected = (rows * columns[:, path]).sum(axis=0) - COSTS.cell - COSTS.bend * bends
    assert set(np.diff(path)[within]) <= {0, 1, 2}
    assert gains == pytest.approx(expected * (path >= 0), abs=1e-3)


def test_mean_gain_goes_both_ways_in_the_given_key():
    a, b = cells(0, 20), cells(1, 14)
    raised = np.roll(a, 2, axis=0)
    expected = (literal_best(raised, b) / 20 + literal_best(b, raised) / 14) / 2
    assert mean_gain(a, b, 2, COSTS) == pytest.approx(expected, abs=1e-3)


def test_pooling_splits_steps_and_leaves_faint_cells_short():
    steps = np.array([[3, 0, 0, 0.03, 0, 0], [0, 8, -4, 0, 0, 0]])
    sums = np.pad(steps, ((0, 0), (1, 0))).cumsum(axis=1)
    expected = [[0.6, 0, 0.2, 0], [0.8, 0, 0, 0]]
    assert pool(sums, 1.5, 4, 0.1) == pytest.approx(np.array(expected), abs=1e-6)
