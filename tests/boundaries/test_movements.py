import random

import numpy as np
import pytest

from benchmarks.form.movements import cut_alike, first_bars, measure, sonatas
from suppmapp import find_form, read

NAMES = ["c", "c#", "d", "e-", "e", "f", "f#", "g", "a-", "a", "b-", "b"]
SCALE = [0, 2, 4, 5, 7, 9, 11]


def theme(seed, bars, key=0):
    """Bars of a seeded melody over a seeded bass, in a major key."""
    rng = random.Random(seed)
    return [
        [[NAMES[(rng.choice(SCALE) + key) % 12] for _ in range(2)] for _ in range(4)]
        for _ in range(bars)
    ]


def kern(folder, *passages, signs=()):
    """Write the passages, with `signs` on the bar lines before the bars that they number."""
    lines = ["**kern", "*M4/4"]
    for number, bar in enumerate((bar for passage in passages for bar in passage), 1):
        lines.append(f"={number}{dict(signs).get(number, '')}")
        lines += [f"4{low.upper()} 4{high[0]}{high}" for low, high in bar]
    (folder / "x.krn").write_text("\n".join([*lines, "==", "*-", ""]))
    return folder / "x.krn"


def parts(path, repeats="skip"):
    piece = read(path, repeats=repeats)
    rows = find_form(piece).top.rows()
    return [(piece.span(one.start, one.end).first_bar, one.label, one.function) for one in rows]


def test_a_second_group_that_comes_home_makes_a_sonata(tmp_path):
    exposition = theme(1, 12), theme(2, 16, key=7)
    recapitulation = theme(1, 12), theme(2, 16)
    path = kern(tmp_path, *exposition, theme(3, 16, key=3), *recapitulation, signs={29: ":|!"})
    expected = [(1, "A", "exposition"), (29, "B", "development"), (45, "A'", "recapitulation")]
    assert parts(path) == expected
    assert parts(path, "play") == expected[:1] + expected
    assert all(cut_alike(path).values())


def test_an_exposition_needs_no_repeat_and_a_coda_is_told_from_the_recapitulation(tmp_path):
    first, second = theme(1, 16), theme(2, 20)
    passages = first, theme(2, 20, key=7), theme(3, 24, key=3), first, second, theme(4, 20)
    found = parts(kern(tmp_path, *passages))
    assert [row[2] for row in found] == ["exposition", "development", "recapitulation", "coda"]
    np.testing.assert_allclose([row[0] for row in found], [1, 37, 61, 97], atol=1)


def test_two_halves_with_like_endings_are_no_sonata_form(tmp_path):
    passages = theme(1, 14), theme(2, 16, key=7), theme(3, 14, key=7), theme(2, 16)
    found = parts(kern(tmp_path, *passages, signs={31: ":|!|:"}))
    assert [(bar, function) for bar, _, function in found] == [(1, ""), (31, "")]


def test_a_refrain_that_comes_back_twice_makes_a_rondo(tmp_path):
    a = theme(1, 8)
    found = parts(kern(tmp_path, a, theme(2, 12, key=7), a, theme(3, 12, key=5), a))
    assert [row[:2] for row in found] == [(1, "A"), (9, "B"), (21, "A"), (29, "C"), (41, "A")]
    assert [row[2] for row in found] == ["refrain", "episode"] * 2 + ["refrain"]


def test_music_that_never_returns_gets_no_names(tmp_path):
    form = find_form(read(kern(tmp_path, theme(1, 60))))
    assert not any(name for level in form.levels().values() for name in level.functions)


def test_both_halves_of_mozarts_k545_are_cut_alike_twice(shared):
    piece = read(shared / "data/mozart/sonata15-1.krn")
    form = find_form(piece)
    assert " ".join(form.top.labels) == "A A B A' B A'"
    assert first_bars(form.top, piece, "recapitulation") == [42]
    keys = {piece.span(one.start, one.end).first_bar: one.key for one in form.coarse.rows()}
    assert [keys[bar] for bar in (1, 22, 42, max(keys))] == [f"{one} major" for one in "CGFC"]


def test_the_keys_of_an_exposition_with_chromatic_neighbour_notes(shared):
    form = find_form(read(shared / "data/sonatas/beethoven10-1.krn"))
    assert form.top.keys[0] == "G major"
    assert form.coarse.keys[np.searchsorted(form.coarse.edges, form.top.edges[1]) - 1] == "D major"


def test_a_strain_that_is_said_again_at_the_end_is_no_coda(shared):
    assert "coda" not in find_form(read(shared / "data/mazurkas/mazurka06-2.krn")).top.functions


def test_a_dominant_pedal_does_not_give_a_part_its_key(shared):
    form = find_form(read(shared / "data/mazurkas/mazurka06-2.krn"))
    assert form.top.keys[0] == form.top.keys[-1] == "C# minor"
    assert "Ab major" not in form.coarse.keys


@pytest.mark.parametrize("name", ["mazurkas/mazurka24-1", "sonatas/beethoven14-1"])
def test_a_short_reprise_makes_neither_a_repeated_sonata_nor_a_rondo(shared, name):
    functions = find_form(read(shared / f"data/{name}.krn")).top.functions
    assert not {"exposition", "refrain"} & set(functions)


def test_all_the_things_you_are(shared):
    labels = find_form(read(shared / "data/irb/allthethingsyouare.jazz")).coarse.labels
    assert labels == ("A", "A'", "B", "A''")


def test_autumn_leaves(shared):
    piece = read(shared / "data/irb/autumnleaves.jazz")
    sections = find_form(piece).coarse
    assert (first_bars(sections, piece), sections.labels) == ([9, 17], tuple("AABC"))


def test_the_rondo_of_the_pathetique(shared):
    labels = find_form(read(shared / "data/sonatas/beethoven08-3.krn")).top.labels
    assert "".join(labels).replace("'", "") == "ABACABAD"


def test_i_got_rhythm(shared):
    labels = find_form(read(shared / "data/irb/igotrhythm.jazz")).coarse.labels
    assert "".join(labels).replace("'", "")[:8] == "AABAAABA"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mozart", "mazurkas"])
def test_scores_are_cut_alike_with_repeats_played_and_skipped(shared, name):
    paths = (shared / "data" / name).glob("*.krn")
    assert np.mean([cut_alike(path)["all levels"] for path in paths]) >= 0.9


@pytest.mark.slow
def test_accuracy_in_sonatas(shared):
    scores = [measure(one, find_form(one.piece)) for one in sonatas(shared / "data/sonatas")]
    assert np.mean([one["parts"] for one in scores]) >= 0.7
    assert np.mean([one["sections"] for one in scores]) >= 0.6
