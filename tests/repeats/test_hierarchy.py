from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from references import reference_rows, rows_of
from scipy.spatial.distance import cdist

from suppmapp import LimitError, SuppmappError, aligned_hierarchy
from suppmapp.repeats import sdm
from suppmapp.repeats.hierarchy import hierarchy_from_sdm
from suppmapp.repeats.sdm import self_dissimilarity


def melody(pitches):
    return np.eye(12)[list(pitches)].T.reshape(12, -1)


def literal_rows(runs, width):
    """The five steps with sets and graphs, as the manual states them."""
    pairs = set()
    for i, j, n in runs:
        lag = j - i
        if lag >= n:
            pairs.add((i, j, n))
        else:
            pairs |= {(i, j, lag), (i + n - lag, i + n, lag), (j, j + lag, n - 2 * lag)}
    pairs = {pair for pair in pairs if pair[2] > 0}
    completed = set(pairs)
    for c, k in {(side, n) for i, j, n in pairs for side in (i, j)}:
        for i, j, n in pairs:
            for at in (c - i, c - j):
                if k < n and 0 <= at <= n - k:
                    parts = (0, at), (at, k), (at + k, n - at - k)
                    completed |= {(i + o, j + o, size) for o, size in parts if size}

    def overlap(starts, n):
        return any(abs(a - b) < n for a, b in combinations(starts, 2))

    same, cuts = nx.empty_graph(width), {0, width}
    for group in nx.connected_components(nx.Graph(((i, n), (j, n)) for i, j, n in completed)):
        starts, n = [start for start, _ in group], min(group)[1]
        if not overlap(starts, n):
            cuts |= {*starts, *(start + n for start in starts)}
            same.add_edges_from((starts[0] + o, s + o) for s in starts for o in range(n))
    kin = {step: steps for steps in nx.connected_components(same) for step in steps}
    while True:
        more = {t for c in cuts if c < width for t in kin[c]}
        more |= {t + 1 for c in cuts if c > 0 for t in kin[c - 1]}
        if more <= cuts:
            break
        cuts |= more
    edges = sorted(cuts)
    strings = {}
    for a, b in combinations(range(len(edges)), 2):
        name = tuple(min(kin[edge]) for edge in edges[a:b])
        strings.setdefault((name, edges[b] - edges[a]), []).append(edges[a])
    rows = []
    for (_, n), starts in strings.items():
        kept = [s for s in starts if any(abs(s - other) >= n for other in starts)]
        if kept and not overlap(kept, n):
            rows.append((n, tuple(kept)))
    return sorted(rows)


def test_worked_example():
    a, b = [0, 1, 2], [3, 4]
    hierarchy = aligned_hierarchy(melody(a + b + a + b + [9] + a), shingle=1, threshold=0)
    assert rows_of(hierarchy) == [(2, (3, 8)), (3, (0, 5, 11)), (5, (0, 5))]
    assert hierarchy.width == 14


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=6), min_size=4, max_size=4),
    st.lists(st.integers(0, 3), max_size=9),
    st.integers(1, 4),
    st.sampled_from([0.0, 0.3]),
)
def test_equals_the_literal_steps(phrases, form, shingle, threshold):
    chroma = melody(pitch for index in form for pitch in phrases[index])
    sdm = self_dissimilarity(chroma, shingle=shingle, threshold=threshold)
    found = aligned_hierarchy(chroma, shingle=shingle, threshold=threshold)
    assert rows_of(found) == literal_rows(sdm.runs.tolist(), sdm.width)


@pytest.mark.parametrize(
    ("dimensions", "steps", "shingle"),
    [(5, 60, 3), (1, 60, 2), (13, 259, 1), (12, 600, 7), (6, 262, 5), (3, 60, 59), (7, 640, 300)],
)
def test_sdm_equals_cosine_distances_of_built_shingles(dimensions, steps, shingle):
    features = np.random.default_rng(steps).random((dimensions, steps)) ** 2
    features[:, 20:30] = 0
    features[:, 10:15] *= 1e12 if shingle < 10 else 1  # must not leak into the silence
    width = steps - shingle + 1
    shingles = np.array([features[:, start : start + shingle].ravel() for start in range(width)])
    expected = (cdist(shingles, shingles, "cosine") <= 0.45) | np.eye(width, dtype=bool)
    found = self_dissimilarity(features, shingle=shingle, threshold=0.45)
    assert (found.to_matrix() == expected).all()


