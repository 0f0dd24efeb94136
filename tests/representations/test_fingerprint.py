import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cosine

from benchmarks.corpora import load
from suppmapp.errors import ParameterError
from suppmapp.representations.fingerprint import VIEWS, WIDTH, fingerprint
from suppmapp.versions.distances.fingerprints import fingerprint_distances
from suppmapp.versions.ranking import rank_matrix
from suppmapp.versions.scores import mutual_neighbours, score_versions


def compose(seed, form="AB", *, steps=48, dimensions=12):
    """Random sections that draw on six chords, played in the order of `form`."""
    random = np.random.default_rng(seed)
    chords = random.random((dimensions, 6)) ** 4
    sections = {name: chords[:, random.integers(6, size=steps // 2)] for name in "ABC"}
    return np.hstack([sections[name] for name in form]).repeat(2, axis=1)


def prints(pieces):
    return np.stack([fingerprint(piece) for piece in pieces])


def distance(a, b):
    return fingerprint_distances(prints([a]), prints([b])).item()


def with_rubato(piece):
    times = np.linspace(0, 1, 5 * piece.shape[1], endpoint=False)
    beats = (times + 0.02 * np.sin(4 * np.pi * times)) * piece.shape[1]
    return piece[:, beats.astype(int)]


def ornamented(piece):
    return piece + 0.5 * (np.random.default_rng(0).random(piece.shape) < 0.08)


@pytest.fixture(scope="module")
def originals():
    return prints(compose(seed) for seed in range(30))


@pytest.mark.parametrize(
    "version",
    [
        pytest.param(lambda seed: compose(seed, "AABB"), id="both repeats"),
        pytest.param(lambda seed: compose(seed, "AAB"), id="first repeat"),
        pytest.param(lambda seed: compose(seed, "AABB").repeat(2, axis=1), id="half the tempo"),
        pytest.param(lambda seed: compose(seed, "ABA"), id="da capo"),
        pytest.param(lambda seed: compose(seed, "AABBAB"), id="three times as long"),
        pytest.param(lambda seed: compose(seed, "CAB"), id="introduction"),
        pytest.param(lambda seed: compose(seed)[:, :80], id="cut short"),
        pytest.param(lambda seed: with_rubato(compose(seed, "AABB")), id="rubato"),
        pytest.param(lambda seed: ornamented(compose(seed, "AABB")), id="ornaments"),
    ],
)
def test_a_version_is_nearest_among_pieces_of_the_same_form(originals, version):
    distances = fingerprint_distances(prints(version(seed) for seed in range(10)), originals)
    assert distances.argmin(axis=1).tolist() == list(range(10))


def test_views_follow_the_documented_recipe():
    piece = compose(0, "ABC") + 0.01
    steps = piece.T**0.7 / np.linalg.norm(piece**0.7, axis=0)[:, None]
    steps -= steps.mean(axis=0)
    pairs = [(i, j) for i in range(14) for j in range(i + 1, min(i + 8, 14))]
    lags = np.array([j - i for i, j in pairs])
    patches = []
    for hops in (47, 56):
        means = steps.repeat(hops, axis=0).reshape(hops, len(steps), -1).mean(axis=1)
        padded = np.pad(means, ((14, 14), (0, 0)))
        cells = gaussian_filter1d(padded, 1, axis=0, mode="constant", radius=3)
        for start in range(len(cells) - 26):
            patch = np.array([cells[start + 2 * i] @ cells[start + 2 * j] for i, j in pairs])
            patch -= [patch[lags == lag].mean() for lag in lags]
            patches.append(patch / np.linalg.norm(patch))
    projections = patches @ np.random.RandomState(0).standard_normal((len(pairs), WIDTH))
    view = projections.max(axis=0) + projections.min(axis=0)
    assert np.abs(fingerprint(piece)[1] - 1447 * view / np.linalg.norm(view)).max() < 1.01


@given(st.integers(0, 999), st.integers(1, 11), st.floats(1e-9, 1e9))
def test_key_and_loudness_do_not_matter(seed, semitones, gain):
    piece = compose(seed)
    assert distance(piece, gain * np.roll(piece, semitones, axis=0)) < 1e-4


def test_half_the_tempo_changes_nothing_in_a_piece_that_fills_every_view():
    piece = compose(0, steps=64)
    assert distance(piece, piece.repeat(2, axis=1)) < 1e-4


def test_silence_is_passed_over():
    piece = compose(0)
    assert np.array_equal(fingerprint(np.pad(piece, ((0, 0), (7, 500)))), fingerprint(piece))


@pytest.mark.parametrize("dimensions", [3, 20, 300])
def test_signed_features_of_any_dimension(dimensions):
    piece, version, other = (
        compose(seed, form, dimensions=dimensions) - 0.2
        for seed, form in ((0, "AB"), (0, "AABB"), (1, "AB"))
    )
    assert distance(piece, version) < distance(piece, other) / 2


@pytest.mark.parametrize(
    "piece",
    [np.zeros((12, 0)), np.zeros((12, 99)), compose(0)[:, :15], np.ones((12, 20_000))],
    ids=["no steps", "silence", "short", "drone"],
)
def test_a_piece_without_structure_is_empty_and_matches_nothing(piece):
    assert np.array_equal(fingerprint(piece), np.zeros((VIEWS, WIDTH)))
    assert distance(piece, piece) == distance(piece, compose(0)) == np.inf


@pytest.mark.parametrize("features", [np.ones(40), np.full((12, 40), np.nan)])
def test_unusable_arrays_are_refused(features):
    with pytest.raises(ParameterError, match="features must"):
        fingerprint(features)


@pytest.mark.parametrize("piece", [compose(0, steps=10_000), np.tile(np.eye(12, 4), 2_000)])
def test_long_pieces_take_little_memory(piece):
    tracemalloc.start()
    fingerprint(piece)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_distances_are_the_best_cosine_over_shifts(originals):
    def literal(a, b):
        return 1 - max(
            weight * (1 - cosine(x[shift:].ravel(), y[: VIEWS - shift].ravel()))
            for shift, weight in enumerate([1, 1, 1, 0.75])
            for x, y in [(a, b), (b, a)]
        )

    some = np.concatenate([originals[:4], prints([compose(0, "AABB"), compose(1, "AABBAB")])])
    expected = [[literal(a, b) for b in some.astype(float)] for a in some.astype(float)]
    np.testing.assert_allclose(fingerprint_distances(some, some), expected, atol=2e-3)


def test_distances_are_exact_in_any_batch(originals):
    assert originals.dtype == np.int16
    assert (originals.astype(int) ** 2).sum(axis=(1, 2)).max() < 2**24
    whole = fingerprint_distances(originals, originals)
    assert whole.dtype == np.float32
    assert np.array_equal(whole, whole.T)
    assert not whole.diagonal().any()
    for rows, columns in [([3], [7]), ([9, 2], range(30)), (range(5, 22), [0, 4, 8]), ([], [1])]:
        part = fingerprint_distances(originals[list(rows)], originals[list(columns)])
        assert np.array_equal(part, whole[np.ix_(rows, columns)])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "beats", "least"),
    [
        ("mazurkas", True, 1.0),
        ("mozart", True, 0.98),
        ("editions", True, 0.99),
        ("asap", True, 0.98),
        ("asap", False, 0.98),
    ],
)
def test_versions_in_real_collections(shared, name, beats, least):
    items = load(shared / "data" / name, beats=beats)
    prints = np.stack([fingerprint(item.chroma) for item in items])
    ranking = rank_matrix(fingerprint_distances(prints, prints))
    scores = score_versions(ranking, mutual_neighbours(ranking), [item.work for item in items])
    assert scores.map >= least
    assert scores.precision == 1
