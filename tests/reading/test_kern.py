import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from notation_helpers import heard, totals

import suppmapp
from suppmapp.errors import InputError, LimitError
from suppmapp.reading.notation.humdrum import jazz, kern


def humdrum(text):
    """Write records on one line: " / " ends a record, a space a field, and "&" joins a chord."""
    return text.replace(" / ", "\n").replace(" ", "\t").replace("&", " ") + "\n"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("kern") / "piece.krn"


@pytest.fixture
def read(path):
    def read(text, repeats="play"):
        path.write_text(humdrum(text))
        return suppmapp.read(path, repeats=repeats)

    return read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**kern / *^ / *^ * / 4c 4e 4g / *v *v * / *v *v / 4d / *-", "CEG D"),
        ("**kern / *^ / * *^ / 4c 4e 4g / *v *v *v / 4d / *-", "CEG D"),
        ("**kern **text / 4c ade / *x *x / face 4d / *- *-", "C D"),
        ("**kern / 4c / *+ / * **kern / 4d 4f / * *- / 4e / *-", "C DF E"),
        ("**kern / 2c / *+ / * **kern / . 4g / 4d 4f / *- *-", "C CG DF"),
        ("**kern **dynam **text / 2c f bad / . ff egg / 4d . 4e / *- *- *-", "C C D"),
        ("**kern **kern / 2c 4e / . 4f / 4r 4rg / *- *-", "CE CF -"),
        ("**kern / 4c&2e&g / 4d / *-", "CEG DE"),
        ("**kern / [4c / =2 / 4c_ / 4c] / *-", "C C C"),
        ("**kern / 8dq / 16eqq / 8fQ / 8gq&8b / 4c / *-", "C"),
        ("**kern **kern / 8dq . / 4c 4e / *- *-", "CE"),
        ("**kern / 4BB# / 4cc- / 4f## / 4e-- / 4en / *-", "C B G D E"),
        ("**kern / 4c / 4yy / 4d&/ / *-", "C - D"),
        ("**kern **kern / *clefX * / 4c 4e / *- *-", "E"),
        ("**kern / *ITrd1c2 / 4c / *-", "C"),
        ("**kern / *^ / *S/ossia *S/sic / 4d 4c / *v *v / 4e / *-", "C E"),
        ("**kern / *^ / *>S/main *>S/ossia / 4c 4d / *>XS/main *>XS/ossia / 4e 4g / *- *-", "C EG"),
        ("**kern / *strophe / *^ / *S/1 *S/2 / 4c 4d / *S/fin *S/fin / *v *v / 4e / *-", "C E"),
        ("**kern / *M2/4 / r / = / 4c / *-", "- - C"),
        ("**kern / *-", ""),
        ("**kern / 4c / ==", "C"),
    ],
)
def test_notes(read, text, expected):
    assert heard(read(text)) == expected


def test_lengths(read):
    piece = read("**kern / 0c / 00d / 3%2e / 12f / 4..g / 16a / *-")
    assert totals(piece) == {"C": 8, "D": 16, "E": 2.666667, "F": 0.333333, "G": 1.75, "A": 0.25}
    assert piece.chroma[4:6, 26] == pytest.approx([2 / 3, 1 / 3])


def test_tuplets_do_not_drift(read):
    piece = read("**kern / " + ("12c / " * 3 + "28d / " * 7) * 2000 + "*-")
    assert np.array_equal(piece.chroma, np.tile(np.eye(12)[:, [0, 2]], 2000))


RHYTHMS = {"4": 1, "8.": Fraction(3, 4), "12": Fraction(1, 3), "20": Fraction(1, 5), "2": 2}
VOICE = st.lists(st.tuples(st.sampled_from(list(RHYTHMS)), st.sampled_from("cdr")), min_size=1)


@given(st.lists(VOICE, min_size=1, max_size=3))
def test_any_polyrhythm_equals_exact_arithmetic(path, voices):
    records, expected = {}, np.zeros((12, 200))
    for column, voice in enumerate(voices):
        time = Fraction(0)
        for rhythm, pitch in voice[:50]:
            records.setdefault(time, ["."] * len(voices))[column] = rhythm + pitch
            end = time + RHYTHMS[rhythm]
            for beat in range(int(time), int(end) + 1) if pitch != "r" else []:
                expected["c d".index(pitch), beat] += min(end, beat + 1) - max(time, beat)
            time = end
    lines = [["**kern"] * len(voices), *map(records.get, sorted(records)), ["*-"] * len(voices)]
    path.write_text("\n".join(map("\t".join, lines)))
    chroma = kern.read(path).chroma
    assert chroma == pytest.approx(expected[:, : chroma.shape[1]], abs=1e-7)
    assert not expected[:, chroma.shape[1] :].any()