def test_too_many_features_for_the_length_are_refused_at_once():
    with pytest.raises(LimitError, match="the limit at this length is 48"):
        self_dissimilarity(np.zeros((49, 50_000)))


@pytest.mark.parametrize("chroma", [np.zeros((12, 40)), np.ones((12, 4)), np.zeros((12, 0))])
def test_silence_and_short_pieces_are_empty(chroma):
    assert len(aligned_hierarchy(chroma, shingle=6).starts) == 0


def test_a_loop_repeats_at_its_period():
    hierarchy = aligned_hierarchy(melody([0, 4, 7, 9] * 300), shingle=1, threshold=0)
    assert (4, tuple(range(0, 1200, 4))) in rows_of(hierarchy)


def test_limit_is_named(monkeypatch):
    monkeypatch.setattr("suppmapp.repeats.hierarchy.MAX_REPEATS", 3)
    with pytest.raises(LimitError, match="limit of 3 repeats"):
        aligned_hierarchy(melody([0, 1, 2, 0, 1, 5, 1, 2]), shingle=1)


@pytest.mark.parametrize("period", [1, 4, 64])
def test_a_sample_refuses_only_what_is_far_past_the_limit_on_matches(monkeypatch, period):
    random = np.random.default_rng(period)
    chroma = melody(np.resize(random.integers(12, size=period), 3000))
    chroma += np.abs(random.normal(0, 0.115, chroma.shape))
    runs = self_dissimilarity(chroma).runs
    monkeypatch.setattr(sdm, "MAX_RUNS", len(runs))
    assert np.array_equal(self_dissimilarity(chroma).runs, runs)
    monkeypatch.setattr(sdm, "MAX_RUNS", len(runs) - 1)
    with pytest.raises(LimitError, match="separate matching stretches"):
        self_dissimilarity(chroma)
    monkeypatch.setattr(sdm, "MAX_RUNS", len(runs) // 3)
    monkeypatch.setattr(sdm, "_LAGS", None)  # so that a full search would fail
    with pytest.raises(LimitError, match="separate matching stretches"):
        self_dissimilarity(chroma)


@pytest.mark.parametrize(
    ("features", "options"),
    [(np.ones(9), {}), (np.full((2, 9), np.nan), {}), (np.ones((2, 9)), {"shingle": 0})],
)
def test_bad_arguments_get_our_error(features, options):
    with pytest.raises(SuppmappError):
        aligned_hierarchy(features, **options)


def test_equals_repytah(shared):
    expected, _ = reference_rows(shared / "reference/repytah-hierarchies.csv")
    settings_used = {key[1:] for key in expected}
    with np.load(shared / "reference/repytah-input-chroma.npz") as chromas:
        assert len(chromas.files) * len(settings_used) == 208
        for name, chroma in chromas.items():
            for shingle, threshold in settings_used:
                found = aligned_hierarchy(chroma, shingle=shingle, threshold=threshold)
                assert rows_of(found) == expected[name, shingle, threshold], name


def test_equals_the_published_hierarchies(shared):
    expected, widths = reference_rows(shared / "reference/published-hierarchies.csv")
    files = {path.stem: path for path in (shared / "reference/published-chroma").glob("*.csv")}
    cases = [key for key in expected if key[0] in files]
    assert len(cases) == 30
    for name, shingle, threshold in cases:
        chroma = np.loadtxt(files[name], delimiter=",")
        found = aligned_hierarchy(chroma, shingle=shingle, threshold=threshold)
        assert rows_of(found) == expected[name, shingle, threshold]
        assert found.width == widths[name, shingle, threshold]


@pytest.mark.parametrize("seed", range(12))
def test_noisy_drones_and_loops_equal_the_literal_steps(seed):
    random = np.random.default_rng(seed)
    chroma = melody(np.resize(random.integers(3, size=1 + seed % 4), 45))
    chroma += np.abs(random.normal(0, random.uniform(0.1, 0.16), chroma.shape))
    sdm = self_dissimilarity(chroma, shingle=2 + seed % 3)
    assert rows_of(hierarchy_from_sdm(sdm)) == literal_rows(sdm.runs.tolist(), sdm.width)


def test_runs_cross_the_tiles_whole():
    runs = self_dissimilarity(melody(np.resize(range(12), 1100)), shingle=4).runs
    assert runs[runs[:, 1].argsort()].tolist() == [[0, k, 1097 - k] for k in range(12, 1097, 12)]
