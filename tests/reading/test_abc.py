import re

import pytest
from notation_helpers import heard, totals

import suppmapp
from suppmapp.errors import InputError, LimitError
from suppmapp.piece import Mark
from suppmapp.reading.collection.entries import list_entries

HEADER = "X:1\nT:Air\nM:4/4\nL:1/4\nK:C\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "tunes.abc").write_text(text if "X:" in text else HEADER + text)
        return suppmapp.read(tmp_path / "tunes.abc", **options)

    return read


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ('"Am"C "^egg"D !fermata!E HF|', "C D E F"),
        ("{ab}C x z ~D|", "C - - D"),
        ("^F f =F F|^F|F", "F# F# F F F# F"),
        ("^F-|F F", "F# F# F"),
        ("[^FA] F [CE]2", "F#A F# CE CE"),
        ("F [K:D] F|\nK:Gm\nB|\nK:Ador\nF", "F F# Bb F#"),
        ("K:D exp _b\nF B", "F Bb"),
        ("K:G clef=bass\nF", "F#"),
        ("C|Z2|D", "C - - - - - - - - D"),
        ("C D & E F|G", "CE DF G"),
        ("V:S\nC|\nV:B\nE|\nV:S\nD|\nV:B\nF|", "CE DF"),
        ("C|\n[V:2] E|\n[V:1] D|\n[V:2] F|", "CE DF"),
        ("V:1 transpose=-2\nD|\nV:2 clef=perc\nE|", "C"),
        ("C % face\nw: a bad egg\nD|\n\nA faded cabbage.", "C D"),
        ("K:F#Locrian\nF C|\nK:E loc\nB F", "F# C Bb F"),
        ("C|\n%%begintext\na faded | cabbage\n%%endtext\n%%text bad egg\nD|", "C D"),
        ('"D C"C "D S"D|"D/C"E', "C D E"),
        ("%%MIDI transpose -2\nD|\n%%MIDI rtranspose 1\nD|", "C C#"),
        ("V:1\nC|\nV:2\n%%MIDI transpose 2\nD|\nV:3\n%%MIDI channel 10\nG|", "CE"),
        ("K:C perc\nC|\nK:C treble\nD|", "- D"),
        ("%%propagate-accidentals not\n^F F f", "F# F F"),
        ("I:propagate-accidentals octave\n^F F f", "F# F# F"),
    ],
)
def test_notes(read, music, expected):
    assert heard(read(music)) == expected


def test_lengths(read):
    piece = read("(3CCC (D>E) [FA]<[GB]|")
    assert totals(piece) == {"C": 2, "D": 1.5, "E": 0.5, "F": 0.5, "G": 1.5, "A": 0.5, "B": 1.5}
    assert totals(read("X:1\nM:2/4\nK:C\nC4")) == totals(read("X:1\nK:C\nC2")) == {"C": 1}


@pytest.mark.parametrize(
    ("music", "played", "skipped"),
    [
        ("C|D|]", "C D", "C D"),
        ("C|\nD:|\nz:|", "C D C D - -", "C D -"),
        ("A[|]|:B[|]:|C|]:|", "A B B C C", "A B C"),
        ("A|1,2 B:|3 C|]", "A B A B A C", "A C"),
        ("A|[1 B|D:|\n[2 C||E::F:|", "A B D A C E E F F", "A C E F"),
        ("C !fine!|D !D.C.!|]", "C D C", "C D"),
        ("C|:!segno!D|1E:|2F!dacoda!||G!D.S.!||!coda!A|]", "C D E D F G D F A", "C D F G A"),
        ("X:1\nP:(AB)2A\nL:1/4\nK:C\nP:A\nC:|\nP:B\nD|]", "C C D C C D C C", "C D"),
    ],
)
def test_repeats(read, music, played, skipped):
    assert heard(read(music)) == played
    assert heard(read(music, repeats="skip")) == skipped


def test_each_tune_is_a_piece(read):
    book = "L:1/4\n\nX: 1\nT:One\nK:C\nF|\n\nX:07 % seven\nT:Two\nM:3/4\nK:G\nF|G3|\n"
    assert heard(read(book, tune="1")) == "F"
    second = read(book, tune="07")
    assert (second.title, heard(second)) == ("Two", "F# G G G")
    assert (second.bars.tolist(), second.beats.tolist()) == ([0, 1, 1, 1], [3, 1, 2, 3])
    with pytest.raises(InputError, match=r"tunes.abc: the file holds 2 tunes; choose one"):
        read(book)
    with pytest.raises(InputError, match="no tunes with X:3"):
        read(book, tune="3")


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("X:1\nT:Air\nCDE", InputError, "no K: line"),
        ("C\nK:Q\nD", InputError, r"tunes.abc:7: K:Q is not a key"),
        ("C\nL:short\nD", InputError, r"tunes.abc:7: L:short is not a note length"),
        ("Z999999999", LimitError, "200,000 bars"),
        ("X:1\nP:((A999)999)999\nK:C\nP:A\nC|", LimitError, "200,000 bars"),
    ],
)
def test_faults_are_named(read, text, error, message):
    with pytest.raises(error, match=message):
        read(text)


@pytest.mark.slow
def test_every_nottingham_tune_is_read(shared):
    pieces = [
        suppmapp.read(path, tune=tune)
        for path in (shared / "formats/abc").rglob("*.abc")
        for tune in re.findall(r"^X: *(\d+)", path.read_text(), re.MULTILINE)
    ]
    assert len(pieces) == 244
    assert all(piece.chroma.any(axis=0).mean() > 0.8 for piece in pieces)


def test_tunes_that_share_a_number_are_all_read(read, tmp_path):
    book = f"{HEADER}C\n\n{HEADER}D\n"
    assert heard(read(book, tune="1.2")) == "D"
    assert [entry.id for entry in list_entries(tmp_path)] == ["tunes.abc#1", "tunes.abc#1.2"]


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        (r"T:Bourr\'ee", "ascii"),
        (r"T:Bourr{\'e}e", "ascii"),
        ("T:Bourr&eacute;e", "ascii"),
        (r"T:Bourr\u00e9e", "ascii"),
        ("T:Bourrée", "utf-8-sig"),
        ("I:abc-charset iso-8859-1\nT:Bourrée", "latin-1"),
        ("%%abc-charset iso-8859-1\nT:Bourrée", "utf-8"),
    ],
)
def test_titles(tmp_path, header, encoding):
    (tmp_path / "a.abc").write_text(f"X:1\n{header}\nK:C\nC", encoding=encoding)
    assert suppmapp.read(tmp_path / "a.abc").title == "Bourrée"


def test_ties_and_marks(read):
    piece = read("M:2/4\nC-C|C[CE]-||[K:G][CE]D|:G2:|", repeats="skip")
    expected = [[0, 2, 60], [2, 3, 60], [3, 5, 60], [3, 5, 64], [5, 6, 62], [6, 8, 67]]
    assert piece.notes.tolist() == expected
    assert piece.marks[::2].tolist() == [0, 0, Mark.DOUBLE_BAR | Mark.KEY, Mark.REPEAT_START]
