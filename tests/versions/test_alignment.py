import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suppmapp.errors import ParameterError
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.piece import Piece
from suppmapp.reading.read import read
from suppmapp.versions.alignment.align import align, alignment_distance
from suppmapp.versions.alignment.features import prepare

VERDICT = AlignmentOptions().max_distance
SCALE = np.array([0, 2, 4, 5, 7, 9, 11])


def melody(seed, notes=96):
    return np.eye(12)[:, np.random.default_rng(seed).choice(SCALE, notes)]


def triads(degrees):
    return sum(np.eye(12)[:, SCALE[(np.asarray(degrees) + third) % 7]] for third in (0, 2, 4))


def music(seed, beats=120):
    chords = triads(np.random.default_rng([seed, 1]).integers(7, size=beats // 2))
    return chords.repeat(2, axis=1) + melody(seed, beats)


def framed(chroma, bpm):
    """Half-second frames, for a tempo that is a multiple of 10."""
    ticks = chroma.repeat(12, axis=1)
    return np.add.reduceat(ticks, np.arange(0, ticks.shape[1], bpm // 10), axis=1)


def aligned(a, b):
    return align(prepare(a), prepare(b))


@pytest.mark.parametrize("shift", range(-5, 7))
def test_a_transposed_copy(shift):
    result = aligned(music(0), np.roll(music(0), shift, axis=0))
    assert result.distance < 0.01
    assert result.transposition == shift
    assert result.passages.tolist() == [[0, 120, 0, 120]]


def test_each_playing_of_a_repeat_is_listed():
    a, b, c = (music(seed, 40) for seed in range(3))
    result = aligned(np.hstack([a, b, c]), np.hstack([a, b, b, c]))
    assert result.distance < 0.1
    assert result.passages.tolist() == [[0, 80, 0, 80], [40, 120, 80, 160]]


def test_both_may_take_a_repeat_that_the_other_skips():
    a, b, c, d = (music(seed, 40) for seed in range(4))
    first, second = np.hstack([a, a, b, c, d]), np.hstack([a, b, c, d, d])
    passages = aligned(first, second).passages
    assert passages.tolist() == [[0, 40, 0, 40], [40, 200, 0, 160], [160, 200, 160, 200]]


def test_an_insertion_is_left_out_of_the_passages():
    piece = music(0, 160)
    passages = aligned(piece, np.insert(piece, [80] * 60, melody(1, 60)[::-1], axis=1)).passages
    assert passages == pytest.approx(np.array([[0, 80, 0, 80], [80, 160, 140, 220]]), abs=2)


def test_an_excerpt_is_placed():
    piece = music(0, 600)
    result = aligned(piece[:, 200:300], piece)
    assert result.distance < VERDICT
    assert result.passages == pytest.approx(np.array([[0, 100, 200, 300]]), abs=2)


@pytest.mark.parametrize("tempi", [(70, 140), (120, 30), (120, 200), (40, 160)])
@pytest.mark.parametrize("piece", [music(0), melody(0, 40)], ids=["piece", "tune"])
def test_tempo_and_a_repeat_at_once(piece, tempi):
    a, b = framed(piece, tempi[0]), framed(np.tile(piece, 2), tempi[1])
    assert aligned(a, np.roll(b, 4, axis=0)).distance < VERDICT


def test_a_modulation_in_one_version_alone():
    piece = music(0, 200)
    lifted = np.hstack([piece[:, :130], np.roll(piece[:, 130:], 2, axis=0)])
    result = aligned(piece, lifted)
    assert result.distance < 0.1
    assert result.transposition == 0
    expected = np.array([[0, 130, 0, 130], [130, 200, 130, 200]])
    assert result.passages == pytest.approx(expected, abs=2)


def song(tune_seed, chord_seed=None, *, key=0, value=1.0):
    """A stepwise tune of 64 notes, alone or over random triads."""
    rng = np.random.default_rng(tune_seed)
    degrees = np.abs(rng.integers(-2, 3, 64).cumsum() % 20 - 10)
    times = np.append(0, rng.choice([0.5, 0.5, 1, 2], 64).cumsum()) * value
    tune = 64 + key + degrees // 7 * 12 + SCALE[degrees % 7]
    notes = [*zip(times, times[1:], tune, strict=False)]
    if chord_seed is not None:
        roots = np.random.default_rng(chord_seed).integers(7, size=32)
        for start, end, root in zip(times[::2], times[2::2], roots, strict=False):
            triad = SCALE[(root + np.array([0, 2, 4])) % 7] + [40, 52, 52]
            notes += [(start, end, pitch + key) for pitch in triad]
    chroma, steps = np.zeros((12, int(np.ceil(times[-1])))), np.arange(np.ceil(times[-1]))
    for start, end, pitch in notes:
        chroma[pitch % 12] += (np.minimum(end, steps + 1) - np.maximum(start, steps)).clip(min=0)
    return Piece(chroma, notes=np.array(notes, np.float32))


def test_a_tune_is_found_under_other_chords_and_without_any():
    for other in (song(0, 11, key=3, value=2), song(0, key=3)):
        result = align(song(0, 10), other)
        assert (result.basis, result.transposition) == ("notes", 3)
        assert result.distance < VERDICT
    assert align(song(0), song(0, key=-2, value=2)).distance < VERDICT
    assert all(align(song(0), song(seed)).distance > VERDICT for seed in range(1, 6))
    assert all(align(song(0, 10), song(seed, seed)).distance > VERDICT for seed in range(1, 6))


def test_ornaments_overtones_and_noise():
    played = music(0) + 0.7 * melody(5, 120)
    noise = np.random.default_rng(0).exponential(0.1, played.shape)
    recording = framed(played + 0.3 * np.roll(played, 7, axis=0) + noise, 90)
    assert aligned(music(0), recording).distance < VERDICT < aligned(music(1), recording).distance


def test_silence_around_a_piece_is_no_passage():
    result = aligned(music(0), np.pad(music(0), ((0, 0), (50, 30))))
    assert result.distance < 0.1
    assert result.passages.tolist() == [[0, 120, 50, 170]]


@pytest.mark.parametrize("make", [music, melody, lambda seed: melody(seed, 24)])
def test_unrelated_pieces_in_one_key_are_no_versions(make):
    pieces = [prepare(np.pad(make(seed), ((0, 0), (20, 0)))) for seed in range(12)]
    assert min(alignment_distance(a, b) for a, b in combinations(pieces, 2)) > VERDICT


def test_a_copy_of_a_twelve_bar_blues_is_a_version():
    blues = triads([0, 0, 0, 0, 3, 3, 0, 0, 4, 3, 0, 0]).repeat(4, axis=1)
    assert aligned(blues, blues.copy()).distance == 0
    assert aligned(blues, np.roll(blues, 5, axis=0)).distance > VERDICT


def test_a_shared_loop_does_not_make_versions():
    loop = np.tile(triads([0, 4, 5, 3]).repeat(4, axis=1), 12)
    assert aligned(*(np.hstack([loop, music(seed, 24)]) for seed in (0, 1))).distance > VERDICT


def test_it_is_said_when_only_chords_were_compared():
    chart = triads(np.random.default_rng(0).integers(7, size=48)).repeat(4, axis=1)
    result = aligned(chart, np.roll(np.tile(chart, 2), 3, axis=0))
    assert (result.basis, result.transposition) == ("chords", 3)
    assert result.distance < VERDICT
    assert aligned(chart, chart + 0.2 * melody(0, 192)).basis == "chroma"


@pytest.mark.parametrize(
    "chroma",
    [
        np.zeros((12, 0)),
        np.zeros((12, 200)),
        music(0, 4),
        triads([0] * 20_000),
        triads([0] * 200) * np.arange(200),
        triads([0] * 200) + np.random.default_rng(0).random((12, 200)) / 1000,
        np.tile(triads([0, 4, 5, 3]), 20),
        np.tile(triads([0, 4, 5, 3]), 1700),
        np.tile(triads([0, 4, 5, 3]), 2000),
        np.random.default_rng(0).random((2, 200)),
    ],
)
def test_empty_static_and_looping_pieces_match_only_their_sounding_copies(chroma):
    assert aligned(chroma, chroma).distance == (0 if chroma.any() else 1)
    assert aligned(chroma, chroma[:, 1:]).distance > VERDICT
    assert aligned(chroma, music(1)).distance > 0.95


@pytest.mark.parametrize("dimensions", [6, 20])
def test_other_features_are_aligned_without_transposition(dimensions):
    a, b = np.random.default_rng(0).normal(size=(2, dimensions, 150))
    a[0], b[0] = 50 * a[0] - 900, 50 * b[0] - 900
    result = aligned(a, framed(a, 80))
    assert (result.transposition, result.passages.tolist()) == (0, [[0, 150, 0, 225]])
    assert result.distance < VERDICT < aligned(a, b).distance
    unequal = aligned(a, music(0))
    assert (unequal.distance, unequal.passages.shape) == (1, (0, 4))


def test_long_pieces_need_little_memory():
    piece = music(0, 20_000)
    aligned(music(0), music(1))
    tracemalloc.start()
    result = aligned(piece, np.roll(np.hstack([piece[:, :5000], piece]), 2, axis=0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert result.distance < 0.5
    assert result.transposition == 2
    expected = [[0, 5000, 0, 5000], [0, 20_000, 5000, 25_000]]
    assert np.array(sorted(result.passages.tolist())) == pytest.approx(np.array(expected), abs=30)


@given(st.integers(0, 2), st.integers(0, 400), st.integers(0, 400), st.integers(0, 11))
def test_the_order_of_the_pair_does_not_matter(seed, a_steps, b_steps, shift):
    a, b = music(0, 400)[:, :a_steps], np.roll(music(seed, 400)[:, :b_steps], shift, axis=0)
    forth, back = aligned(a, b), aligned(b, a)
    assert 0 <= forth.distance == back.distance <= 1
    assert (forth.transposition + back.transposition) % 12 == 0
    assert sorted(back.passages[:, [2, 3, 0, 1]].tolist()) == forth.passages.tolist()
    assert (forth.passages[:, ::2] < forth.passages[:, 1::2]).all()
    assert (forth.passages <= [a_steps, a_steps, b_steps, b_steps]).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"max_distance": 1},
        {"pairs": -1},
        {"harmony_candidates": -1},
        {"harmony_candidates": 0, "structure_candidates": 0},
    ],
)
def test_options_are_checked(settings):
    with pytest.raises(ParameterError):
        AlignmentOptions(**settings)


@pytest.mark.slow
def test_goldberg_variations_are_no_versions_but_one_track_in_three_formats_is(shared):
    paths = [*shared.glob("data/goldberg-audio/*.ogg"), *shared.glob("formats/audio/var04.*")]
    pieces = {path.name: prepare(read(path)) for path in paths}
    pairs = combinations(sorted(pieces), 2)
    versions = [(a, b) for a, b in pairs if alignment_distance(pieces[a], pieces[b]) <= VERDICT]
    assert versions == list(combinations(["var04.m4a", "var04.mp3", "var04.ogg"], 2))
