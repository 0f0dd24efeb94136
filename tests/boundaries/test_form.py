from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suppmapp import (
    LimitError,
    ParameterError,
    Piece,
    find_form,
    from_features,
    read,
    read_truth,
    score_sections,
)
from suppmapp.boundaries.form.cues import leaps
from suppmapp.boundaries.form.cuts import likely_cuts
from suppmapp.boundaries.form.diagonals import LOOPS, SPANS, diagonal_sums, overlaid, repeats
from suppmapp.boundaries.form.grouping import group_sections, part_kinds
from suppmapp.boundaries.form.hearing import WINDOW, guess_bars
from suppmapp.boundaries.form.keys import key_names
from suppmapp.boundaries.form.letters import letters
from suppmapp.boundaries.form.similarity import Likeness, band, by_distance, window_means
from suppmapp.boundaries.form.texture import figuration
from suppmapp.piece import MAX_STEPS
from suppmapp.reading.collection.entries import list_entries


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
def test_nine_in_ten_plain_forms_come_out_exactly(barred):
    right = []
    for seed, form in product(range(5), ["AABA", "ABACA", "AABBCCAB", "ABABCB"]):
        metre = 3 + seed % 2
        chroma, beats = song(form, metre=metre, seed=seed)
        found = find_form(chroma, beats=beats if barred else None).coarse
        right.append(spelling(found) == (form, list(range(0, len(beats) + 1, 8 * metre))))
    assert np.mean(right) >= 0.9


def test_parts_follow_the_repeats_of_a_dance():
    kinds = np.array([ord(letter) - ord("a") for letter in "ababcabcabddab"])
    edges = 8 * np.arange(15)
    parts = group_sections(edges, kinds)
    assert parts.tolist() == [0, 2, 4, 7, 10, 12]
    assert part_kinds(edges, kinds, parts).tolist() == [0, 0, 1, 1, 2, 0]


def test_links_and_doubled_sections_do_not_change_a_parts_letter():
    edges, kinds = np.cumsum([0, 8, 8, 8, 8, 2, 8, 8, 8]), np.array([0, 1, 0, 0, 2, 1, 1, 0])
    assert part_kinds(edges, kinds, np.array([0, 2, 6])).tolist() == [0, 0, 1]


def test_a_short_link_joins_a_part_and_a_long_one_stands_alone():
    kinds = np.array([0, 1, 2, 0, 1, 0, 1])
    long, short = (np.cumsum([0, 8, 8, link, 8, 8, 8, 8]) for link in (8, 1))
    assert group_sections(long, kinds).tolist() == [0, 2, 3, 5]
    assert group_sections(short, kinds).tolist() == [0, 3, 5]


def test_repeats_overrule_the_usual_length():
    chroma, beats = song("AABAB", bars=11)
    assert find_form(chroma, beats=beats).coarse.edges.tolist() == [0, 44, 88, 132, 176, 220]


def test_an_upbeat_belongs_to_the_first_section():
    chroma, beats = song("AABA", metre=3)
    found = find_form(np.hstack([chroma[:, -1:], chroma]), beats=np.append(3, beats))
    assert spelling(found.coarse) == ("AABA", [0, 25, 49, 73, 97])


def test_a_transposed_return_is_a_varied_one():
    chroma, beats = song("AABA")
    chroma[:, 96:] = np.roll(chroma[:, 96:], 2, axis=0)
    assert spelling(find_form(chroma, beats=beats).coarse) == ("AABA'", [0, 32, 64, 96, 128])


@pytest.mark.parametrize(("key", "gain"), [(5, 1), (0, 1e-30), (0, 1e200)])
def test_key_and_level_do_not_matter(key, gain):
    chroma, _ = song("ABACCBA", bars=6)
    moved = gain * np.roll(chroma, key, axis=0)
    assert spelling(find_form(moved).fine) == spelling(find_form(chroma).fine)


def test_features_need_not_be_chroma():
    chroma, beats = song("AABA")
    found = find_form(np.random.default_rng(0).normal(size=(20, 12)) @ chroma, beats=beats)
    assert spelling(found.coarse) == ("AABA", [0, 32, 64, 96, 128])
    assert not any(found.coarse.keys)


def test_short_frames_come_in_with_their_rate():
    piece = from_features(np.repeat(song("AABA")[0], 20, axis=1), frame_rate=40)
    found = find_form(piece).coarse
    assert piece.seconds[found.edges.astype(int)].tolist() == [0, 16, 32, 48, 64]


def test_each_section_has_its_key():
    def cadences(*chords):
        return np.repeat([np.bincount(chord, minlength=12) for chord in chords], 4, axis=0).T

    c, f, g, a = (0, 4, 7), (5, 9, 0), (7, 11, 2), (9, 0, 4)
    f_minor, b_flat, c_seven = (5, 8, 0), (10, 1, 5), (0, 4, 7, 10)
    major = cadences(c, a, f, g, c, f, g, c)
    minor = cadences(f_minor, f_minor, b_flat, f_minor, b_flat, c_seven, c_seven, f_minor)
    found = find_form(np.hstack([major, major, minor, major]), beats=np.arange(128) % 4 + 1)
    assert found.coarse.keys == ("C major", "C major", "F minor", "C major")


