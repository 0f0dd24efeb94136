import zipfile
from pathlib import Path

import music21
import numpy as np
import pytest
from notation_helpers import heard, totals

import suppmapp
from suppmapp.errors import InputError, LimitError
from suppmapp.piece import Mark

CORPUS = Path(music21.__file__).parent / "corpus"
OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline><repeat direction="backward"/></barline>'


def note(step, extra=""):
    pitch = f"<pitch><step>{step}</step><octave>4</octave></pitch>"
    return f"<note>{pitch}<duration>1</duration>{extra}</note>"


def ending(numbers, music):
    sign = f'<barline><ending number="{numbers}" type="{{}}"/></barline>'
    return sign.format("start") + music + sign.format("stop")


def direction(content, sound=""):
    return f"<direction><direction-type>{content}</direction-type><sound {sound}/></direction>"


def words(text):
    return direction(f"<words>{text}</words>")


def musicxml(*parts):
    """Each part is a list of bars in 1/4."""
    setup = "<attributes><divisions>1</divisions><time><beats>1</beats><beat-type>4</beat-type>"
    listed = body = ""
    for i, bars in enumerate(parts):
        listed += f'<score-part id="P{i}"><part-name/></score-part>'
        bars = [f"{setup}</time></attributes>{bars[0]}", *bars[1:]]
        measures = (f'<measure number="{n}">{bar}</measure>' for n, bar in enumerate(bars, 1))
        body += f'<part id="P{i}">{"".join(measures)}</part>'
    head = f"<movement-title>Étude</movement-title><part-list>{listed}</part-list>"
    return f"<score-partwise>{head}{body}</score-partwise>"


@pytest.fixture
def read(tmp_path):
    def read(text, name="score.musicxml", encoding="utf-8", **options):
        (tmp_path / name).write_text(text, encoding=encoding)
        return suppmapp.read(tmp_path / name, **options)

    return read


A, B, C, D, E, F, G = map(note, "ABCDEFG")
REPEATS = {
    "none": ([A, B], "A B", "A B"),
    "endings": ([A, ending("1, 2", B) + CLOSE, ending("3", C)], "A B A B A C", "A C"),
    "da capo": ([A + words("Fine"), B + words("D.C. al Fine")], "A B A", "A B"),
    "dal segno": (
        [
            A,
            OPEN + direction("<segno/>") + B,
            ending("1", C) + CLOSE,
            ending("2", D),
            E + words("To Coda"),
            F + words("D.S. al Coda"),
            direction("<coda/>") + G,
        ],
        "A B C B D E F B D E G",
        "A B D E F G",
    ),
}


@pytest.mark.parametrize(("bars", "played", "skipped"), REPEATS.values(), ids=REPEATS)
def test_repeats_from_a_file_and_from_a_stream(read, bars, played, skipped):
    text = musicxml(bars)
    stream = music21.converter.parseData(text, format="musicxml")
    for repeats, expected in [("play", played), ("skip", skipped)]:
        assert heard(read(text, repeats=repeats)) == expected
        assert heard(suppmapp.from_stream(stream, repeats=repeats)) == expected


def test_jumps_that_only_the_playback_marks_explain(read):
    bars = [A + direction("<coda/>", 'tocoda="x"'), B + direction("<words>Von vorn</words>")]
    bars[1] += '<sound dacapo="yes"/>'
    assert heard(read(musicxml([*bars, direction("<coda/>", 'coda="x"') + C]))) == "A B A C"


def test_ten_bars_with_5_to_10_repeated(read):
    piece = read(musicxml([A] * 4 + [OPEN + B] + [B] * 4 + [B + CLOSE]))
    assert piece.bars.tolist() == [*range(1, 11), *range(5, 11)]
    assert piece.title == "Étude"


def test_twenty_sections_with_end_signs_only(read):
    piece = read(musicxml([A, B + CLOSE] * 20))
    assert piece.bars.tolist() == [2 * i + j for i in range(20) for j in (1, 2, 1, 2)]


