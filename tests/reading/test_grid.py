"""Steps, ties and marks, which all written formats share. The scores are in **kern."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from notation_helpers import heard

import suppmapp
from suppmapp import Mark


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("grid") / "piece.krn"

    def read(text, repeats="play"):
        path.write_text("\n".join(["**kern", *text.split(), "*-"]))
        return suppmapp.read(path, repeats=repeats)

    return read


@pytest.mark.parametrize(
    ("text", "steps", "beats"),
    [
        ("*M2/4 8g =1 4c 4d ==", "G C D", [2, 1, 2]),
        ("*M3/4 8g 4a =1 2.c ==", "G A C C C", [2, 3, 1, 2, 3]),
        ("*M3/8 8g =1 8c 8d 8e =2 4.f ==", "G CD E F F", [2, 1, 2, 1, 2]),
        ("*M2/4 8g =1 4c 8d =:|! 8a =2 2e ==", "G C DG C DA E E", [2, 1, 2, 1, 2, 1, 2]),
        ("*M2/4 8g =1 4c 8d =2 8a =3 2e ==", "G C DA E E", [2, 1, 2, 1, 2]),
        ("*M2/4 8g =1 2c =:|! 2e ==", "G C C G C C E E", [2, 1, 2, 2, 1, 2, 1, 2]),
        ("*M2/4 =1 2c =|| 8g 4a =2 2e ==", "C C G A E E", [1, 2, 1, 2, 1, 2]),
        ("*M2/4 =1 2c 8d =2 2e ==", "C C D E E", [1, 2, 3, 1, 2]),
        ("*M2/4 2g =1 4c 8d =2 2e ==", "G G C D E E", [1, 2, 1, 2, 1, 2]),
    ],
)
def test_steps_lie_on_the_beats(read, text, steps, beats):
    piece = read(text)
    assert (heard(piece), piece.beats.tolist()) == (steps, beats)


@given(st.sampled_from([3, 4, 5, 6, 7, 9]), st.integers(1, 8), st.randoms(use_true_random=False))
def test_an_upbeat_reads_as_the_end_of_a_full_bar(read, eighths, upbeat, random):
    upbeat = upbeat % (eighths - 1) + 1
    notes = [f"8{random.choice('cdefgab')} " for _ in range(upbeat + 3 * eighths)]
    bars = "".join(
        f"= {''.join(notes[i : i + eighths])}" for i in range(upbeat, len(notes), eighths)
    )
    music = "".join(notes[:upbeat]) + bars
    short, full = (read(f"*M{eighths}/8 {'8r ' * n}{music}==") for n in (0, eighths - upbeat))
    assert np.array_equal(short.chroma, full.chroma[:, -short.steps :])
    assert np.array_equal(short.beats, full.beats[-short.steps :])
    assert short.chroma.sum() == pytest.approx(len(notes) / 2)


def test_tied_notes_are_one_note(read):
    piece = read("*M2/4 4C [4cc# = 2cc#_ = 4cc#] 4cc# ==")
    assert piece.notes.tolist() == [[0, 1, 48], [1, 5, 73], [5, 6, 73]]


def test_marks_are_there_whether_repeats_are_played_or_not(read):
    text = (
        "*>[I,A,A1,A,A2] *>I *k[] *MM60 *M1/4 4g =!|: *>A 4a = *>A1 4b =:|! *>A2 4c "
        "=|| *k[f#] *M2/4 2d = *MM90 2e =="
    )
    rest = [
        Mark.REPEAT_END | Mark.ENDING,
        Mark.DOUBLE_BAR | Mark.KEY | Mark.METER,
        0,
        Mark.TEMPO,
        0,
    ]
    again = [Mark.ENDING, Mark.REPEAT_START | Mark.REPEAT_END]
    assert read(text, "skip").marks.tolist() == [0, Mark.REPEAT_START, *rest]
    assert read(text).marks.tolist() == [0, Mark.REPEAT_START, *again, *rest]
