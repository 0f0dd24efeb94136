import pytest
from notation_helpers import NAMES, heard

from suppmapp.errors import InputError
from suppmapp.reading.notation.humdrum import jazz


@pytest.fixture
def read(tmp_path):
    def read(records, repeats="play"):
        (tmp_path / "tune.jazz").write_text("\n".join(records.split()))
        return jazz.read(tmp_path / "tune.jazz", repeats=repeats)

    return read


@pytest.mark.parametrize(
    ("symbol", "tones"),
    [
        ("C", "C E G"),
        ("C:maj", "C E G"),
        ("C:min", "C Eb G"),
        ("D-7", "C# F Ab B"),
        ("Bb7", "Bb D F Ab"),
        ("F#o", "F# A C"),
        ("Co7", "C Eb F# A"),
        ("Ch", "C Eb F# Bb"),
        ("C:min7b5", "C Eb F# Bb"),
        ("C^", "C E G B"),
        ("C^9#11", "C E G B D F#"),
        ("C:min:maj7;", "C Eb G B"),
        ("C+", "C E Ab"),
        ("C69", "C E G A D"),
        ("C:minb6", "C Eb G Ab"),
        ("Cadd9", "C E G D"),
        ("C7sus", "C F G Bb"),
        ("C7susadd3", "C E F G Bb"),
        ("C:min11", "C Eb G Bb D F"),
        ("C13b9", "C E G Bb C# A"),
        ("C7b9#9", "C E G Bb C# Eb"),
        ("C7(b9)", "C E G Bb C#"),
        ("C7#5", "C E Ab Bb"),
        ("C7alt", "C E Bb C# Eb F# Ab"),
        ("C5", "C G"),
        ("C/B-", "C E G Bb"),
        ("C6/E(D:min7/G)", "C E G A"),
        ("r", ""),
    ],
)
def test_chord_tones(symbol, tones):
    length, notes, remark = jazz.read_token("2." + symbol)
    assert (length, remark) == (3, "")
    assert {NAMES[pitch] for _, pitch, _ in notes} == set(tones.split())


def test_form_bars_and_sections(read):
    sheet = "**jazz *>[A,N1,A,N2] *M2/4 *>A 4C 4r = *>N1 2G == *>N2 2F == *-"
    piece = read(sheet)
    assert heard(piece) == "CEG - DGB DGB CEG - CFA CFA"
    assert piece.bars.tolist() == [1, 1, 2, 2, 1, 1, 3, 3]
    assert piece.sections.labels == ("A", "N1", "A", "N2")
    assert heard(read(sheet, "skip")) == "CEG - CFA CFA"


def test_an_odd_meter_does_not_change_the_lengths(read):
    assert heard(read("**jazz *M3/2. 2.C = 2.r == *-")) == "CEG CEG CEG - - -"


def test_slips_are_read_as_far_as_they_go_and_reported(read):
    piece = read("*M2/4 4C7u 4C*7+* = F == *-")
    assert heard(piece) == "CEGBb CEAbBb CFA CFA"
    assert [remark[:6] for remark in piece.remarks] == ["line 1", "line 2", "line 3", "line 5"]


def test_a_chord_without_a_root_is_an_error_and_not_silence(read):
    with pytest.raises(InputError, match=r"tune.jazz:2: the token '1H7' is neither"):
        read("**jazz 1H7 *-")


@pytest.mark.slow
def test_every_irb_sheet_is_read_and_silent_only_at_rests(shared):
    paths = sorted((shared / "data/irb").glob("*.jazz"))
    assert len(paths) == 1186
    for path in paths:
        has_rest = bool({"1r", "2r", "4r"} & set(path.read_text(errors="replace").split()))
        for repeats in ("play", "skip"):
            sounding = jazz.read(path, repeats=repeats).chroma.any(axis=0)
            assert sounding.any() and (has_rest or sounding.all()), path
