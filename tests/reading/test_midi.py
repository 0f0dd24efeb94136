import contextlib
import struct

import numpy as np
import pytest
import symusic
from notation_helpers import heard

from suppmapp import InputError, LimitError, read
from suppmapp.options.reading import ReadingOptions
from suppmapp.reading.collection.entries import list_entries
from suppmapp.reading.midi.events import read_events
from suppmapp.reading.truth import read_truth


@pytest.fixture
def midi(tmp_path):
    def write(notes, *, drums=(), tempos=(), meters=()):
        """Notes are (onset, length, pitch), with times in quarter notes."""
        score = symusic.Score(480)
        for is_drum, part in enumerate((notes, drums)):
            track = symusic.Track(is_drum=bool(is_drum))
            for onset, length, pitch in part:
                track.notes.append(symusic.Note(round(onset * 480), round(length * 480), pitch, 80))
            score.tracks.append(track)
        for time, tempo in tempos:
            score.tempos.append(symusic.Tempo(time * 480, tempo))
        for time, *meter in meters:
            score.time_signatures.append(symusic.TimeSignature(round(time * 480), *meter))
        score.dump_midi(tmp_path / "x.mid")
        return tmp_path / "x.mid"

    return write


def played(seconds_per_note, count=200):
    """A rising scale with a human's timing, in a file whose nominal tempo is 120."""
    onsets = np.arange(count) * seconds_per_note + np.random.default_rng(0).uniform(0, 0.02, count)
    return [(2 * onset, 0.5, 60 + index % 12) for index, onset in enumerate(onsets)]


def test_eight_notes_in_a_beat_all_count_and_drums_do_not(midi):
    piece = read(midi([(i / 8, 1 / 8, 60 + i) for i in range(8)], drums=[(0, 1, 35)]))
    assert piece.grid == "notated"
    assert piece.chroma[:, 0].tolist() == [0.125] * 8 + [0] * 4


def test_tempo_and_meter_give_seconds_and_bars(midi):
    piece = read(midi([(0, 7, 60)], tempos=[(2, 60)], meters=[(0, 3, 4), (3, 3, 8)]))
    assert piece.seconds.tolist() == [0, 0.5, 1, 2, 3, 3.5, 4.5, 5, 6]
    assert piece.bars.tolist() == [1, 1, 1, 2, 2, 3, 3, 4]
    assert piece.beats.tolist() == [1, 2, 3, 1, 2, 1, 2, 1]
    assert piece.chroma[0].tolist() == [1, 1, 1, 1, 0.5, 1, 0.5, 1]


def test_a_performance_gets_frames_unless_it_follows_the_click(midi):
    piece = read(midi(played(0.613)), options=ReadingOptions(frame_seconds=2))
    assert (piece.grid, piece.bars, piece.seconds[:3].tolist()) == ("frames", None, [0, 2, 4])
    assert read(midi(played(0.25))).grid == "notated"


def test_given_beats_override_everything(midi, tmp_path):
    beats = tmp_path / "beats.txt"
    np.savetxt(beats, np.arange(200) * 0.613)
    piece = read(midi(played(0.613)), beats=beats, options=ReadingOptions(steps="beats"))
    assert piece.grid == "given"
    assert piece.chroma.argmax(axis=0).tolist() == [index % 12 for index in range(200)]


@pytest.mark.slow
def test_estimated_beats_follow_the_player(midi):
    piece = read(midi(played(0.613)), options=ReadingOptions(steps="beats"))
    assert piece.grid == "estimated"
    assert np.allclose(piece.seconds[:199], np.arange(199) * 0.613, atol=0.05)


def test_no_notes_and_endless_notes(midi):
    assert read(midi([])).chroma.shape == (12, 0)
    with pytest.raises(LimitError, match="500,000 steps; the limit is 50,000"):
        read(midi([(0, 500_000, 60)]))


def test_damaged_files_give_a_result_or_our_error(midi):
    path = midi(played(0.613, 20), tempos=[(2, 60)], meters=[(0, 3, 4)])
    whole = np.fromfile(path, np.uint8)
    random = np.random.default_rng(0)
    for _ in range(300):
        damaged = whole.copy()
        damaged[random.integers(len(whole), size=2)] = random.integers(256, size=2)
        damaged.tofile(path)
        with contextlib.suppress(InputError):
            assert np.isfinite(read(path).chroma).all()
    whole[:60].tofile(path)
    with pytest.raises(InputError, match="is cut short, in track 1 of 2"):
        read(path)


