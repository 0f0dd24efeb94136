"""The baseline `histogram`, and intervals by resampling works."""

import numpy as np
import pytest
from scipy.spatial.distance import cosine
from scipy.stats import bootstrap

import suppmapp
from suppmapp.versions.uncertainty import interval, resampled_means


def test_histograms_are_at_their_cosine_distance_in_the_best_key():
    chromas = np.random.default_rng(0).random((5, 12, 20)) ** 8
    vectors = np.array([suppmapp.histogram(one) for one in chromas])
    sums = chromas.sum(axis=2)
    expected = [[min(cosine(a, np.roll(b, k)) for k in range(12)) for b in sums] for a in sums]
    found = suppmapp.histogram_distances(vectors, vectors)
    np.testing.assert_allclose(found, expected, atol=1e-6)
    assert (found == found.T).all()
    assert not found.diagonal().any()


def test_the_interval_is_scipys_bootstrap_over_works():
    random = np.random.default_rng(0)
    sizes = random.integers(2, 9, 40)
    works = np.repeat(np.arange(40), sizes)
    scores = random.random(40)[works] * random.uniform(0.9, 1, len(works))
    expected = bootstrap(
        (np.bincount(works, scores), sizes),
        lambda sums, counts, axis: sums.sum(axis) / counts.sum(axis),
        paired=True,
        method="percentile",
        rng=1,
    ).confidence_interval
    means = resampled_means([scores, scores - 0.1], works.astype(str))
    assert interval(means[0]) == pytest.approx(expected, abs=0.01)
    assert interval(means[0] - means[1]).tolist() == [0.1, 0.1]


def test_one_work_gives_no_interval():
    assert np.isnan(interval(resampled_means([[1, 0.5]], ["a", "a"]))).all()


def test_the_workflows_scores_are_the_means_of_its_queries(built_once):
    covers, queries, differences = (
        suppmapp.load(built_once / f"results/studies/{name}.csv")
        for name in ("covers", "queries", "differences")
    )
    means = queries.groupby("method").average_precision.mean()
    assert "histogram" in means
    assert covers.set_index("method")["map"].to_dict() == pytest.approx(means.to_dict())
    assert (covers["map"] >= covers.map_low - 1e-4).all()
    assert (covers["map"] <= covers.map_high + 1e-4).all()
    assert len(differences) == 6
    for row in differences.itertuples():
        assert row.difference == pytest.approx(
            means[row.method] - means[row.other_method], abs=1e-6
        )
