import numpy as np
import pytest

from suppmapp.representations.harmony import harmony
from suppmapp.versions.archive.harmonies import harmony_distances


def music(seed, steps=200):
    return np.random.default_rng(seed).random((12, steps)) ** 6


def distances(*pieces):
    summaries = np.stack([harmony(piece) for piece in pieces])
    return harmony_distances(summaries, summaries)


@pytest.mark.parametrize("shift", range(12))
def test_key_and_loudness_do_not_matter(shift):
    assert distances(music(0), np.roll(music(0), shift, axis=0) * 1e-4)[0, 1] < 1e-3


def test_a_slower_version_with_a_repeat_is_nearest():
    piece = music(0)
    version = np.hstack([piece[:, :80], piece]).repeat(2, axis=1)
    row = distances(piece, version, *(music(seed) for seed in range(1, 40)))[0]
    assert row[1] < row[2:].min() / 2


def test_the_order_of_the_same_steps_matters():
    assert distances(music(0), music(0)[:, ::-1])[0, 1] > 0.3


def test_distances_are_cosines_in_the_best_key_and_the_same_in_any_batch():
    summaries = np.stack([harmony(music(seed, 60)) for seed in range(40)])
    assert summaries.dtype == np.int16
    assert (summaries.astype(int) ** 2).sum(axis=(1, 2)).max() < 2**24
    whole = harmony_distances(summaries, summaries)
    assert whole.dtype == np.float32
    assert np.array_equal(whole, whole.T)
    assert np.array_equal(harmony_distances(summaries[7:8], summaries[20:23]), whole[7:8, 20:23])
    a, b = summaries[:2].astype(int).reshape(2, -1, 12, 12)
    product = max((np.roll(a, (k, k), axis=(1, 2)) * b).sum() for k in range(12))
    assert whole[0, 1] == pytest.approx(
        1 - product / np.sqrt((a**2).sum() * (b**2).sum()), abs=1e-3
    )


@pytest.mark.parametrize(
    "chroma",
    [
        np.zeros((12, 0)),
        np.zeros((12, 99)),
        music(0, 4),
        music(0, 1).repeat(99, axis=1),
        music(0, 1) * np.arange(99),
        np.full((20, 99), 0.1),
    ],
)
def test_unusable_pieces_give_zeros(chroma):
    assert not harmony(chroma).any()
    assert distances(chroma, music(1))[0, 1] == 1


def test_other_features_find_their_version():
    features = np.random.default_rng(0).normal(size=(9, 20, 150)) - 100
    row = distances(features[0].repeat(2, axis=1), *features)[0]
    assert row[1] < row[2:].min() / 2
