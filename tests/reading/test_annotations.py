import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suppmapp import InputError, LimitError, Piece, read
from suppmapp.reading.annotations import read_beats
from suppmapp.reading.chords import pitch_classes
from suppmapp.reading.steps import average_frames
from suppmapp.reading.truth import read_truth

HALF_SECONDS = Piece(np.ones((12, 200)), "frames", np.arange(201) / 2)


@pytest.fixture
def file(tmp_path):
    def write(text, name="x.lab"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n1\n1.75\n",
        "\ufefftime\r\n0.5\r\n\r\n1\r\n1.75",
        "0,5\n1\n1,75\n",
        "Take 2 version 1.3\n0.5\n1\n1.75\n",
        "0,50;x\n1,00;x\n1,75;x\n",
        "# tapped\n0.5\t0.5\tb\n1\t1\tb\n1\t1\tb\n1.75\t1.75\tb\n",
        ",time\n0,0.5\n1,1.0\n2,1.75\n",
        ",0\n0,0.5\n1,1.0\n2,1.75\n",
        "beat,seconds\n1,0.5\n2,1.0\n3,1.75\n",
        "1 0.5\n2 1.0\n3 1.75\n",
        "0.5,1.0,1.75\n",
        '0.5,"New Point"\n1.0,"New Point"\n1.75,"New Point"\n',
    ],
)
def test_beats_as_tools_write_them(file, text):
    assert read_beats(file(text)).seconds.tolist() == [0.5, 1, 1.75, 2.5]


@pytest.mark.parametrize("marks", ["3 1 2 3 1 2", "b db,3/4 b b db b", "0.3 1.1 1.2 1.3 2.1 2.2"])
def test_downbeats_give_bars(file, marks):
    beats = read_beats(file("".join(f"{10 + i / 4}\t{m}\n" for i, m in enumerate(marks.split()))))
    assert beats.bars.tolist() == [0, 1, 1, 1, 2, 2]
    assert beats.beats.tolist() == [3, 1, 2, 3, 1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n3\n2\n", ":3: the beat at 2 s is out of order"),
        ("1\n2\nnan\n", ":3: expected a time"),
        ("#REF!\t1\n2.5\t2\n3.5\t3\n", ":1: expected a time"),
        ("\t1\n2.5\t2\n3.5\t3\n", ":1: expected a time"),
        ("start 0.5\n1.0\n1.5\n", ":1: a word stands before the time 0.5"),
        ("time\nt=0\n1.0\n1.5\n", ":2: a word stands before the time 0"),
        ("go\t0.5\t1\n1.0\t2\n1.5\t3\n", ":1: a word stands before"),
        ("1\n", "at least two"),
        ("", "at least two"),
    ],
)
def test_faulty_beats(file, text, message):
    with pytest.raises(InputError, match=message):
        read_beats(file(text))


@pytest.mark.parametrize(
    "text",
    [
        "0\t8.5\tverse 1\n8.5\t70\tchorus\n",
        "0 8.48 verse 1\n8.5 70 chorus",
        "My song;;\nStart;End;Label\n0;8,5;verse 1\n;;\n8,5;70;chorus\n",
        "label,start,end\nverse 1,0,8.5\nchorus,8.5,70\n",
        "time,duration,value,confidence\n0,8.5,verse 1,1\n8.5,61.5,chorus,1\n",
        "0:00\tverse 1\n0:08.5\tchorus\n1:10\tEnd\n",
        "8.5 70 chorus\n0 8.5 verse 1\n",
    ],
)
def test_sections_as_tools_write_them(file, text):
    sections = read_truth(file(text), HALF_SECONDS)["coarse"]
    assert sections.edges.tolist() == [0, 17, 140]
    assert sections.labels == ("verse 1", "chorus")


