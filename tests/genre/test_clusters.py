import numpy as np
import pytest

from suppmapp.errors import ParameterError
from suppmapp.genre.clusters import class_means, cluster_pieces
from suppmapp.options.genre import GenreOptions


@pytest.mark.parametrize("shape", [(3,), (10, 10)])
def test_clusters_are_the_blobs_numbered_by_first_appearance(shape):
    rng = np.random.default_rng(0)
    blobs = np.array([0, 0, 1, 2, 1, 2] * 3)
    vectors = rng.normal(size=(3, *shape))[blobs] + rng.normal(0, 0.01, (18, *shape))
    result = cluster_pieces(vectors, ["", *np.array(["z", "y", "x"])[blobs[1:]]])
    assert result.clusters.tolist() == blobs.tolist()
    assert result.agreement == 1


def test_labels_do_not_move_the_clusters():
    vectors = [[0], [0.1], [5], [5.1]]
    crossed, unlabelled = cluster_pieces(vectors, list("abab")), cluster_pieces(vectors, [""] * 4)
    assert crossed.clusters.tolist() == unlabelled.clusters.tolist() == [0, 0, 1, 1]
    assert crossed.agreement == pytest.approx(-0.5)
    assert np.isnan(unlabelled.agreement)


@pytest.mark.parametrize("scale", [0, 1])
def test_identical_pieces_are_never_split(scale):
    vectors = scale * np.random.default_rng(0).random((2, 50))[[0, 1] * 4]
    result = cluster_pieces(vectors, [""] * 8, options=GenreOptions(clusters=4))
    assert result.clusters.tolist() == [0, scale] * 4


def test_more_clusters_than_pieces():
    with pytest.raises(ParameterError, match="3 clusters need 3 pieces, not 2"):
        cluster_pieces(np.eye(2), ["", ""], options=GenreOptions(clusters=3))


def test_class_means_keep_the_shape_and_skip_the_unlabelled():
    mapps = np.arange(16).reshape(4, 2, 2)
    means = class_means(iter(mapps), ["b", "a", "", "b"])
    assert {label: mean.tolist() for label, mean in means.items()} == {
        "a": [[4, 5], [6, 7]],
        "b": [[6, 7], [8, 9]],
    }