def test_sounding_pitch_without_drums_or_chord_symbols(read):
    clarinet = "<attributes><transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"
    drums = "<attributes><clef><sign>percussion</sign></clef></attributes>"
    hit = "<note><unpitched/><duration>1</duration></note>"
    symbol = "<harmony><root><root-step>F</root-step></root><kind>major</kind></harmony>"
    text = musicxml([f"{clarinet}</attributes>{D}", E], [drums + A, hit], [symbol + G, G])
    assert heard(read(text)) == "CG DG"
    stream = music21.converter.parseData(text, format="musicxml")
    assert heard(suppmapp.from_stream(stream)) == "CG DG"


def test_a_slightly_overfull_bar_does_not_shift_the_beats(read):
    extra = "<attributes><divisions>4</divisions></attributes>" + A * 5
    piece = read(musicxml([extra, B * 4, C * 4]))
    assert heard(piece) == "A AB C"
    assert piece.remarks == ("bars cut to their meter, being overfull by less than a beat: 1",)


def test_a_stream_without_bars():
    stream = music21.stream.Stream([music21.note.Note("C"), music21.chord.Chord("D F")])
    assert heard(suppmapp.from_stream(stream)) == "C DF"
    assert suppmapp.from_stream(music21.stream.Score()).chroma.shape == (12, 0)


def test_compressed_and_utf_16_files(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "score.mxl", "w") as archive:
        archive.writestr("other.xml", musicxml([A]))
        archive.writestr("score.xml", musicxml([B]))
        listing = '<container><rootfiles><rootfile full-path="score.xml"/></rootfiles></container>'
        archive.writestr("META-INF/container.xml", listing)
    assert heard(suppmapp.read(tmp_path / "score.mxl")) == "B"
    assert heard(read(musicxml([C]), encoding="utf-16")) == "C"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xml", "<score-partwise>\n<part>", r"a.xml:2: this is not well-formed XML"),
        ("a.xml", "<html/>", r"a.xml: this is not a MusicXML score"),
        ("a.xml", "<score-timewise/>", "partwise"),
        ("a.xml", musicxml([note("H")]), "a.xml:1: <step> must be a letter from A to G"),
        ("a.mxl", "PK", "not a complete zip archive"),
    ],
    ids=range(5),
)
def test_faults_are_named(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


def test_a_millionfold_repeat_is_refused(read):
    with pytest.raises(LimitError, match=r"score.musicxml: .*200,000 bars"):
        read(musicxml([A + CLOSE.replace("/>", ' times="1000000"/>')]))


@pytest.mark.parametrize("name", ["timeline", "complex", "dacapo", "volta_numbers"])
def test_partitura_unfolding_pairs(shared, name):
    stem = shared / f"formats/partitura/test_unfold_{name}"
    folded, unfolded = (suppmapp.read(Path(f"{stem}{end}.xml")) for end in ("", "_result"))
    assert folded.chroma.any()
    assert np.array_equal(folded.chroma, unfolded.chroma)


def test_both_staves_and_a_change_of_instrument(shared):
    folder = shared / "formats/musicxml"
    assert totals(suppmapp.read(folder / "43a-PianoStaff.xml")) == {"F": 4, "B": 4}
    changing = suppmapp.read(folder / "72c-TransposingInstruments-Change.xml")
    assert totals(changing) == {"Eb": 4, "Bb": 8}


@pytest.mark.slow
def test_musicxml_suite_is_read_or_refused_for_the_right_reason(shared):
    refused = {
        "32ad-Notations5.musicxml": ":141: this is not well-formed XML",
        "41h-TooManyParts.xml": "'P3' is missing from the <part-list>",
    }
    for path in (shared / "formats/musicxml").glob("*.*[xm]l"):
        if path.name in refused:
            with pytest.raises(InputError, match=refused.pop(path.name)):
                suppmapp.read(path)
        else:
            assert suppmapp.read(path).chroma.any() or b"<pitch>" not in path.read_bytes(), path
    assert not refused


@pytest.mark.slow
@pytest.mark.parametrize("work", ["12-1", "26-1", "31-2"])
def test_asap_musicxml_sounds_like_its_score_midi(shared, work):
    folder = shared / "data/asap/Beethoven/Piano_Sonatas" / work
    score, midi = (suppmapp.read(folder / n).chroma for n in ("xml_score.mxl", "midi_score.mid"))
    # MIDI stops at the last note, and a score at the last barline.
    assert not score[:, midi.shape[1] :].any()
    score = score[:, : midi.shape[1]]
    norms = np.linalg.norm(score, axis=0) * np.linalg.norm(midi, axis=0)
    assert np.mean((score * midi).sum(axis=0) >= 0.9 * norms) > 0.99


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["bach/bwv66.6.mxl", "bach/bwv281.krn", "ryansMammoth/AcaciaReel.abc"]
)
def test_corpus_pieces_have_the_notes_that_music21_finds(name):
    stream = music21.converter.parse(CORPUS / name, forceSource=True, storePickle=False)
    expected = np.zeros(12)
    for sounding in stream.flatten().notes:
        for pitch in sounding.pitches:
            expected[pitch.pitchClass] += sounding.quarterLength
    assert suppmapp.read(CORPUS / name, repeats="skip").chroma.sum(1) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    ["arr. D. C. Smith", "D.S. Jones, 1901", "Washington D.C.", "tacet on D.S.", "Define", "D C"],
)
def test_words_that_order_no_jump(read, text):
    assert heard(read(musicxml([A, B + words(text), C]))) == "A B C"


