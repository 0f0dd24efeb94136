from dataclasses import astuple

import mir_eval.segment
import mir_eval.util
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suppmapp.boundaries.scores import score_boundaries, score_sections
from suppmapp.piece import Sections
from suppmapp.timeline import Timeline


def sections(*edges):
    return Sections(np.array(edges, float), ("x",) * (len(edges) - 1))


def test_worked_example():
    # 17 hits within 1, 36 within 4, and 50 and 70 miss.
    scores = score_boundaries([70, 0, 17, 36, 50, 80], sections(0, 16, 32, 64, 80), 80)
    assert astuple(scores) == pytest.approx((2 / 4, 2 / 3, 4 / 7, 2 / 7))


def test_a_true_boundary_is_hit_once():
    assert score_boundaries([15, 17], sections(0, 16, 32), 32).precision == 0.5


def test_labels_that_start_late_give_a_boundary_there():
    assert score_boundaries([8, 16], sections(8, 16, 32), 32).f_measure == 1


def test_slivers_at_the_ends_and_rounding_errors_do_not_count():
    assert score_boundaries([20], sections(0, 0.02, 16 - 1e-9, 31.9, 32), 32).f_measure == 1


@pytest.mark.parametrize(
    ("found", "edges"), [([], (0, 16, 32)), ([16], (0, 32)), ([], (0, 32)), ([], (0,))]
)
def test_no_boundary_on_either_side_scores_zero(found, edges):
    assert astuple(score_boundaries(found, sections(*edges), edges[-1])) == (0, 0, 0, 0)


@given(*[st.sets(st.integers(1, 99), min_size=1, max_size=12)] * 2)
def test_equals_trimmed_segment_detection(found, wanted):
    ours, theirs = ([0, *sorted(inner), 100] for inner in (found, wanted))
    intervals = [mir_eval.util.boundaries_to_intervals(edges) for edges in (theirs, ours)]
    loose, strict = (mir_eval.segment.detection(*intervals, size, trim=True) for size in (4, 1))
    scores = score_boundaries(ours, sections(*theirs), 100)
    assert astuple(scores) == pytest.approx((*loose, strict[2]))


@pytest.mark.parametrize("seed", range(8))
def test_sections_score_as_in_mir_eval(seed):
    random = np.random.default_rng(seed)
    ours, theirs = (
        Sections(np.unique([0, *random.integers(7, 193, 9), 200]) * 1.0, ()) for _ in range(2)
    )
    ours, theirs = (
        Sections(one.edges, tuple(random.choice(list("ABC"), len(one.edges) - 1)))
        for one in (ours, theirs)
    )
    scores = score_sections(ours, theirs, Timeline("frames", np.arange(201) / 2))
    times = [mir_eval.util.boundaries_to_intervals(one.edges / 2) for one in (theirs, ours)]
    both = times[0], theirs.labels, times[1], ours.labels
    expected = [
        *mir_eval.segment.detection(*times, 3, trim=True),
        mir_eval.segment.detection(*times, 0.5, trim=True)[2],
        *mir_eval.segment.pairwise(*both, frame_size=0.5),
        mir_eval.segment.vmeasure(*both, frame_size=0.5)[2],
    ]
    assert list(scores.values())[4:] == pytest.approx(expected)


def test_primes_are_ignored_and_names_count_where_the_truth_has_one():
    edges = np.array([0.0, 2, 5, 10])
    found = Sections(edges, ("A", "A'", "B"), ("verse", "", "chorus"))
    scores = score_sections(
        found, Sections(edges, ("x", "x", "y"), ("verse", "verse", "")), Timeline()
    )
    assert (scores["pairwise_f_measure"], scores["names"]) == (1, 2 / 5)