ENDINGS = "*>A / 4c / = / *>A1 / 4d / =:|! / *>A2 / 4e / = / *>B / 4f / == / *-"


@pytest.mark.parametrize(
    ("text", "played", "skipped"),
    [
        ("*>[A,A,B] / *>norep[B,A] / *>A / 4c / *>B / 4d / *-", "C C D", "D C"),
        (f"*>[A,A1,A,A2,B,B] / {ENDINGS}", "C D C E F F", "C E F"),
        ("*>[A,N1,A,N2] / *>A / 4c / *>N1 / 4d / *>N2 / 4e / *-", "C D C E", "C E"),
        ("*>[A,B,A,C] / *>A / 4c / *>B / 4d / *>C / 4e / *-", "C D C E", "C D E"),
        ("*>[A,A2,A] / *>A / 4c / *>A2 / 4d / *-", "C D C", "C D"),
        ("*>[A,A] / 4g / *>A / 4c / *-", "G C C", "G C"),
        ("*>[A,N,B,N] / *>A / 4c / *>N / 4d / *>B / 4e / *>N / 4f / *-", "C D E F", "C D E F"),
        (ENDINGS, "C D C E F", "C E F"),
        ("4c / =!|: / 4d / =:|!|: / 4e / =:|! / 4f / *-", "C D D E E F", "C D E F"),
        ("*>A1 / 4c / =:|! / *>A2 / 4d / *-", "C C D", "C D"),
        ("4c / !LO:TX:t=Fine / = / !LO:TX:a:t=D.C.&al&Fine / 4d / == / *-", "C D C", "C D"),
        ("*>[A,A] / 4c / =:|! / *-", "C C", "C"),
    ],
)
def test_repeats(read, text, played, skipped):
    assert heard(read(f"**kern / {text}", "play")) == played
    assert heard(read(f"**kern / {text}", "skip")) == skipped


def test_title_bars_beats_and_sections(read):
    piece = read(
        "!!!OTL:&Étude / **kern / *>[A,A,B] / *M3/4 / *>A / 4c / =1 / 2.d / =2 / 2e / =:|! / "
        "*>B / 4f / =3 / 2.g / == / *-"
    )
    assert piece.title == "Étude"
    assert piece.bars.tolist() == [0, 1, 1, 1, 2, 2] * 2 + [2, 3, 3, 3]
    assert piece.beats.tolist() == [3, 1, 2, 3, 1, 2] * 2 + [3, 1, 2, 3]
    assert piece.sections.labels == ("A", "A", "B")
    assert piece.sections.edges.tolist() == [0, 6, 12, 16]


def test_section_labels_change_nothing_but_the_sections(read):
    plain, labelled = read("**kern / 4.c / 4.d / *-"), read("**kern / *>A / 4.c / *>B / 4.d / *-")
    assert plain.sections is None
    for name in ("chroma", "bars", "beats", "remarks"):
        assert np.array_equal(getattr(plain, name), getattr(labelled, name))