@pytest.mark.slow
def test_asap_scores_and_performances_are_told_apart(shared):
    for entry in list_entries(shared / "data/asap"):
        assert read(entry.path).grid == ("notated" if "midi_score" in entry.id else "frames")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["asap", "pop909", "beatles-chords"])
def test_real_collections_are_read_with_their_annotations(shared, name):
    for entry in list_entries(shared / "data" / name):
        piece = read(entry.path, beats=entry.beats)
        assert piece.chroma.any()
        assert len(piece.bars) == len(piece.seconds) - 1 == piece.chroma.shape[1]
        if entry.segments:
            assert read_truth(entry.segments, piece)["coarse"].edges[-1] > 0.8 * len(piece.bars)


def test_an_upbeat_and_a_split_bar_with_signatures_of_their_own_keep_the_beats(midi):
    notes = [(0, 0.5, 67), *((0.5 + i, 1, pitch) for i, pitch in enumerate([60, 62, 64, 65] * 2))]
    meters = [(0, 1, 8), (0.5, 2, 4), (2.5, 3, 8), (4, 1, 8), (4.5, 2, 4)]
    piece = read(midi(notes, meters=meters))
    assert heard(piece) == "G C D E F C D E F"
    assert piece.bars.tolist() == [0, 1, 1, 2, 2, 3, 3, 4, 4]


@pytest.mark.parametrize("ticks", [-2, 1, 20])
def test_a_time_signature_near_a_barline_stands_on_it(midi, ticks):
    meters = [(abs(ticks) / 480, 2, 4), (4 + ticks / 480, 3, 4)]
    piece = read(midi([(0, 10, 60)], meters=meters))
    assert piece.bars.tolist() == [1, 1, 2, 2, 3, 3, 3, 4, 4, 4]


C, D, END = "00 903c40 60 803c00 ", "00 903e40 60 803e00 ", "00 ff2f00"


def raw(*tracks, kind=1, division=96, excess=0):
    """A file of tracks given in hex, each of which overstates its length by `excess`."""
    chunks = (struct.pack(">4sI", b"MTrk", len(t) + excess) + t for t in map(bytes.fromhex, tracks))
    return struct.pack(">4sI3H", b"MThd", 6, kind, len(tracks), division) + b"".join(chunks)


WILD = {
    "bytes above 127": raw("00 b007c8 00 c080 00 e08080 00 903cc0 60 803c00" + D + END),
    "length overstated": raw(C + END, "60" + D[2:] + END, excess=7),
    "length understated": raw(C + END, "60" + D[2:] + END, excess=-5),
    "no end of track": raw(C + D),
    "padding": raw(C + D + END + "000000") + b"\x1a" * 50,
    "MacBinary": bytes(128) + raw(C + D + END),
    "other chunks": raw(C + D + END).replace(b"MTrk", b"XFIH\0\0\0\2abMTrk"),
    "type 2": raw(C + END, D + END, kind=2),
    "running status past other events": raw("00 903c40 00 f00201f7 00 ff010161 60 3c00" + D + END),
    "an escape": raw("00 f702f8f8" + C + D + END),
    "a release too many": raw("00 803c00" + C + D + END),
    "a release too few": raw("00 903c40" + C + D + "00 903c40 00 803c00" + END),
    "SMPTE time": raw(C + D + END, division=0xE808),
}


@pytest.mark.parametrize("data", WILD.values(), ids=WILD)
def test_files_from_the_wild(tmp_path, data):
    (tmp_path / "x.mid").write_bytes(data)
    piece = read(tmp_path / "x.mid")
    assert (heard(piece), piece.seconds.tolist()) == ("C D", [0, 0.5, 1])


def test_what_is_lost_is_remarked(tmp_path):
    (tmp_path / "x.mid").write_bytes(raw("00 904040" + C + END, END)[:-12])
    assert read(tmp_path / "x.mid").remarks == (
        "holds 1 of its 2 tracks; it may be cut short",
        "notes with no end or no pitch are left out: 1",
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["asap", "pop909", "folk"])
def test_real_files_have_the_notes_that_symusic_finds(shared, name):
    for path in (shared / "data" / name).rglob("*.mid"):
        ours = np.reshape(read_events(path).notes, (-1, 4)).tolist()
        tracks = [track for track in symusic.Score(path).tracks if not track.is_drum]
        theirs = [[n.time, n.end, n.pitch, n.velocity] for track in tracks for n in track.notes]
        assert sorted(ours) == sorted(theirs), path
