import re

import jams
import mir_eval.io
import music21
import numpy as np
import pytest
import verovio

from suppmapp import Form, InputError, Piece, Sections, read, read_truth, write_form

KERN = (
    "**kern\r\n*M2/4\r\n4g\r\n=1\r\n2c\r\n=2\r\n4d\r\n=:|!|:\r\n4g\r\n"
    "=3\r\n!LO:TX:t=dolce\r\n2e\r\n=4\r\n2f\r\n==\r\n*-\r\n"
)
NOTE = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>4</duration></note>"
TIME = "<time><beats>4</beats><beat-type>4</beat-type></time>"
MUSICXML = (
    '<score-partwise version="4.0"><part-list><score-part id="P"><part-name>x</part-name>'
    '</score-part></part-list><part id="P">'
    f'<measure number="1"><attributes><divisions>1</divisions>{TIME}</attributes>{NOTE}</measure>'
    + "".join(f'<measure number="{number}">{NOTE}</measure>' for number in (2, 1, 2))
    + "</part></score-partwise>"
)


def form(edges, labels):
    edges, keys = np.array(edges, float), ("C major",) * (len(labels) - 1) + ("F# minor",)
    sections = Sections(edges, tuple(labels), keys=keys)
    return Form(sections, sections, Sections(edges[[0, -2, -1]], ("A", "B"), ("", "coda")))


@pytest.mark.parametrize("seconds", [None, np.arange(13) * 0.4])
def test_annotations_open_elsewhere_and_come_back_as_truth(tmp_path, seconds):
    piece, found = Piece(np.ones((12, 12)), seconds=seconds), form([0, 4, 9, 12], ["A", "A'", "B"])
    write_form(tmp_path / "x.jams", found, piece)
    stored = jams.load(str(tmp_path / "x.jams"), validate=True, strict=True)
    assert [one.value for one in stored.search(namespace="key_mode")[0]][1:] == [
        "C:major",
        "F#:minor",
    ]
    assert [one.value for one in stored.search(namespace="segment_open")[0]] == ["coda"]
    for name, level in read_truth(tmp_path / "x.jams", piece).items():
        assert level.labels == found.levels()[name].labels
        assert level.edges == pytest.approx(found.levels()[name].edges)

    write_form(tmp_path / "x.lab", found, piece, level="top")
    times, labels = mir_eval.io.load_labeled_intervals(str(tmp_path / "x.lab"))
    assert (times[1].tolist(), labels) == ([9, 12] if seconds is None else [3.6, 4.8], ["A", "B"])


def test_a_marked_kern_file_gains_only_marks_that_verovio_prints(tmp_path):
    (tmp_path / "x.krn").write_bytes(KERN.encode())
    piece = read(tmp_path / "x.krn")
    assert piece.bars.tolist() == [0, 1, 1, 2, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    write_form(tmp_path / "y.krn", form([0, 5, 9, 13], "AAB"), piece, score=tmp_path / "x.krn")
    marked = (tmp_path / "y.krn").read_bytes().decode()
    assert re.sub("!!LO:REH.*\r\n", "", marked) == KERN
    assert "!!LO:REH:t=Coda - B (F# minor)\r\n=3\r\n" in marked
    toolkit = verovio.toolkit()
    toolkit.loadData(marked)
    printed = re.findall(r"<reh .*?>([^<>]+ m..or\))", toolkit.getMEI(), re.DOTALL)
    assert printed == ["A (C major)", "Coda - B (F# minor)"]
    assert read(tmp_path / "y.krn").bars.tolist() == piece.bars.tolist()


@pytest.mark.parametrize("name", ["y.musicxml", "y.mxl"])
def test_musicxml_is_marked_even_where_bars_are_numbered_afresh(tmp_path, name):
    (tmp_path / "x.xml").write_text(MUSICXML)
    piece = read(tmp_path / "x.xml")
    write_form(tmp_path / name, form([0, 8, 16], "AB"), piece, score=tmp_path / "x.xml")
    marks = music21.converter.parse(tmp_path / name).flatten()[music21.expressions.RehearsalMark]
    found = [(mark.offset, mark.content) for mark in marks]
    assert found == [(0, "A (C major)"), (8, "Coda - B (F# minor)")]
    assert read(tmp_path / name).marks.tolist() == piece.marks.tolist()


@pytest.mark.parametrize(
    ("name", "message"),
    [("x.krn", "own file"), ("y.xml", "only a score"), ("y.pdf", "must end in")],
)
def test_what_cannot_be_written_is_refused(tmp_path, name, message):
    score = tmp_path / "x.krn"
    score.write_text(KERN)
    with pytest.raises(InputError, match=message):
        write_form(tmp_path / name, form([0, 5, 13], "AB"), read(score), score=score)
    assert list(tmp_path.iterdir()) == [score]
