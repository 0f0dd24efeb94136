import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import SVC

from suppmapp.errors import LimitError, ParameterError
from suppmapp.genre.classify import LOGISTIC_C, SVM_C, classify_genres
from suppmapp.genre.folds import TooFewLabelsError, assign_folds, related_groups
from suppmapp.genre.vectors import compact
from suppmapp.options.genre import GenreOptions


def column(rows, name, classifier):
    return np.array([row[name] for row in rows if row["classifier"] == classifier])


def classify(vectors, labels, works=None, lengths=None, **options):
    works, lengths = works or [""] * len(labels), lengths or [100] * len(labels)
    return classify_genres({"x": vectors}, labels, works, lengths, options=GenreOptions(**options))


@pytest.fixture(scope="module")
def overlapping():
    """Three unequal genres that overlap, and unlabelled pieces of a larger spread."""
    rng = np.random.default_rng(0)
    codes = rng.permutation(np.repeat([0, 1, 2, 3], [40, 20, 10, 8]))
    vectors = 3 + rng.normal(size=(78, 4)) + np.eye(4)[codes]
    vectors[codes == 3] *= 1.5
    vectors = vectors @ rng.normal(size=(4, 300))
    labels = np.array(["folk", "jazz", "rock", ""])[codes]
    return vectors, labels, classify(vectors, labels.tolist())


@pytest.mark.parametrize(
    ("classifier", "model"),
    [
        ("logistic", LogisticRegression(C=LOGISTIC_C, class_weight="balanced")),
        ("rbf", SVC(C=SVM_C, gamma=1, class_weight="balanced")),
        ("poly", SVC(C=SVM_C, kernel="poly", gamma=1, coef0=1, class_weight="balanced")),
    ],
)
def test_predictions_equal_plain_models_fitted_inside_each_fold(overlapping, classifier, model):
    vectors, labels, report = overlapping
    folds = column(report.predictions, "fold", classifier)
    predicted = column(report.predictions, "predicted", classifier)
    assert set(folds[labels == ""]) == {None}
    assert set(folds[labels != ""]) == set(range(5))
    for fold in set(folds):
        known = (folds != fold) & (labels != "")
        scaled = (vectors - vectors[known].mean(axis=0)) / vectors[known].var(axis=0).sum() ** 0.5
        expected = model.fit(scaled[known], labels[known]).predict(scaled[folds == fold])
        assert predicted[folds == fold].tolist() == expected.tolist()


def test_scores_and_confusion_follow_from_the_predictions(overlapping):
    _, labels, report = overlapping
    truth = labels[labels != ""]
    assert report.genres == ("folk", "jazz", "rock")
    assert len(report.scores) == 5
    for score in report.scores:
        predicted = column(report.predictions, "predicted", score["classifier"])[labels != ""]
        assert score["accuracy"] == pytest.approx(accuracy_score(truth, predicted))
        assert score["balanced_accuracy"] == pytest.approx(
            balanced_accuracy_score(truth, predicted)
        )
    for cell in report.confusion:
        predicted = column(report.predictions, "predicted", cell["classifier"])[labels != ""]
        assert cell["pieces"] == sum((truth == cell["genre"]) & (predicted == cell["predicted"]))
    assert json.loads(json.dumps(asdict(report)))["scores"] == report.scores


def test_the_seed_alone_decides_the_report(overlapping):
    vectors, labels, report = overlapping
    assert classify(vectors, labels.tolist()) == report
    other = classify(vectors, labels.tolist(), seed=1)
    assert any(
        column(other.predictions, "fold", "rbf") != column(report.predictions, "fold", "rbf")
    )


def test_baselines_on_empty_pieces():
    labels, lengths = ["jazz"] * 15 + ["mazurka"] * 5, [128] * 15 + [300] * 5
    report = classify(np.zeros((20, 6, 6)), labels, lengths=lengths)
    scores = {
        row["classifier"]: (row["accuracy"], row["balanced_accuracy"]) for row in report.scores
    }
    assert scores["majority"] == (0.75, 0.5)
    assert scores["length"] == (1, 1)
    assert scores["rbf"][1] == 0.5


@pytest.mark.parametrize("twins", ["by work", "by content"])
def test_only_ordinary_folds_learn_random_labels_from_twins(twins):
    rng = np.random.default_rng(0)
    vectors, labels = np.tile(rng.normal(size=(60, 200)), (2, 1)), ["a", "b"] * 60
    works = None
    if twins == "by work":
        vectors += rng.normal(0, 0.01, vectors.shape)
        works = [str(piece % 60) for piece in range(120)]
    grouped, ordinary = (
        column(classify(vectors, labels, works, split=split).scores, "accuracy", "logistic")[0]
        for split in ("grouped", "ordinary")
    )
    assert grouped < 0.65 < 0.85 < ordinary


