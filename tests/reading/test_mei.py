import pytest
from notation_helpers import heard, totals

import suppmapp
from suppmapp.errors import InputError
from suppmapp.piece import Mark


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "score.mei").write_text(text, encoding="utf-8")
        return suppmapp.read(tmp_path / "score.mei", **options)

    return read


def mei(sections):
    staff = '<staffGrp><staffDef n="1" lines="5"/></staffGrp>'
    score = f'<score><scoreDef meter.count="1" meter.unit="4">{staff}</scoreDef>{sections}</score>'
    music = f"<music><body><mdiv>{score}</mdiv></body></music>"
    return f'<mei xmlns="http://www.music-encoding.org/ns/mei">{music}</mei>'


def mei_bar(content, attributes="", marks=""):
    if len(content) == 1:
        content = f'<note pname="{content}" oct="4" dur="4"/>'
    layer = f'<staff n="1"><layer n="1">{content}</layer></staff>'
    return f"<measure {attributes}>{layer}{marks}</measure>"


def test_mei_endings_variants_and_jumps(read):
    first = mei_bar("b", 'right="rptend"')
    second = mei_bar("c", marks="<dir>Fine</dir>")
    variants = f"<app><rdg>{mei_bar('e')}</rdg><lem>{mei_bar('d')}</lem></app>"
    last = mei_bar("f", marks="<dir>D.C. <rend>senza replica</rend></dir>")
    endings = f'<ending n="1">{first}</ending><ending n="2">{second}</ending>'
    text = mei(f"<section>{mei_bar('a')}{endings}{variants}{last}</section>")
    assert heard(read(text)) == "A B A C D F A C"
    assert heard(read(text, repeats="skip")) == "A C D F"


def test_mei_tuplet_that_ends_in_a_rest(read):
    members = '<note pname="c" oct="4" dur="4"/><rest dur="8"/>'
    triplet = f'<tuplet num="3" numbase="2">{members}</tuplet>'
    piece = read(mei(f"<section>{mei_bar(triplet)}{mei_bar('d')}</section>"))
    assert (heard(piece), totals(piece)) == ("C D", {"C": 0.666667, "D": 1})


def test_mei_without_sounding_accidentals_follows_key_and_bar(read):
    eighth = '<note pname="f" oct="4" dur="8"/>'
    natural = mei_bar(eighth.replace("dur", 'accid="n" dur') + eighth)
    bars = mei_bar("f"), natural, mei_bar("f"), '<scoreDef keysig="1f"/>', *map(mei_bar, "bf")
    text = mei(f"<section>{''.join(bars)}</section>").replace("meter.u", 'keysig="1s" meter.u')
    assert heard(read(text)) == "F# F F# Bb F"


def n(name, length=4, more=""):
    return f'<note pname="{name}" oct="4" dur="{length}" {more}/>'


def in_two(*bars, staff='<staffDef n="1" lines="5"/>'):
    """A score in 2/4, from the content of each bar's layer or from whole elements."""
    bars = (bar if bar.startswith(("<measure", "<scoreDef")) else mei_bar(bar) for bar in bars)
    text = mei(f"<section>{''.join(bars)}</section>").replace('count="1"', 'count="2"', 1)
    return text.replace('<staffDef n="1" lines="5"/>', staff)


C, D, E = n("c"), n("d"), n("e")
SPAN = '<tupletSpan num="3" numbase="2" startid="#x" endid="#y"/>'
CASES = {
    "a repeated bar": ([C + D, "<mRpt/>"], "C D C D"),
    "two repeated bars": ([C + D, E + E, "<mRpt2/>"], "C D E E C D E E"),
    "a repeated beat": ([C + "<beatRpt/>", D + "<halfmRpt/>"], "C C D D"),
    "a rest of three bars": ([C + C, '<multiRest num="3"/>', D + D], "C C - - - - - - D D"),
    "a bar's space": ([C + C, "<mSpace/>", D + D], "C C - - D D"),
    "a tremolo": (
        [f"<fTrem>{n('c', 2)}{n('e', 2)}</fTrem>", f"<bTrem>{n('d', 2)}</bTrem>"],
        "C E D D",
    ),
    "spaces without a length": (
        [f"<space/>{C}", f"<space/>{n('d', 8)}<space/><space/>"],
        "- C D -",
    ),
    "a grace note": ([n("b", 8, 'grace="acc"') + C + D], "C D"),
    "a cue note": ([n("b", 4, 'cue="true"') + D], "B D"),
    "a correction": ([f"<choice><sic>{E}</sic><corr>{C}</corr></choice><del>{E}</del>{D}"], "C D"),
    "a copy of a note": ([n("c", 4, 'xml:id="x"') + '<note copyof="#x"/>'], "C C"),
    "an accidental as a child": ([C.replace("/>", '><accid accid="s"/></note>') + C], "C# C#"),
    "a tuplet marked at its ends": (
        [mei_bar(n("c", 4, 'xml:id="x"') + C + n("c", 4, 'xml:id="y"'), marks=SPAN), D + D],
        "C C D D",
    ),
    "a tuplet that names a far note as its end": (
        [mei_bar(n("c", 2, 'xml:id="x"'), marks=SPAN), D + D, n("e", 2, 'xml:id="y"')],
        "C C D D E E",
    ),
    "a new meter as a child": (
        [C + C, '<scoreDef><meterSig count="3" unit="4"/></scoreDef>', "<mRest/>", D],
        "C C - - - D",
    ),
    "an upbeat": ([n("g", 8), C + D], "G C D"),
}


@pytest.mark.parametrize(("bars", "expected"), CASES.values(), ids=CASES)
def test_what_is_heard(read, bars, expected):
    assert heard(read(in_two(*bars))) == expected


@pytest.mark.parametrize(
    ("staff", "expected"),
    [
        ('<staffDef n="1"><label>Horn in F</label></staffDef>', "C D"),
        ('<staffDef n="1" label="Horn" trans.semi="-7" trans.diat="-4"/>', "F G"),
        ('<staffDef n="1"><keySig sig="2s"/></staffDef>', "C# D"),
        ('<staffDef n="1"><clef shape="perc"/></staffDef>', "- -"),
    ],
)
def test_what_a_staff_does_to_its_notes(read, staff, expected):
    assert heard(read(in_two(C + D, staff=staff))) == expected


def test_ties_and_marks(read):
    tie = '<tie startid="#x" endid="#y"/>'
    first = mei_bar(n("c", 4, 'tie="i"') + n("c", 4, 'tie="t" xml:id="x"'), 'right="dbl"', tie)
    last = mei_bar(n("d", 2), 'left="rptstart" right="rptend"')
    text = in_two(first, '<scoreDef keysig="1s"/>', n("c", 4, 'xml:id="y"') + C, last)
    piece = read(text, repeats="skip")
    assert piece.notes.tolist() == [[0, 3, 60], [3, 4, 60], [4, 6, 62]]
    assert piece.marks.tolist() == [0, 0, Mark.DOUBLE_BAR | Mark.KEY, 0, Mark.REPEAT_START, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html/>", "score.mei: this is not an MEI score"),
        (in_two("<mRpt/>"), "score.mei:1: <mRpt> has no bar before it"),
        (in_two(n("c", 5)), "dur='5' is not a note value"),
        (in_two('<note copyof="#gone"/>'), "copies '#gone', which is not there"),
    ],
    ids=range(4),
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