@pytest.mark.parametrize(
    ("home", "wanted"),
    [
        (0, "C Db Eb F# Ab Bb c# eb f# bb"),
        (10, "Bb Db Eb Gb Ab eb"),
        (13, "c# G# F# C# d# g#"),
        (6, "F# C# d# a#"),
        (15, "eb Gb Cb ab Bb"),
    ],
)
def test_keys_are_spelt_as_the_home_key_has_them(home, wanted):
    short = [name[:-6].lower() if name.endswith("minor") else name[:-6] for name in key_names(home)]
    assert set(wanted.split()) <= set(short)
    assert [short.index(one) for one in wanted.split()[:1]] == [home]


def test_bars_are_guessed_from_the_lengths_of_phrases():
    # Four, eight, six and four bars of 4.5 frames, after two frames of silence.
    found = guess_bars(np.array([0, 2, 20, 56, 83, 101]))
    np.testing.assert_allclose(found, [0, *(2 + 4.5 * np.arange(23))])


def test_a_song_without_bar_lines_is_cut_where_its_sections_start():
    form, piece = "ABCBCDCC", from_features(song("ABCBCDCC", metre=5)[0], frame_rate=2)
    assert spelling(find_form(piece).coarse) == (form, list(range(0, 321, 40)))


def test_figuration_tells_an_alberti_bass_from_chords_in_any_key():
    alberti = [(beat / 2, 48 + [0, 7, 4, 7][beat % 4]) for beat in range(8)]
    chords = [(beat, 48 + tone) for beat in (0, 2) for tone in (0, 4, 7)]
    tune = [(beat, 84 + 2 * beat) for beat in range(4)]
    bars = [(alberti, 0), (alberti, 0), (alberti, 2), (chords, 0), (chords, 0)]
    notes = np.array(
        [
            (4 * bar + beat, 4 * bar + beat + 0.5, pitch + key)
            for bar, (hand, key) in enumerate(bars)
            for beat, pitch in hand + tune
        ]
    )
    found = figuration(notes, 4 * np.arange(6))
    assert found[1] @ found[2] > 0.95 > 0.8 > found[1] @ found[4]


