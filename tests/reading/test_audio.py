import sys

import av
import numpy as np
import pytest
import soundfile

from suppmapp import InputError, LimitError, read
from suppmapp.options.reading import ReadingOptions
from suppmapp.reading.audio import stream as audio_stream
from suppmapp.reading.audio.recordings import read_mfcc

TUNE = [60, 64, 67, 71, 69, 65, 62, 55]
CLASSES = [pitch % 12 for pitch in TUNE]


def play(pitches=TUNE, *, rate=22_050, seconds=0.5):
    """Plucked sine tones, all below 1 kHz."""
    time = np.arange(round(rate * seconds)) / rate
    fade = np.minimum(time * 100, 1) * (1 - time / seconds) / 2
    hertz = 440 * 2 ** ((np.array(pitches) - 69) / 12)
    return (np.sin(2 * np.pi * hertz[:, None] * time) * fade).ravel()


@pytest.fixture
def wav(tmp_path):
    def write(samples, rate=22_050):
        soundfile.write(tmp_path / "x.wav", samples, rate, subtype="FLOAT")
        return tmp_path / "x.wav"

    return write


def encode(path, codec, rate, layout):
    samples = play(rate=rate).astype(np.float32)[None]
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(samples, format="flt", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.wav", "pcm_s16le", 8000, "mono"),
        ("a.WAV", "pcm_s24le", 96_000, "5.1"),
        ("-é: [1].flac", "flac", 44_100, "stereo"),
        ("a.ogg", "libopus", 48_000, "stereo"),
        ("a.mp3", "libmp3lame", 44_100, "stereo"),
        ("a.m4a", "aac", 32_000, "mono"),
        ("a.aiff", "pcm_s16be", 44_100, "stereo"),
    ],
)
def test_every_format_gives_the_same_chroma(tmp_path, wav, name, codec, rate, layout):
    piece = read(encode(tmp_path / name, codec, rate, layout))
    assert (piece.grid, piece.seconds[:3].tolist()) == ("frames", [0, 0.5, 1])
    assert piece.chroma.argmax(axis=0)[:8].tolist() == CLASSES
    assert np.abs(piece.chroma[:, :8] - read(wav(play())).chroma).mean() < 0.01


def test_joined_files_may_change_their_rate(tmp_path):
    first = encode(tmp_path / "a.mp3", "libmp3lame", 44_100, "stereo").read_bytes()
    second = encode(tmp_path / "b.mp3", "libmp3lame", 32_000, "mono").read_bytes()
    (tmp_path / "c.mp3").write_bytes(first + second)
    assert read(tmp_path / "c.mp3").chroma.argmax(axis=0)[:16].tolist() == CLASSES * 2


def test_level_and_tuning_do_not_matter(wav):
    expected = read(wav(play())).chroma
    assert np.allclose(read(wav(play() * 1e-4)).chroma, expected, atol=0.05)
    assert np.allclose(read(wav(play(np.array(TUNE) + 0.4))).chroma, expected, atol=0.05)


def test_bass_melody_timbre_and_level(wav):
    low = [36, 41, 43, 38] * 2
    high = [pitch + 12 for pitch in TUNE]
    loud = play(low) + play(high)
    piece = read(wav(np.concatenate([loud, loud / 10])))
    assert piece.bass.argmax(axis=0).tolist() == [pitch % 12 for pitch in low] * 2
    assert np.mean(piece.melody.argmax(axis=0) == CLASSES * 2) > 0.8
    assert np.allclose(piece.level[9:15] - piece.level[1:7], -20, atol=0.1)
    assert piece.level.max() == 0
    assert piece.timbre.shape == (13, 16)


def test_notes_are_heard_through_noise(wav):
    noise = np.random.default_rng(0).normal(0, 0.2, len(play()))
    chroma = read(wav(play() + noise)).chroma
    assert chroma.argmax(axis=0).tolist() == CLASSES
    assert np.median(chroma) < 0.1


@pytest.mark.parametrize(("samples", "steps"), [(0, 0), (100, 1), (22_050, 2)])
def test_silence_and_dither_are_zero(wav, samples, steps):
    dither = np.random.default_rng(0).integers(-1, 2, samples) / 2**15
    assert np.array_equal(read(wav(dither)).chroma, np.zeros((12, steps)))


def test_blocks_leave_no_seams(wav, monkeypatch):
    expected = read(wav(play())).chroma
    monkeypatch.setattr(audio_stream, "BLOCK_SAMPLES", 777)
    assert np.allclose(read(wav(play())).chroma, expected)


