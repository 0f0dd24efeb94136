import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from suppmapp.reading.audio import pitches, voices


def spectra(lines, cents=0):
    """Sawtooth-like notes of a second each, for every (pitches, loudness)."""
    sound = 0
    for line, loudness in lines:
        hertz = np.repeat(440 * 2 ** ((np.array(line) - 69 + cents / 100) / 12), pitches.RATE)
        phase = 2 * np.pi * hertz.cumsum() / pitches.RATE
        sound += loudness * sum(np.sin(k * phase) / k for k in range(1, 6))
    frames = sliding_window_view(np.pad(sound, 624), pitches.WINDOW)[:: pitches.HOP]
    return pitches.in_tune(pitches.pitch_spectra(frames, pitches.magnitudes(frames)))


TUNE, INNER, BASS = [67, 69, 71, 72, 74, 69], [55, 53, 55, 57, 59, 53], [36, 41, 40, 45, 43, 38]


@pytest.mark.parametrize("cents", [0, 35, -35])
def test_melody_and_bass_are_told_from_an_inner_voice(cents):
    melody, bass = voices.hear(spectra([(TUNE, 1), (INNER, 0.4), (BASS, 1)], cents))
    for heard, line in ((melody, TUNE), (bass, BASS)):
        assert heard.reshape(12, 6, 10).mean(axis=2).argmax(axis=0).tolist() == [
            p % 12 for p in line
        ]


def test_blocks_leave_no_seams(monkeypatch):
    given = spectra([(TUNE, 1), (BASS, 1)])
    whole = voices.hear(given)
    monkeypatch.setattr(voices, "BLOCK", 16)
    inner = np.s_[..., voices.REACH : -voices.REACH]
    assert voices.hear(given)[inner] == pytest.approx(whole[inner], abs=1e-4)