def test_groups_chain_through_works_and_duplicates_but_not_through_emptiness():
    vectors = np.array([[1.0], [2], [2], [3], [2], [0], [0]])
    works, lengths = ["v", "v", "w", "w", "", "", ""], np.array([9, 9, 9, 9, 8, 9, 9])
    groups = related_groups(works, lengths, [vectors])
    assert len(set(groups[:4])) == 1
    assert len(set(groups)) == 4


@given(st.lists(st.integers(1, 4), min_size=6, max_size=16), st.integers(0, 99))
def test_folds_keep_groups_whole_and_leave_every_genre_to_train_on(sizes, seed):
    groups = np.repeat(range(len(sizes)), sizes)
    labels = np.array(["a", "b"])[groups % 2]
    folds = assign_folds(labels, groups, options=GenreOptions(folds=3, seed=seed))
    assert len(set(zip(groups, folds, strict=True))) == len(sizes)
    assert all(set(labels[folds != fold]) == {"a", "b"} for fold in range(3))


@pytest.mark.parametrize("seed", range(8))
def test_grouped_folds_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    groups = np.unique(rng.integers(80, size=150), return_inverse=True)[1]
    labels = np.array(list("abc"))[np.where(rng.random(150) < 0.1, 0, groups % (2 + seed % 2))]
    folds = assign_folds(labels, groups, options=GenreOptions(seed=seed))
    shuffled = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    for fold, (_, tested) in enumerate(StratifiedGroupKFold(5).split(labels, labels, shuffled)):
        assert np.flatnonzero(folds == fold).tolist() == tested.tolist()


def test_too_many_pieces_to_keep_their_products_get_the_same_report(overlapping, monkeypatch):
    monkeypatch.setattr("suppmapp.genre.kernels._MOST_KEPT", 0)
    vectors, labels, report = overlapping
    assert classify(vectors, labels.tolist()) == report


@given(st.integers(2, 12), st.integers(1, 30), st.integers(0, 99))
def test_compact_coordinates_keep_distances(count, width, seed):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(count, width))[rng.integers(count, size=count)]
    vectors[rng.random(count) < 0.3] = 0
    points = compact(vectors)
    assert points.shape[1] <= min(count, width)
    np.testing.assert_allclose(pdist(points), pdist(vectors), atol=1e-6)


@pytest.mark.parametrize(
    ("labels", "works", "message"),
    [
        ([""] * 12, None, "no piece has a genre"),
        (["a"] * 11 + [""], None, "every labelled piece has the genre 'a'"),
        (["a", "b", "a"], None, "only 3 pieces have a genre"),
        (["a"] * 9 + ["b"] * 3, None, "5 separate works of each genre, but 'b' has 3;"),
        (["a"] * 6 + ["b"] * 6, [""] * 6 + ["v", "w"] * 3, "'b' has 2;"),
    ],
)
def test_too_few_labels(labels, works, message):
    with pytest.raises(TooFewLabelsError, match=message):
        classify(np.eye(len(labels)), labels, works)


def test_a_genre_that_its_works_tie_into_one_fold():
    labels = ["b"] * 30 + ["a", "b"] + ["a"] * 30 + ["a"] * 10
    groups = np.repeat([0, 1, 1, 2, 1], [30, 1, 1, 30, 10])
    with pytest.raises(TooFewLabelsError, match="fall in one fold"):
        assign_folds(labels, groups, options=GenreOptions(folds=2))


def test_bad_vectors_are_named():
    with pytest.raises(ParameterError, match="x must have one vector for each of 3 pieces"):
        classify(np.eye(2), ["a"] * 3)
    with pytest.raises(ParameterError, match=r"x is not finite in rows \[1\]"):
        classify([[0], [np.nan]], ["a", "b"])


@pytest.mark.parametrize("shape", [(20_002, 2), (6_002, 40_000)])
def test_limits(shape):
    with pytest.raises(LimitError, match="limit is"):
        classify(np.broadcast_to(0.0, shape), ["a", "b"] * (shape[0] // 2))


@pytest.mark.parametrize("name", ["folds", "split", "clusters", "seed"])
def test_bad_options(name):
    with pytest.raises(ParameterError, match=name):
        GenreOptions(**{name: -1})