def test_a_piece_of_several_windows_has_no_seams():
    form = "ABACBDCD" * (WINDOW // 64 + 2)
    chroma, beats = song(form)
    found = find_form(chroma, beats=beats)
    assert spelling(found.coarse) == (form, list(range(0, chroma.shape[1] + 1, 32)))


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
    for level in find_form(chroma).levels().values():
        assert spelling(level) == ("A", [0, chroma.shape[1]])


def test_no_steps_no_sections():
    found = find_form(np.zeros((12, 0)))
    assert (spelling(found.fine), len(found.boundaries)) == (("", [0]), 0)


def test_bad_input_is_refused():
    with pytest.raises(ParameterError, match="finite"):
        find_form(np.full((12, 8), np.nan))
    with pytest.raises(ParameterError, match="shape"):
        find_form(np.ones(8))
    with pytest.raises(ParameterError, match="transposed"):
        find_form(song("AABA")[0].T)
    with pytest.raises(ParameterError, match="per step"):
        find_form(np.ones((12, 8)), beats=np.ones(7))
    with pytest.raises(ParameterError, match="frame_rate"):
        from_features(np.ones((12, 8)), frame_rate=0)
    with pytest.raises(LimitError, match="50,000"):
        find_form(np.ones((1, MAX_STEPS + 1)))


@pytest.mark.filterwarnings("error")
@settings(max_examples=60, deadline=None)
@given(
    st.integers(1, 250),
    st.sampled_from([1, 2, 12]),
    st.floats(0, 1),
    st.floats(0, 1),
    st.sampled_from(["plain", "written", "timed"]),
)
def test_any_input_gives_nested_sections_over_the_whole_piece(
    steps, size, sounding, downbeats, kind
):
    random = np.random.default_rng(steps)
    features = random.random((size, steps)) * (random.random(steps) < sounding)
    piece = Piece(features, beats=np.where(random.random(steps) < downbeats, 1, np.nan))
    if kind == "timed":
        piece = replace(piece, seconds=np.arange(steps + 1) / 2)
    if kind == "written":
        leaps = random.integers(-12, 6, steps) * (random.random(steps) < 0.1)
        onsets = np.sort(random.integers(steps, size=steps))
        piece = replace(
            piece,
            bars=np.abs(np.cumsum((piece.beats == 1) * (1 + leaps))),
            marks=(random.integers(256, size=steps) * (random.random(steps) < 0.1)).astype("u1"),
            notes=np.column_stack([onsets, onsets + 1, random.integers(30, 90, steps)]) * 1.0,
        )
    found = find_form(piece)
    assert set(found.top.edges) <= set(found.coarse.edges) <= set(found.fine.edges)
    for level in found.levels().values():
        assert (level.edges[0], level.edges[-1], level.labels[0]) == (0, steps, "A")
        assert (np.diff(level.edges) > 0).sum() == len(level.rows()) == len(level.edges) - 1


def symmetric(count):
    matrix = np.random.default_rng(0).uniform(-0.3, 0.5, (count, count)).astype(np.float32)
    return matrix + matrix.T


def passage(matrix, i, j, span):
    cells = range(len(matrix))
    return (
        sum(matrix[i + k, j + k] for k in range(span) if i + k in cells and j + k in cells) / span
    )


@pytest.mark.parametrize(("count", "span", "before"), [(1, 2, 1), (5, 8, 0), (11, 8, 8), (9, 1, 0)])
def test_passages_equal_literal_means_along_diagonals(count, span, before):
    matrix = symmetric(count)
    found = Likeness(matrix, matrix, diagonal_sums(matrix, 8, 2)).passages(span, before)
    apart = np.triu(matrix, 2) + np.tril(matrix, -2)
    for i, j in np.ndindex(matrix.shape):
        assert found[i, j] == pytest.approx(passage(apart, i - before, j - before, span), abs=1e-5)


@pytest.mark.parametrize("cell", [0, 3, 16, 29])
def test_repeats_equal_a_literal_search(cell):
    matrix, others = symmetric(30), np.arange(-8, 38)
    best, excess, echoes, loops = repeats(diagonal_sums(matrix, 8, 0), 30, 1)
    means = np.array(
        [
            [[passage(matrix, cell - back, j - back, span) for j in others] for back in (0, span)]
            for span in SPANS
        ]
    ).clip(0)
    inner = means[..., 8:-8]
    for found, wanted in (
        (best[..., 0, cell], means[..., others < cell].max(2)),
        (best[..., 1, cell], means[..., others >= cell].max(2)),
        (excess[1:, :, cell], (inner[1:] - inner[:-1, ::-1]).max(2).clip(0)),
        (echoes[:, :2, cell], (means**4).sum(2)),
        (echoes[:, 2, cell], (inner.prod(1) ** 2).sum(1)),
    ):
        np.testing.assert_allclose(found, wanted, atol=1e-4)
    for bars, found in zip(LOOPS, loops[..., cell], strict=True):
        lags = np.outer([1, -1], np.arange(30) - cell)
        near = (lags >= 3 * bars // 4) & (lags < 3 * bars // 2)
        wanted = (inner[SPANS.index(min(bars, 8)), 0] * near).max(1)
        np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_sections_are_laid_flush_at_either_end():
    matrix = symmetric(16)
    found = overlaid(matrix, -matrix, np.array([0, 6]), np.array([6, 10]), 1)[:, 0, 1]
    flush = passage(matrix, 0, 6, 6)
    wanted = flush, passage(matrix, 0, 10, 6), -flush, passage(matrix, 0, 6, 4)
    np.testing.assert_allclose(found, wanted, atol=1e-6)


@pytest.mark.parametrize(("count", "reach"), [(1, 2), (5, 2), (4, 9)])
def test_strided_views_equal_literal_indexing(count, reach):
    matrix = np.random.default_rng(0).random((count, count))
    lags, cells = range(-reach, reach + 1), range(count)
    wanted = [[matrix[i, i + lag] if i + lag in cells else 0 for i in cells] for lag in lags]
    assert band(matrix, reach).tolist() == wanted
    assert by_distance(matrix[0]).tolist() == [
        [matrix[0, abs(i - j)] for j in cells] for i in cells
    ]


def test_leaps_worked_example():
    found = [leaps(np.array([[0.0], [2], [4], [10]]), span)[:, 0] for span in (1, 2)]
    np.testing.assert_allclose(found, [[0, 2, 2, 6], [0, 3, 6, 7]], atol=1e-5)


def test_window_means_worked_example():
    before, after = window_means(np.array([[0.0], [2], [4], [10]]), 2)
    assert (before.ravel().tolist(), after.ravel().tolist()) == ([0, 1, 3, 7], [1, 3, 7, 10])


def test_chance_split_between_neighbours_gives_one_boundary():
    chances = np.array([1, 0, 0, 0.28, 0.25, 0, 0, 0.25, 0, 0.95, 0.9, 0])
    assert likely_cuts(chances, barred=True).tolist() == [0, 3, 9]


def test_letters_go_on_past_z_and_variants_get_primes():
    assert letters(np.arange(54), np.arange(54))[25::14] == ("Z", "N2", "B3")
    kinds, models = np.array([[7, 3, 7, 7, 7], [0, 1, 2, 0, 4]])
    assert letters(kinds, models) == ("A", "B", "A'", "A", "A''")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "level", "least"), [("pop909", "fine", 0.81), ("beatles-chords", "coarse", 0.69)]
)
def test_accuracy_on_songs_that_were_held_out(shared, name, level, least):
    scores = []
    for entry in list_entries(shared / "data" / name)[1::2]:
        piece = read(entry.path, beats=entry.beats)
        truth = read_truth(entry.segments, piece)[level]
        scores.append(score_sections(find_form(piece).levels()[level], truth, piece)["f_measure"])
    assert np.mean(scores) >= least