def test_sections_of_a_score_are_in_steps_with_gaps_kept_and_the_rest_cut(file):
    sections = read_truth(file("0 4 A\n6 12 B\n12 16 C\n"), Piece(np.ones((12, 10))))["coarse"]
    assert (sections.edges.tolist(), sections.labels) == ([0, 4, 6, 10], ("A", "", "B"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 9 A\n8 16 B\n", ":1: overlaps line 2"),
        ("0 8 A\n16 8 B\n", ":2: ends at 8, before its start"),
        ("O 8 A\n8 16 B\n", ":1: expected a time as the start, not 'O'"),
        ("0 8000 A\n8000 9000 B\n9000 9900 A", "are they in seconds"),
        ("", "holds no sections"),
    ],
)
def test_faulty_sections(file, text, message):
    with pytest.raises(InputError, match=message):
        read_truth(file(text), HALF_SECONDS)["coarse"]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("C C:maj C/3 C/E", {0, 4, 7}),
        ("A:min7 Am7 Amin7 C6", {9, 0, 4, 7}),
        ("B:hdim7 Bm7b5", {11, 2, 5, 9}),
        ("C/b7 C/Bb C7", {0, 4, 7, 10}),
        ("Db:9 C#9", {1, 5, 8, 11, 3}),
        ("E:(1,5) E:5 E:maj(*3)", {4, 11}),
        ("N X", set()),
        ("C7b9 C7(b9) C7-9 C:7b9 C:7(b9) C7♭9", {0, 4, 7, 10, 1}),
        ("C7#9 C7+9 C7(#9)", {0, 4, 7, 10, 3}),
        ("C7sus C7sus4 Csus7 C7(sus4) C:sus4(b7)", {0, 5, 7, 10}),
        ("C6/9 C69 C6(9) C6add9 C6/9/E", {0, 4, 7, 9, 2}),
        ("C-7 Cmi7 CMin7 Cm7/Bb", {0, 3, 7, 10}),
        ("D(add2) Dadd9 D2 D(9) D:maj(9)", {2, 4, 6, 9}),
        ("Dmadd9 Dm(add9) D-add9 Dm(9)", {2, 4, 5, 9}),
        ("CM7 CΔ C△7 Cma7 CMaj7 C^7", {0, 4, 7, 11}),
        ("Cm(maj7) CmM7 C-Δ7 Cmmaj7 Cm/maj7", {0, 3, 7, 11}),
        ("Cø Cø7 C-7b5 Cm7(b5) Cm7-5", {0, 3, 6, 10}),
        ("C°7 Co7 Cdim7", {0, 3, 6, 9}),
        ("C+7 C7#5 C7+5 Caug7 C7+", {0, 4, 8, 10}),
        ("C7(b9,#11) C7b9#11", {0, 4, 7, 10, 1, 6}),
        ("C7(no3) C7omit3", {0, 7, 10}),
        ("Csus C4 Csus4", {0, 5, 7}),
    ],
)
def test_chord_tones(labels, classes):
    assert {pitch_classes(label) for label in labels.split()} == {frozenset(classes)}


def test_chords_on_frames_and_on_beats(file):
    chords = file("0 0.75 C\n0.75 1.5 A:min\n1.5 2 X\n")
    piece = read(chords)
    assert (piece.grid, piece.seconds.tolist()) == ("frames", [0, 0.5, 1, 1.5, 2])
    assert piece.chroma[[0, 7, 9]].tolist() == [[1, 1, 1, 0], [1, 0.5, 0, 0], [0, 0.5, 1, 0]]
    assert piece.remarks == ("unknown chords (X) are taken as silence: 1",)
    piece = read(chords, beats=file("0\n0.75\n", "beats.txt"))
    assert (piece.grid, piece.chroma[[7, 9]].tolist()) == ("given", [[1, 0], [0, 1]])


def test_faulty_chords(file):
    assert read(file("")).chroma.shape == (12, 0)
    with pytest.raises(InputError, match=r"x\.lab:2: 'verse' is not a chord"):
        read(file("0 1 C\n1 2 verse\n"))
    with pytest.raises(LimitError, match="the limit is 50,000"):
        read(file("0 1e9 C\n"))
    with pytest.raises(InputError, match="in seconds"):
        read(file("0 2 C\n"), beats=file("500\n1000\n1500\n", "beats.txt"))


CELLS = ["0", "1", "2.5", "1,5", "-3", "1e400", "nan", "1:05", "C", "A:x", "end", "time", '"', "#"]


@given(st.lists(st.sampled_from([*CELLS, *" \t,;" * 2, *"\n" * 5]), max_size=30).map("".join))
def test_any_text_gives_a_result_or_our_error(tmp_path_factory, text):
    for name in ("x.lab", "x.csv"):
        path = tmp_path_factory.getbasetemp() / name
        path.write_text(text)
        with contextlib.suppress(InputError):
            assert np.isfinite(read(path).chroma).all()
    with contextlib.suppress(InputError):
        assert (np.diff(read_beats(path).seconds) > 0).all()
    with contextlib.suppress(InputError):
        sections = read_truth(path, HALF_SECONDS)["coarse"]
        assert len(sections.edges) == len(sections.labels) + 1


@given(*[st.sets(st.integers(0, 30), min_size=2).map(sorted)] * 2)
def test_averaging_frames_equals_averaging_each_second(frame_edges, edges):
    values = np.arange(1.0, len(frame_edges))
    by_second = np.zeros(30)
    by_second[frame_edges[0] : frame_edges[-1]] = np.repeat(values, np.diff(frame_edges))
    expected = [by_second[start:end].mean() for start, end in np.c_[edges[:-1], edges[1:]]]
    assert np.allclose(
        average_frames(values[None], np.array(frame_edges), np.array(edges)), expected
    )