def test_a_section_that_no_list_names_is_reported(read):
    piece = read("**kern / *>[A] / *>A / 4c / *>B / 4d / *-")
    assert heard(piece) == "C"
    assert "section B" in piece.remarks[0]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"!! Fr\xe9d\xe9ric \x85\n" + text,
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.replace(b"\n", b" \n\n"),
        lambda text: text.replace(b"\t", b"\t\t"),
        lambda text: text.replace(b"\n", b"\t\n"),
    ],
)
def test_files_as_people_save_them(path, save):
    path.write_bytes(save(humdrum("**kern **kern / 2c 4e / . 4f / =:| =:| / *- *-").encode()))
    assert heard(kern.read(path)) == "CE CF CE CF"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("**kern / *>[A,B] / *>A / 4c / *-", r"piece.krn:2: .* section 'B'"),
        ("**kern **kern / 4c / *- *-", r":2: expected 2 tab-separated fields and found 1"),
        ("**kern **kern / 4c 2e / 4d 4f / *- *-", r":3: the spines disagree"),
        ("**kern / c / *-", r":2: the token 'c' has no duration"),
        ("**kern / 4%0c / *-", r":2: .* impossible duration"),
        ("**kern **kern / *x * / *- *-", r":2: `\*x` has no partner"),
        ("**kern / 4c / 4d", "cut short"),
        ("**kern / 4c / *- / **kern / 4d / *-", r":4: .* its own file"),
        ("**text / la / *-", r"no \*\*kern spine"),
        ("Dear&diary", r":1: expected a heading"),
        ("*\0*\0k\0", "not UTF-8"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("1%999999999c", "50,000"),
        (f"*>[{'A,' * 999_999}A] / *>A / 4c", "200,000 bars"),
        (f"*>[{'A,' * 9_999}A] / *>A / " + " / ".join(["4096c"] * 1000), "2,000,000"),
    ],
    ids=["beats", "bars", "notes"],
)
def test_limits(read, text, limit):
    with pytest.raises(LimitError, match=f"piece.krn: .*{limit}"):
        read(f"**kern / {text} / *-")


def test_a_lead_sheet_under_a_kern_name(read):
    assert heard(read("**jazz / 4C / *-")) == "CEG"


VALID = [
    (
        kern,
        "**kern **dynam / *>[A,A1,A,A2] * / *M3/4 * / *>A * / 4c&4e p / =1 =1 / *^ * / 2.d 4f . / "
        ". 3%2g . / *v *v * / *>A1 * / 8aq . / 4b . / =:|! =:|! / *>A2 * / 2r . / == == / *- *-",
    ),
    (jazz, "**jazz / *>[A,A] / *>A / *M4/4 / 2C:maj7/E / 2.B-7#9(Eh7) / 4r / = / 1Go7; / == / *-"),
]
DAMAGE = [*"\t\n .*=!%0179cCrq#-[](),/:|>^v", "*^", "*v", "*x", "*+", "*-", "**kern", "9" * 30, ""]


@settings(max_examples=300)
@given(
    st.sampled_from(VALID),
    st.lists(
        st.tuples(st.integers(0, 170), st.integers(0, 4), st.sampled_from(DAMAGE)), max_size=4
    ),
    st.sampled_from(["play", "skip"]),
)
def test_damaged_files_give_a_piece_or_our_error(path, valid, edits, repeats):
    reader, text = valid[0], humdrum(valid[1])
    for place, cut, new in edits:
        place %= len(text)
        text = text[:place] + new + text[place + cut :]
    path.write_text(text)
    try:
        piece = reader.read(path, repeats=repeats)
    except InputError as error:
        assert edits
        assert str(error).startswith(str(path))
    else:
        assert piece.chroma.shape == (12, len(piece.bars))
        assert np.isfinite(piece.chroma).all()


def test_reading_needs_no_heavy_library():
    code = f"import sys, {kern.__name__}; " + "print({'music21', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_mazurkas_have_the_reference_length_and_pitch_classes(shared):
    reference = np.load(shared / "reference/repytah-input-chroma.npz")
    assert len(reference) == 104
    for name, chroma in reference.items():
        stem, version = name.rsplit("-", 1)
        repeats = "play" if version == "expanded" else "skip"
        piece = kern.read(shared / f"data/mazurkas/{stem}.krn", repeats=repeats)
        # The reference weighs notes differently, so only which of them sound can be compared.
        # It counts from the first note, which is off the beat in these three.
        if stem[7:] in ("07-4", "50-1", "68-2"):
            assert piece.chroma.shape == chroma.shape, name
        else:
            assert np.array_equal(piece.chroma > 0, chroma > 0), name


def test_op_6_no_1(shared):
    path = shared / "data/mazurkas/mazurka06-1.krn"
    assert [kern.read(path, repeats=r).chroma.shape[1] for r in ("play", "skip")] == [337, 217]


def test_public_files_are_read_or_refused_for_the_right_reason(shared):
    refused = {
        "007-1-W-002.krn": ":16: .* section 'B.B1'",
        "L013K060.krn": ":11: .* section 'B'",
        "test-rhythms.krn": r"no \*\*kern spine",
    }
    for path in (shared / "formats").rglob("*.krn"):
        if path.name in refused:
            with pytest.raises(InputError, match=refused.pop(path.name)):
                kern.read(path)
        else:
            assert kern.read(path).chroma.any(), path
    assert not refused
