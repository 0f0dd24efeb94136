import numpy as np
import pytest

from suppmapp.options.alignment import AlignmentOptions
from suppmapp.versions.alignment.collection import among_originals, originals, rank_collection
from suppmapp.versions.alignment.scale import to_distance
from suppmapp.versions.alignment.verdict import in_collection
from suppmapp.versions.works import group_works

LIMIT = AlignmentOptions().max_distance


def chance(count, seed=0):
    values = np.triu(np.random.default_rng(seed).uniform(0.1, 0.5, (count, count)), 1)
    return values + values.T


def judged(table):
    rows, columns = np.triu_indices(len(table), 1)
    result = np.zeros_like(table)
    result[rows, columns] = in_collection(len(table), np.c_[rows, columns], table[rows, columns])
    return result + result.T


def test_the_scale():
    assert to_distance(np.array([0, 1, np.inf])) == pytest.approx([1, LIMIT, 0])


@pytest.mark.parametrize("value", [0.3, 0.99, 1.01, 7, np.inf])
def test_two_pieces_alone_keep_their_evidence(value):
    assert in_collection(2, np.array([[0, 1]]), np.array([value])) == pytest.approx([value])


def test_a_piece_that_resembles_everything_needs_more_evidence():
    table = chance(60)
    table[0, 1:] *= 1.9
    table[0, 1] = table[2, 3] = 1.2
    result = judged(table)
    assert np.argwhere(np.triu(result >= 1)).tolist() == [[2, 3]]


def test_versions_speak_for_each_other():
    table = chance(60)
    table[:6, :6] = table[6:12, 6:12] = 1.4
    table[0, 5], table[1, 7] = 0.6, 1.1
    result = judged(table)
    assert result[0, 5] > 1 > result[1, 7]


@pytest.mark.parametrize("others", [0, 5, 60])
def test_a_work_with_dozens_of_versions_is_not_taken_for_chance(others):
    table = chance(40 + others)
    table[:40, :40] = 0.6 + 3 * chance(40)
    works = group_works(len(table), np.argwhere(judged(table) >= 1))
    assert works.tolist() == [0] * 40 + list(range(1, others + 1))


def test_the_order_of_the_pieces_does_not_matter():
    table, order = chance(50) ** 2 * 5, np.random.default_rng(1).permutation(50)
    assert judged(table[np.ix_(order, order)]) == pytest.approx(judged(table)[np.ix_(order, order)])


def test_copies_are_aligned_once_and_ranked_as_their_original():
    original = originals(["played", "skipped"] * 21 + [None, "other"])
    pairs = among_originals(original, np.argwhere(np.ones((len(original),) * 2)))
    assert pairs.tolist() == [[0, 1], [0, 43], [1, 43]]
    distances = rank_collection(original, pairs, np.array([5, 0.2, 0.2])).to_matrix()
    assert (distances[:42:2, :42:2] == 0).all()
    assert distances[:42:2, 1:42:2] == pytest.approx(float(to_distance(5)))
    assert (distances[:42, 43] > LIMIT).all()
    assert np.isinf(distances[42, :42]).all()


def test_a_chain_ranks_pieces_that_were_not_aligned_behind_versions():
    pairs, values = np.array([[0, 1], [0, 3], [1, 2]]), np.array([3, 0.5, 3])
    ranking = rank_collection(np.arange(4), pairs, values)
    assert ranking.neighbours[0].tolist() == [1, 2, 3]
    assert ranking.distances[0, 0] < LIMIT < ranking.distances[0, 1]
