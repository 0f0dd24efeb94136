import dataclasses

import numpy as np
import pytest
from scipy.io import wavfile
from scipy.spatial.distance import cdist

from suppmapp.errors import LimitError, ParameterError
from suppmapp.options.signature import SignatureOptions
from suppmapp.reading.audio.recordings import read_mfcc
from suppmapp.representations.signature import (
    BEAT_SECONDS,
    Signature,
    signature,
    signature_from_distances,
)


def form(letters, *, steps, seed=0, noise=0.3):
    rng = np.random.default_rng(seed)
    parts = {letter: rng.normal(size=(12, steps)) for letter in sorted(set(letters))}
    features = np.hstack([parts[letter] for letter in letters])
    return features + noise * rng.normal(size=features.shape)


def as_lists(found):
    return [array.tolist() for array in dataclasses.astuple(found)]


def test_recovers_aaba_from_noisy_audio(tmp_path):
    rng, rate = np.random.default_rng(0), 8000
    times = np.arange(rate // 2) / rate
    a, b = (
        np.sin(2 * np.pi * 220 * 2 ** (rng.integers(24, size=(50, 1)) / 12) * times).ravel()
        for _ in range(2)
    )
    music = np.concatenate([a, a, b, a])  # 25 s each
    noisy = music + rng.normal(scale=music.std(), size=len(music))
    wavfile.write(tmp_path / "aaba.wav", rate, (noisy / 5).astype(np.float32))
    mfcc = read_mfcc(tmp_path / "aaba.wav")

    found = signature(mfcc)
    largest = slice(found.edges[-2], None)
    assert found.starts[largest][found.spv(-1) == 1].tolist() == [0, 250, 750]

    sections = signature(mfcc, options=SignatureOptions(scale_seconds=(20,), overlap=0))
    assert sections.spv(0).tolist() == [1, 1, 2, 1]
    assert sections.cpv(0).tolist() == [1, 1, 1]


def test_beats_and_renumbering_of_the_clean_vector():
    options = SignatureOptions(shingle_seconds=1, scale_seconds=(7.5,), overlap=0)
    found = signature(form("XABYAB", steps=16), step_seconds=BEAT_SECONDS, options=options)
    assert found.scales.tolist() == [15]
    assert found.spv(0).tolist() == [1, 2, 3, 4, 2, 3]
    assert found.cpv(0).tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize("seed", range(4))
def test_features_give_the_signature_of_their_literal_distance_matrix(seed):
    features = form("ABACBA", steps=70, seed=seed, noise=0.9)
    scaled = (features.T - features.mean(axis=1)) / features.std(axis=1)
    shingles = np.array([scaled[i : i + 30].ravel() for i in range(len(scaled) - 29)])
    shingles /= np.linalg.norm(shingles, axis=1, keepdims=True)
    expected = signature_from_distances(cdist(shingles, shingles, "sqeuclidean"))
    assert expected
    assert as_lists(signature(features)) == as_lists(expected)
    assert as_lists(signature(features * 1e-9 + 1e-7)) == as_lists(expected)


@pytest.mark.parametrize("unrecorded", [np.nan, -1, np.inf])
@pytest.mark.parametrize(("gaps", "expected"), [(10, [1, 1]), (11, [])])
def test_the_posters_threshold_allows_a_tenth_of_a_run_to_be_unrecorded(unrecorded, gaps, expected):
    options = SignatureOptions(scale_seconds=(10,), tolerance=0.1, outlier_share=0.1, overlap=0)
    matrix = np.full((200, 200), unrecorded, float)
    recorded = np.delete(np.arange(100), 40 + np.arange(gaps))
    matrix[recorded + 100, recorded] = 0.1
    for either in (matrix, matrix.T):
        assert signature_from_distances(either, options=options).spv(0).tolist() == expected


def test_of_equally_close_repeats_the_earliest_is_listed():
    loop = np.tile(np.random.default_rng(0).normal(size=(12, 2)), 30)
    options = SignatureOptions(shingle_seconds=1, scale_seconds=(5,), overlap=0)
    found = signature(loop, step_seconds=BEAT_SECONDS, options=options)
    assert found.starts.tolist() == [0, 10, 20, 30, 40]


def test_entries_overlap_by_at_most_the_given_share():
    options = SignatureOptions(scale_seconds=(10,))
    found = signature_from_distances(np.zeros((300, 300)), options=options)
    assert found.starts.tolist() == [0, 40, 100, 140, 180]


@pytest.mark.parametrize(
    "features",
    [
        np.zeros((12, 0)),
        np.eye(12, 4),
        np.zeros((12, 500)),
        np.full((12, 500), 0.1),
        form("AB", steps=300),
        np.pad(form("A", steps=300), ((0, 0), (300, 300))),
    ],
    ids=["empty", "short", "silent", "drone", "unrepeated", "between silences"],
)
def test_nothing_repeats(features):
    found = signature(features)
    assert not found
    assert found.spv(0).tolist() == found.cpv(-1).tolist() == []


def test_survives_an_npz_file(tmp_path):
    found = signature(form("AABA", steps=100))
    np.savez(tmp_path / "piece.npz", **dataclasses.asdict(found))
    with np.load(tmp_path / "piece.npz") as arrays:
        assert as_lists(Signature(**arrays)) == as_lists(found)


def test_refuses_bad_input():
    with pytest.raises(ParameterError, match="finite"):
        signature([[0, np.nan]])
    with pytest.raises(ParameterError, match="step_seconds"):
        signature(np.eye(3), step_seconds=0)
    with pytest.raises(ParameterError, match="square"):
        signature_from_distances(np.zeros((2, 3)))
    with pytest.raises(ParameterError, match="at most 4"):
        signature_from_distances(np.full((3, 3), 250))
    with pytest.raises(LimitError, match="75,000 steps"):
        signature(np.ones((1, 75_001)))
    with pytest.raises(LimitError, match="distances at once"):
        signature(np.ones((1, 70_000)), step_seconds=0.01)


@pytest.mark.parametrize(
    "setting",
    [
        {"shingle_seconds": 0},
        {"scale_seconds": ()},
        {"tolerance": 3},
        {"outlier_share": 1},
        {"overlap": 1},
    ],
)
def test_refuses_options_out_of_range(setting):
    with pytest.raises(ParameterError, match=next(iter(setting))):
        SignatureOptions(**setting)
