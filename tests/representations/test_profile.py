import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suppmapp.errors import ParameterError
from suppmapp.genre.classify import classify_genres
from suppmapp.reading.collection.entries import list_entries
from suppmapp.reading.read import read
from suppmapp.representations import profile
from suppmapp.representations.profile import PROFILE_PARTS, PROFILE_SIZE, structure_profile


def random_piece(seed, steps):
    """Bars of four steps drawn from a few, with some noise and some silence."""
    rng = np.random.default_rng(seed)
    chroma = np.hstack((rng.random((4, 12, 4)) ** 4)[rng.integers(4, size=steps)])[:, :steps]
    return (chroma + 0.2 * rng.random(chroma.shape)) * (rng.random(steps) > 0.05)


def literal_histogram(pairs, centres):
    shares = np.zeros(len(centres))
    for value, weight in pairs:
        value = min(max(value, centres[0]), centres[-1])
        upper = max(next(place for place, centre in enumerate(centres) if centre >= value), 1)
        above = (value - centres[upper - 1]) / (centres[upper] - centres[upper - 1])
        shares[upper - 1 : upper + 1] += weight * np.array([1 - above, above]) / len(pairs)
    return np.sqrt(shares).tolist()


def literal_profile(chroma, max_lag):
    units = {at: step / math.hypot(*step) for at, step in enumerate(chroma.T) if step.any()}
    mean, steps = sum(units.values()) / len(units), np.zeros(chroma.T.shape)
    for at, unit in units.items():
        steps[at] = (unit - mean) / math.dist(unit, mean)
    cosines, count = steps @ steps.T, len(steps)
    result = literal_histogram([(c, 1) for c in cosines.diagonal(1)], np.arange(-2, 5) / 4)
    result += [cosines.diagonal(lag).mean() if lag < count else 0 for lag in range(1, 33)]
    for size in (4, 16):
        closeness, distance = [], []
        for start in range(size, count - size + 1):
            matches = {
                lag: cosines[start : start + size, start - lag :].trace() / size
                for lag in range(size, min(start, max_lag) + 1)
            }
            best = max(matches.values())
            lag = min(lag for lag, match in matches.items() if match >= best - 0.02)
            closeness.append((best, 1))
            distance.append((math.log2(lag), max(2 * best - 1, 0)))
        result += literal_histogram(closeness, [0.2, 0.4, 0.6, 0.8, 0.9, 1])
        result += literal_histogram(distance, np.arange(4, 19) / 2)
    return result


@pytest.mark.parametrize(("steps", "max_lag"), [(8, 99), (31, 99), (32, 99), (170, 999), (300, 40)])
def test_equals_the_literal_definition(steps, max_lag, monkeypatch):
    monkeypatch.setattr(profile, "MAX_LAG", max_lag)
    chroma = random_piece(steps, steps)
    expected = literal_profile(chroma, max_lag)
    np.testing.assert_allclose(structure_profile(chroma), expected, atol=1e-5)


def test_a_loop_of_eight_steps_returns_exactly_after_eight_and_sixteen():
    result = structure_profile(np.tile(np.eye(8), 10))
    assert result[PROFILE_PARTS["period"]] == pytest.approx(([-1 / 7] * 7 + [1]) * 4)
    short, long = result[PROFILE_PARTS["returns"]].reshape(2, -1) ** 2
    # Of the 73 short shingles that have one before them, the first four are new.
    assert short[[0, 5, 8]] == pytest.approx(np.array([4, 69, 69]) / 73)
    assert np.flatnonzero(long).tolist() == [5, 10]


@given(st.integers(0, 999), st.integers(8, 80), st.integers(1, 11))
def test_key_and_loudness_do_not_matter(seed, steps, semitones):
    chroma = random_piece(seed, steps)
    gains = 10.0 ** np.random.default_rng(seed).uniform(-9, 3, steps)
    result = structure_profile(chroma)
    changed = structure_profile(np.roll(chroma, semitones, axis=0) * gains)
    np.testing.assert_allclose(changed, result, atol=1e-7)
    assert np.abs(result).max() <= 1


@pytest.mark.parametrize(
    "chroma", [np.zeros((12, 0)), np.eye(12, 4), np.zeros((12, 50)), np.full((12, 20_000), 0.3)]
)
def test_empty_short_silent_and_unchanging_pieces_give_zeros(chroma):
    assert structure_profile(chroma).tolist() == [0] * PROFILE_SIZE


@pytest.mark.parametrize(
    ("features", "message"), [(np.ones(12), "shape"), (np.full((12, 9), np.inf), "finite")]
)
def test_bad_features(features, message):
    with pytest.raises(ParameterError, match=message):
        structure_profile(features)


@pytest.mark.slow
def test_tells_mazurkas_from_lead_sheets(shared):
    entries = [
        entry for name in ("mazurkas", "irb") for entry in list_entries(shared / "data" / name)
    ]
    chromas = [read(entry.path, repeats=entry.repeats).chroma for entry in entries]
    report = classify_genres(
        {"profile": [structure_profile(chroma) for chroma in chromas]},
        [entry.genre for entry in entries],
        [entry.work for entry in entries],
        [chroma.shape[1] for chroma in chromas],
    )
    scores = [row["balanced_accuracy"] for row in report.scores]
    assert min(scores[:3]) >= 0.95
