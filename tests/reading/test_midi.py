import contextlib

import numpy as np
import pytest
import symusic

from suppmapp import InputError, LimitError, read
from suppmapp.options.reading import ReadingOptions
from suppmapp.reading.collection.entries import list_entries
from suppmapp.reading.truth import read_segments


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
            score.time_signatures.append(symusic.TimeSignature(time * 480, *meter))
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
    assert piece.seconds.tolist() == [0, 0.5, 1, 2, 3, 4, 5, 6]
    assert piece.bars.tolist() == [1, 1, 1, 2, 2, 3, 4]
    assert piece.beats.tolist() == [1, 2, 3, 1, 2, 1.5, 1]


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
    with pytest.raises(InputError, match="not a readable MIDI file"):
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
            assert read_segments(entry.segments, piece).edges[-1] > 0.8 * len(piece.bars)
