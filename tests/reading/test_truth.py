import json

import numpy as np
import pytest

from suppmapp import InputError, Piece, read_truth
from suppmapp.reading.collection.entries import list_entries

# Bars 1 to 4 are repeated, and each bar has two steps.
SCORE = Piece(np.ones((12, 24)), bars=np.repeat([1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 7, 8], 2))
RECORDING = Piece(np.ones((12, 40)), "frames", np.arange(41) / 2)


@pytest.fixture
def truth(tmp_path):
    def parsed(text, piece=SCORE, name="x.csv"):
        (tmp_path / name).write_bytes(text.encode())
        levels = read_truth(tmp_path / name, piece)
        return {name: (one.edges.tolist(), *one.labels) for name, one in levels.items()}

    return parsed


@pytest.mark.parametrize(
    "text",
    [
        "bar,level,label\n1,1,Exposition\n1,2,a\n3,2,b\n5,1,Coda\n7,3,c\n",
        "\ufeffMy analysis;;\r\nLabel;Measure;Level\r\nExposition;1;top\r\nCoda;5;top\r\n"
        "a;1-2;coarse\r\n;;\r\nb;3;Coarse\r\nc;7a;fine\r\n",
    ],
)
def test_bars_at_three_levels_follow_the_repeats(truth, text):
    assert truth(text) == {
        "top": ([0, 8, 16, 24], "Exposition", "Exposition", "Coda"),
        "coarse": ([0, 4, 8, 12, 16, 24], "a", "b", "a", "b", "Coda"),
        "fine": ([0, 4, 8, 12, 16, 20, 24], "a", "b", "a", "b", "Coda", "c"),
    }


def test_one_level_stands_for_all_and_names_functions(tmp_path):
    (tmp_path / "x.lab").write_text("0 5 Intro\n5 9 verse_2\n9 20 C\n")
    levels = read_truth(tmp_path / "x.lab", RECORDING)
    assert [one.functions for one in levels.values()] == [("intro", "verse", "")] * 3


def jams(**annotations):
    return json.dumps(
        {
            "annotations": [
                {
                    "namespace": name,
                    "data": [{"time": at, "duration": long, "value": x} for at, long, x in rows],
                }
                for name, rows in annotations.items()
            ]
        }
    )


def test_salami_levels_are_sections_and_phrases(truth):
    lower, upper = [(4, 16, "b"), (0, 4.001, "a")], [(0, 20, "A")]
    text = jams(beat=[(0, 0, 1)], segment_salami_lower=lower, segment_salami_upper=upper)
    found = truth(text, RECORDING, "x.jams")
    assert found == {
        "top": ([0, 40], "A"),
        "coarse": ([0, 40], "A"),
        "fine": ([0, 8, 40], "a", "b"),
    }


@pytest.mark.parametrize(
    ("text", "piece", "name", "message"),
    [
        ("bar,label\n1,A\n90,B\n", SCORE, "x.csv", ":3: bar 90 is past the piece's last bar, 8"),
        ("bar,label\n1,A\nl2,B\n", SCORE, "x.csv", ":3: expected a bar number"),
        ("bar,level\n1,big\n", SCORE, "x.csv", ":2: expected a number or one of top"),
        ("bar,label\n1,A\n", RECORDING, "x.csv", "the piece has none"),
        ("bar,label\n", SCORE, "x.csv", "holds no sections"),
        ("{\n,", RECORDING, "x.jams", ":2: is not JSON"),
        ("[1]", RECORDING, "x.jams", "is not laid out"),
        (jams(chord=[(0, 1, "C")]), RECORDING, "x.jams", "no annotation of segments"),
        (jams(segment_open=[(0, -1, "C")]), RECORDING, "x.jams", "no length of time"),
    ],
)
def test_faulty_truth(truth, text, piece, name, message):
    with pytest.raises(InputError, match=message):
        truth(text, piece, name)


def test_analyses_beside_their_pieces_are_found(tmp_path):
    for name in ("a.krn", "a.form.csv", "b.wav", "b.jams"):
        (tmp_path / name).write_text("bar,label\n1,A\n")
    assert [entry.segments.name for entry in list_entries(tmp_path)] == ["a.form.csv", "b.jams"]
    (tmp_path / "pieces.csv").write_text("file\na.krn\n")
    assert list_entries(tmp_path)[0].segments.name == "a.form.csv"
