import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import find_peaks

from suppmapp.boundaries.novelty import _minima, novel_segments
from suppmapp.errors import ParameterError
from suppmapp.options.boundaries import NoveltyOptions
from suppmapp.options.snl import SnlOptions
from suppmapp.repeats.hierarchy import aligned_hierarchy
from suppmapp.representations.diagrams import snl_diagram


def spelled(form, length=32):
    random = np.random.default_rng(0)
    parts = {letter: random.random((12, length)) ** 4 for letter in sorted(set(form))}
    return np.hstack([parts[letter] for letter in form])


def detect(chroma, shingle=6, snl=SnlOptions(), **options):
    diagram = snl_diagram(aligned_hierarchy(chroma, shingle=shingle, threshold=0.01), options=snl)
    return novel_segments(
        diagram, shingle=shingle, steps=chroma.shape[1], options=NoveltyOptions(**options)
    )


@pytest.mark.parametrize("shingle", [4, 6, 12])
@pytest.mark.parametrize("length", [16, 32, 64, 120])
def test_the_novel_stretch_of_aaxa_is_x(shingle, length):
    assert detect(spelled("AAXA", length), shingle).novel.tolist() == [[2 * length, 3 * length]]


@pytest.mark.parametrize(
    ("form", "novel"), [("XAAY", [[0, 32], [96, 128]]), ("AABB", []), ("AXYA", [[32, 96]])]
)
def test_novel_stretches(form, novel):
    assert detect(spelled(form)).novel.tolist() == novel


def test_sums_peak_at_midpoints_and_boundaries_lie_halfway_between():
    found = detect(spelled("AAXA"))
    assert found.boundaries.tolist() == [32, 80]
    bumps = np.exp(-0.5 * ((found.times[:, None] - [16, 48, 112]) / 4) ** 2).max(axis=1)
    assert found.sums / found.sums.max() == pytest.approx(bumps, abs=0.01)


def test_the_diagrams_normalisation_does_not_move_boundaries():
    found = detect(spelled("AAXA"), snl=SnlOptions("chebyshev", alpha=3))
    assert found.boundaries.tolist() == [32, 80]


def test_constraints():
    assert not len(detect(spelled("AAXA"), shortest_novel=33).novel)
    assert not len(detect(spelled("AAXA"), time_width="40/M").novel)
    assert not len(detect(spelled("AAXA"), prominence=100).boundaries)


@pytest.mark.parametrize(
    "chroma", [np.zeros((12, 0)), np.zeros((12, 50)), np.ones((12, 4)), spelled("AB")]
)
def test_no_repeats_give_an_empty_result(chroma):
    found = detect(chroma)
    assert (found.boundaries.shape, found.novel.shape, found.sums.any()) == ((0,), (0, 2), False)


def test_a_diagram_of_another_shingle_is_refused():
    diagram = snl_diagram(aligned_hierarchy(spelled("AA"), shingle=6))
    with pytest.raises(ParameterError, match="shingle 12"):
        novel_segments(diagram, shingle=12, steps=64)


@pytest.mark.parametrize(
    "bad", [{"prominence": -1}, {"outlier_level": 2}, {"shortest_novel": 0}, {"time_width": "x"}]
)
def test_bad_options_are_refused(bad):
    with pytest.raises(ParameterError):
        NoveltyOptions(**bad)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=40), st.integers(0, 4))
def test_minima_equal_scipys(values, prominence):
    values = np.array(values, float)
    expected = find_peaks(-values, prominence=prominence)[0]
    assert _minima(values, prominence).tolist() == expected.tolist()