@pytest.mark.parametrize("text", ["D.C.", "D. C.", "Da Capo", "Menuetto D.C.", "d.c. senza rep."])
def test_words_that_order_a_jump(read, text):
    assert heard(read(musicxml([A, B + words(text)]))) == "A B A B"


def test_a_repeat_that_holds_after_a_jump(read):
    again = CLOSE.replace("/>", ' after-jump="yes"/>')
    bars = [A, OPEN + direction("<segno/>") + B + again, C + words("D.S.")]
    assert heard(read(musicxml(bars))) == "A B B C B B C"


def test_cue_notes_take_time_in_silence_and_small_notes_sound(read):
    cue = B.replace("<note>", "<note><cue/>")
    chord = cue + D.replace("<note>", "<note><cue/><chord/>")
    assert (
        heard(read(musicxml([A, chord, note("C", '<type size="cue">quarter</type>')]))) == "A - C"
    )


@pytest.mark.parametrize(
    ("encoding", "title"), [("Shift_JIS", "さくら"), ("GB2312", "茉莉花"), ("windows-1251", "Этюд")]
)
def test_the_declared_encoding(read, encoding, title):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + musicxml([A]).replace("Étude", title)
    assert read(text, encoding=encoding).title == title


def test_a_timewise_score(read):
    setup = "<attributes><divisions>1</divisions></attributes>"
    bars = "".join(
        f'<measure><part id="a">{setup}{upper}</part><part id="b">{setup}{lower}</part></measure>'
        for upper, lower in [(E, C), (F, D)]
    )
    listed = '<part-list><score-part id="a"/><score-part id="b"/></part-list>'
    assert heard(read(f"<score-timewise>{listed}{bars}</score-timewise>")) == "CE DF"


def test_ties_and_marks_from_a_file_and_from_a_stream(read):
    key = "<attributes><key><fifths>{}</fifths></key></attributes>".format
    double = "<barline><bar-style>light-light</bar-style></barline>"
    tied = [note("A", f'<tie type="{end}"/>') for end in ("start", "stop")]
    text = musicxml([key(0) + tied[0], tied[1] + double, key(2) + A, OPEN + B + CLOSE])
    stream = music21.converter.parseData(text, format="musicxml")
    for piece in (read(text, repeats="skip"), suppmapp.from_stream(stream, repeats="skip")):
        assert piece.notes.tolist() == [[0, 2, 69], [2, 3, 69], [3, 4, 71]]
        assert piece.marks.tolist() == [0, 0, Mark.DOUBLE_BAR | Mark.KEY, Mark.REPEAT_START]
