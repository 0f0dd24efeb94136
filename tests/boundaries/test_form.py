import subprocess
import sys
import tracemalloc
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.boundaries import labelled_pieces, letter_agreement
from benchmarks.fit_form import Example, fit, gradient, true_chances
from suppmapp.boundaries.form.bars import unit
from suppmapp.boundaries.form.cues import LONGEST, Cues, Repeats
from suppmapp.boundaries.form.find import WINDOW, find_form, pick_boundaries
from suppmapp.boundaries.form.letters import group_sections, letters, part_kinds, section_kinds
from suppmapp.boundaries.form.model import Network, section_chances
from suppmapp.boundaries.scores import score_boundaries
from suppmapp.errors import LimitError, ParameterError
from suppmapp.piece import MAX_STEPS, Sections


def song(form, *, metre=4, bars=8, seed=0):
    """Return chroma and beats: a random triad to a bar under a melody, a section to a letter."""
    random = np.random.default_rng(seed)
    parts = {}
    for letter in dict.fromkeys(form):
        roots = np.repeat(random.integers(12, size=bars), metre)
        melody = random.integers(12, size=len(roots))
        notes = np.eye(12)[(roots[:, None] + [0, 4, 7]) % 12].sum(axis=1)
        parts[letter] = (notes + 0.5 * np.eye(12)[melody]).T
    chroma = np.hstack([parts[letter] for letter in form])
    return chroma, np.arange(chroma.shape[1]) % metre + 1.0


def spelling(sections):
    return "".join(sections.labels), sections.edges.tolist()


@pytest.mark.parametrize("barred", [True, False])
@pytest.mark.parametrize("metre", [3, 4])
@pytest.mark.parametrize("form", ["AABA", "ABACA", "AABBCCAB"])
def test_plain_forms(form, metre, barred):
    chroma, beats = song(form, metre=metre)
    found = find_form(chroma, beats=beats if barred else None)
    assert spelling(found.fine) == (form, list(range(0, chroma.shape[1] + 1, 8 * metre)))


def test_the_coarse_level_joins_phrases_that_go_together():
    chroma, beats = song("AABACACAD")
    found = find_form(chroma, beats=beats)
    assert found.boundaries.tolist() == list(range(32, 288, 32))
    assert set(found.coarse.edges) < set(found.fine.edges)


def test_parts_follow_the_repeats_of_a_dance():
    kinds = np.array([ord(letter) - ord("a") for letter in "ababcabcabddab"])
    edges = 8 * np.arange(15)
    parts = group_sections(edges, kinds)
    assert parts.tolist() == [0, 16, 32, 56, 80, 96, 112]
    assert "".join(letters(part_kinds(edges, kinds, parts))) == "AABBCA"


def test_links_and_doubled_sections_do_not_change_a_parts_letter():
    edges, kinds = np.cumsum([0, 8, 8, 8, 8, 2, 8, 8, 8]), np.array([0, 1, 0, 0, 2, 1, 1, 0])
    assert part_kinds(edges, kinds, edges[[0, 2, 6, 8]]).tolist() == [0, 0, 1]


def test_repeats_overrule_the_usual_phrase_length():
    chroma, beats = song("AABAB", bars=11)
    assert find_form(chroma, beats=beats).boundaries.tolist() == [44, 88, 132, 176]


def test_an_upbeat_belongs_to_the_first_section():
    chroma, beats = song("AABA", metre=3)
    found = find_form(np.hstack([chroma[:, -1:], chroma]), beats=np.append(3, beats))
    assert spelling(found.fine) == ("AABA", [0, 25, 49, 73, 97])


def test_a_transposed_and_noisy_return_keeps_its_letter():
    chroma, beats = song("AABA")
    chroma[:, 96:] = np.roll(chroma[:, 96:], 2, axis=0)
    chroma += 0.3 * np.random.default_rng(1).random(chroma.shape)
    assert spelling(find_form(chroma, beats=beats).fine) == ("AABA", [0, 32, 64, 96, 128])


