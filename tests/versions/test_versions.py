import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from suppmapp.versions import ranking as ranking_module
from suppmapp.versions.distances.pairwise import pairwise
from suppmapp.versions.pairs import lots_of
from suppmapp.versions.ranking import joined, rank, rank_matrix, rank_pairs
from suppmapp.versions.scores import mutual_neighbours, score_versions


def on_a_line(places):
    places = np.asarray(places, float)
    return np.abs(places[:, None] - places)


def scores_of(distances, works):
    ranking = rank_matrix(distances)
    return score_versions(ranking, mutual_neighbours(ranking), works)


def test_worked_example():
    # 0-1 match rightly, 10-11 wrongly; the lone "c" is a distractor and the NaN piece is empty.
    scores = scores_of(on_a_line([0, 1, 10, 11, 20, np.nan]), ["a", "a", "b", "c", "b", "a"])
    assert (scores.queries, scores.matches) == (5, 2)
    assert (scores.precision, scores.recall, scores.top1) == (0.5, 0.4, 0.4)
    assert scores.map == pytest.approx((1 / 2 + 1 / 2 + 1 / 4 + 1 / 2 + 0) / 5)


def test_tied_neighbours_all_match():
    assert mutual_neighbours(rank_matrix(on_a_line([0, 0, 0, 5]))).tolist() == [
        [0, 1],
        [0, 2],
        [1, 2],
    ]


@pytest.mark.parametrize("seed", range(10))
def test_map_equals_scikit_learn_whatever_the_order(seed):
    rng = np.random.default_rng(seed)
    distances = on_a_line(rng.integers(0, 6, 16))
    works = np.array(list("aabbbcccccccccdd"))
    expected = np.mean(
        [
            average_precision_score(np.delete(works == work, i), -np.delete(distances[i], i))
            for i, work in enumerate(works)
        ]
    )
    order = rng.permutation(16)
    scores = scores_of(distances, works)
    shuffled = scores_of(distances[np.ix_(order, order)], works[order])
    assert scores.map == pytest.approx(expected)
    assert vars(shuffled) == pytest.approx(vars(scores))


def test_one_piece_has_nothing_to_score():
    scores = scores_of(np.zeros((1, 1)), ["a"])
    assert scores.queries == 0
    assert np.isnan(scores.map)


def test_ranking_some_pairs():
    ranking = rank_pairs(4, np.array([[0, 1], [0, 2]]), np.array([0.5, 0.25]))
    assert ranking.neighbours.tolist() == [[2, 1], [0, -1], [0, -1], [-1, -1]]


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.integers(-1, 6), st.sampled_from(["both", "both", "old", "new"]))),
    st.sampled_from([1, 3, None]),
    st.sampled_from([1, 2, 4]),
)
def test_an_update_in_parts_equals_a_plain_sort(pieces, depth, parts):
    def ranked(members, part, earlier=None):
        places = np.array([pieces[member][0] for member in members])
        distances = on_a_line(places)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(ranking_module, "_BLOCK", 3)
            return rank(
                lambda rows, columns: distances[np.ix_(rows, columns)],
                places >= 0,
                depth=depth,
                earlier=earlier,
                lots=lots_of(np.array(members, np.uint64) // 2, part=part, parts=parts),
            )

    before = [index for index, (_, when) in enumerate(pieces) if when != "new"]
    after = [index for index, (_, when) in enumerate(pieces) if when != "old"]
    now = np.array([after.index(index) if index in after else -1 for index in before], int)
    found = joined([ranked(after, part, (ranked(before, part), now)) for part in range(parts)])
    places = [pieces[index][0] for index in after]
    for piece, place in enumerate(places):
        expected = sorted(
            (abs(place - there), other)
            for other, there in enumerate(places)
            if other != piece and min(place, there) >= 0
        )
        listed = zip(found.distances[piece], found.neighbours[piece], strict=True)
        assert [entry for entry in listed if entry[1] >= 0] == expected[:depth]


def test_an_added_piece_costs_only_its_own_pairs():
    distances, asked = on_a_line(range(30)), []

    def between(rows, columns):
        asked.append(len(rows) * len(columns))
        return distances[np.ix_(rows, columns)]

    earlier = rank(between, np.ones(29, bool), depth=5)
    asked.clear()
    rank(between, np.ones(30, bool), depth=5, earlier=(earlier, np.arange(29)))
    assert sum(asked) == 30


def test_parts_compare_each_pair_once():
    met = np.zeros((30, 30), int)

    def between(rows, columns):
        met[np.ix_(rows, columns)] += 1
        met[np.ix_(columns, rows)] += rows is not columns
        return np.ones((len(rows), len(columns)))

    for part in range(4):
        lots = lots_of(np.arange(30, dtype=np.uint64), part=part, parts=4)
        rank(between, np.ones(30, bool), depth=5, lots=lots)
    assert (met == 1).all()


def test_works_of_one_two_and_thirteen_versions():
    places = [50, 20, 21, *np.arange(13) / 16]
    scores = scores_of(on_a_line(places), ["alone", "pair", "pair", *["many"] * 13])
    assert (scores.queries, scores.map, scores.top1) == (15, 1, 1)


def test_equal_items_are_compared_once():
    calls = []
    between = pairwise(lambda a, b: calls.append(0) or abs(a - b), [1, 5, 1, 7], "abcd")
    everyone = np.arange(4)
    assert between(everyone, everyone).tolist() == [
        [0, 4, 0, 6],
        [4, 0, 4, 2],
        [0, 4, 0, 6],
        [6, 2, 6, 0],
    ]
    assert len(calls) == 4