@pytest.mark.parametrize("tempo", [70, 140])
def test_given_beats_make_tempo_irrelevant(wav, tmp_path, tempo):
    np.savetxt(tmp_path / "beats.txt", np.arange(8) * 60 / tempo)
    piece = read(wav(play(seconds=60 / tempo)), beats=tmp_path / "beats.txt")
    assert np.allclose(piece.chroma, np.eye(12)[:, CLASSES], atol=0.25)


@pytest.mark.slow
@pytest.mark.parametrize("tempo", [70, 140])
def test_estimated_beats_make_tempo_irrelevant(wav, tempo):
    piece = read(wav(play(TUNE * 4, seconds=60 / tempo)), options=ReadingOptions(steps="beats"))
    assert piece.grid == "estimated"
    assert np.median(np.diff(piece.seconds)) == pytest.approx(60 / tempo, abs=0.02)
    assert bytes(CLASSES * 3) in bytes(piece.chroma.argmax(axis=0).tolist())


@pytest.mark.slow
def test_without_a_pulse_the_steps_are_frames(wav):
    piece = read(wav(np.zeros(22_050)), options=ReadingOptions(steps="beats"))
    assert (piece.grid, piece.chroma.shape, len(piece.remarks)) == ("frames", (12, 2), 1)


def test_mfccs_repeat_with_the_music_at_any_level(wav):
    mfcc = read_mfcc(wav(play(TUNE * 2)))
    assert mfcc.shape == (20, 80)
    assert np.allclose(mfcc[:, 2:38], mfcc[:, 42:78], atol=0.01)
    assert not np.allclose(mfcc[:, 2:5], mfcc[:, 7:10], atol=1)
    assert np.allclose(read_mfcc(wav(play(TUNE * 2) / 1000)), mfcc, atol=0.01)
    assert np.array_equal(read_mfcc(wav(np.zeros(2205))), np.zeros((20, 1)))


def test_faulty_recordings(tmp_path, wav, monkeypatch):
    for content in (b"", b"<html>Not found</html>"):
        (tmp_path / "x.mp3").write_bytes(content)
        with pytest.raises(
            InputError, match=r"x\.mp3: is damaged or cut short, or is not a recording"
        ):
            read(tmp_path / "x.mp3")
    with pytest.raises(InputError, match="not numbers"):
        read(wav(np.full(1000, np.nan)))
    monkeypatch.setattr(audio_stream, "MAX_HOURS", 0.001)
    with pytest.raises(LimitError, match="longer than the limit"):
        read(wav(play()))


def test_a_missing_extra_gives_the_command(wav, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("suppmapp.reading.audio")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(InputError, match=r'pip install "\.\[audio\]"'):
        read(wav(play()))


def test_one_real_recording_in_three_formats(shared):
    original = read(shared / "data/goldberg-audio/var04.ogg").chroma
    for name in ("var04.mp3", "var04.m4a"):
        assert np.abs(read(shared / "formats/audio" / name).chroma - original).mean() < 0.005


@pytest.mark.slow
def test_real_recordings_are_read_and_var04_finds_itself(shared):
    paths = [*shared.glob("data/goldberg-audio/*.ogg"), *shared.glob("formats/audio/*.[om]??")]
    openings = np.array([read(path).chroma[:, :40].ravel() for path in paths])
    similarity = np.corrcoef(openings)
    copies = {index for index, path in enumerate(paths) if path.stem == "var04"}
    assert len(copies) == 3
    assert all(set(np.argsort(-similarity[index])[:3]) == copies for index in copies)


@pytest.mark.parametrize(
    "gains",
    [[1, -1], [-0.8, 1], [0, 0, 1], [0, 0, 0, 1, 0, 0], [0] * 8 + [1], [1, -1] * 8],
    ids=str,
)
def test_every_channel_is_heard_whatever_its_polarity(wav, gains):
    expected = read(wav(play())).chroma
    assert np.allclose(read(wav(np.outer(play(), gains))).chroma, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.wav", "pcm_s16le"),
        ("a.aiff", "pcm_s16be"),
        ("a.flac", "flac"),
        ("a.mp3", "libmp3lame"),
        ("a.ogg", "libopus"),
    ],
)
def test_a_cut_file_is_read_with_a_remark(tmp_path, name, codec):
    path = encode(tmp_path / name, codec, 48_000, "stereo")
    assert read(path).remarks == ()
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    piece = read(path)
    assert piece.chroma.argmax(axis=0)[:2].tolist() == CLASSES[:2]
    assert piece.remarks[0].startswith("seems to be cut short: it stops at")


def test_too_many_channels_name_the_limit(wav):
    with pytest.raises(LimitError, match="channels than the limit of 64"):
        read(wav(np.zeros((100, 65))))