@pytest.mark.parametrize(("key", "gain"), [(5, 1), (0, 1e-30), (0, 1e200)])
def test_key_and_level_do_not_matter(key, gain):
    chroma, _ = song("ABACCBA", bars=6)
    moved = gain * np.roll(chroma, key, axis=0)
    assert spelling(find_form(moved).fine) == spelling(find_form(chroma).fine)


def test_features_need_not_be_chroma():
    chroma, beats = song("AABA")
    mixed = np.random.default_rng(0).normal(size=(20, 12)) @ chroma
    assert spelling(find_form(mixed, beats=beats).fine) == ("AABA", [0, 32, 64, 96, 128])


def test_a_piece_of_several_windows_has_no_seams():
    form = "AABACCDA" * (WINDOW // 64 + 2)
    chroma, beats = song(form)
    found = find_form(chroma, beats=beats)
    assert spelling(found.fine) == (form, list(range(0, chroma.shape[1] + 1, 32)))


@pytest.mark.parametrize(
    "chroma",
    [
        np.zeros((12, 200)),
        np.tile(np.eye(12)[:, :1], 200),
        np.tile(np.eye(12)[:, :4], 2000),
        np.eye(12)[:, :4],
        np.eye(12)[:, :1],
    ],
    ids=["silence", "drone", "loop", "four steps", "one step"],
)
def test_music_without_contrast_is_one_section(chroma):
    found = find_form(chroma)
    assert spelling(found.fine) == spelling(found.coarse) == ("A", [0, chroma.shape[1]])


def test_no_steps_no_sections():
    found = find_form(np.zeros((12, 0)))
    assert (spelling(found.fine), len(found.boundaries)) == (("", [0]), 0)


def test_bad_input_is_refused():
    with pytest.raises(ParameterError, match="finite"):
        find_form(np.full((12, 8), np.nan))
    with pytest.raises(ParameterError, match="shape"):
        find_form(np.ones(8))
    with pytest.raises(ParameterError, match="per step"):
        find_form(np.ones((12, 8)), beats=np.ones(7))
    with pytest.raises(LimitError, match="50,000"):
        find_form(np.ones((1, MAX_STEPS + 1)))


@pytest.mark.filterwarnings("error")
@given(st.integers(1, 150), st.sampled_from([1, 2, 12]), st.floats(0, 1), st.floats(0, 1))
def test_any_input_gives_nested_sections_over_the_whole_piece(steps, size, sounding, downbeats):
    random = np.random.default_rng(steps)
    features = random.random((size, steps)) * (random.random(steps) < sounding)
    found = find_form(features, beats=np.where(random.random(steps) < downbeats, 1, np.nan))
    assert set(found.coarse.edges) <= set(found.fine.edges) <= set(range(steps + 1))
    for level in (found.coarse, found.fine):
        assert (level.edges[0], level.edges[-1], level.labels[0]) == (0, steps, "A")
        assert (np.diff(level.edges) > 0).sum() == len(level.labels) == len(level.edges) - 1


def test_form_needs_only_numpy():
    code = "import sys, suppmapp.boundaries.form.find; print({'scipy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def every_cutting(scores):
    bars = scores.shape[1]
    for count in range(bars):
        for inner in combinations(range(1, bars), count):
            runs = [(end - start - 1, start) for start, end in pairwise([0, *inner, bars])]
            yield runs, np.exp(sum(scores[run] for run in runs))


@pytest.mark.parametrize("bars", [1, 2, 9])
def test_chances_equal_a_sum_over_every_cutting(bars):
    scores = np.random.default_rng(bars).normal(size=(LONGEST, bars))
    expected, total = np.zeros_like(scores), 0
    for runs, weight in every_cutting(scores):
        expected[tuple(np.transpose(runs))] += weight
        total += weight
    assert section_chances(scores) == pytest.approx(expected / total)


def test_matches_equal_literal_means_along_diagonals():
    distances = np.random.default_rng(0).random((10, 10))
    matches = Repeats(distances, 0.5).matches
    for last, one, other in np.ndindex(matches.shape):
        fits = abs(one - other) > last and max(one, other) + last < 10
        block = np.exp(-2 * distances[one : one + last + 1, other : other + last + 1])
        assert matches[last, one, other] == pytest.approx(block.diagonal().mean() if fits else 0)


def test_chance_split_between_neighbours_gives_one_boundary():
    chances = np.array([1, 0, 0, 0.25, 0.2, 0, 0, 0.25, 0, 0.95, 0.95, 0])
    assert pick_boundaries(chances, np.arange(13) * 4).tolist() == [3, 9, 10]
    assert pick_boundaries(chances, np.arange(13) * 6).tolist() == [9, 10]


def test_a_short_link_joins_a_part_and_a_long_one_stands_alone():
    kinds = np.array([0, 1, 2, 0, 1, 0, 1])
    long, short = (np.cumsum([0, 8, 8, link, 8, 8, 8, 8]) for link in (8, 1))
    assert group_sections(long, kinds).tolist() == [0, 16, 24, 40, 56]
    assert group_sections(short, kinds).tolist() == [0, 17, 33, 49]


def test_long_sections_are_compared_without_quadratic_memory():
    one, other = unit(np.random.default_rng(0).normal(size=(2, 2000, 1, 12)))
    patterns = np.concatenate([one, other, one, one[:200]])
    tracemalloc.start()
    kinds = section_kinds(patterns, np.array([0, 2000, 4000, 6000, 6200]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert kinds.tolist() == [0, 1, 0, 2]
    assert peak < 50e6


def test_letters_go_on_past_z():
    assert letters(np.array([0, 25, 26, 53])) == ("A", "Z", "A2", "B3")


def test_letter_agreement_worked_example():
    found, truth = Sections(np.array([0, 2, 4]), ("A", "B")), Sections(np.array([0, 4]), ("x",))
    assert letter_agreement(found, truth, 4) == 2 * 2 / (2 + 6)


def test_the_gradient_equals_finite_differences():
    random = np.random.default_rng(0)
    cues = Cues(random.normal(size=(6, 3)), random.normal(size=(LONGEST, 5, 2)))
    shapes = [(3, 2), 2, 2, (2, 4), (2, 4), (2, 4), 4, 4, LONGEST]
    network = Network(*(random.normal(size=shape) for shape in shapes))
    target = true_chances(np.arange(6) * 4, np.array([0, 8.5, 20]))

    def loss():
        scores = network.scores(*network.hidden(cues))
        total = sum(weight for _, weight in every_cutting(scores))
        return np.log(total) - scores[1, 0] - scores[2, 2]

    for weights, slopes in zip(network, gradient(network, cues, target), strict=True):
        direction, before = random.normal(size=weights.shape), loss()
        weights += 1e-7 * direction
        assert (loss() - before) / 1e-7 == pytest.approx(np.sum(slopes * direction), abs=1e-4)


def test_fitting_learns_a_cue_that_marks_the_boundaries():
    random = np.random.default_rng(0)

    def example():
        edges = np.union1d(random.integers(20, size=4), [0, 20])
        lines = 50 + 10 * np.isin(np.arange(21), edges)[:, None]
        cues = Cues(lines, 9 + random.normal(size=(LONGEST, 20, 1)))
        return Example(cues, true_chances(np.arange(21), edges), 1)

    network, unseen = fit([example() for _ in range(30)]), example()
    found = network.chances(unseen.cues).sum(axis=0)
    assert found.round().tolist() == unseen.target.sum(axis=0).tolist()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "least"), [("pop909", 0.75), ("beatles-chords", 0.62)])
def test_accuracy_on_pieces_that_were_not_tuned_on(shared, name, least):
    scores = [
        score_boundaries(
            find_form(each.piece.chroma, beats=each.piece.beats).boundaries,
            each.truth,
            each.piece.chroma.shape[1],
        ).f_measure
        for each in labelled_pieces(shared / "data" / name)
        if not each.tuning
    ]
    assert np.mean(scores) >= least
