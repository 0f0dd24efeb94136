"""Random songs of a few bars, with the true melody and bass of every frame."""

from itertools import pairwise

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.voices import instruments as sounds
from suppmapp.reading.audio import pitches
from suppmapp.reading.audio.pitches import HOP, LOWEST, RATE, SEMITONES, WINDOW

FRAMES = 80
SECONDS = FRAMES * HOP / RATE
MAJOR = np.array([0, 2, 4, 5, 7, 9, 11])
DRUMS = (35, 36), (38, 40, 37, 39), (42, 44, 46, 51, 54, 69, 70), (41, 43, 45, 47, 49, 56, 57, 63)


def song(seed: int, bank: dict[int, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return pitch spectra, and (frames, 3, SEMITONES) shares of melody, bass and any note."""
    rng = np.random.default_rng(seed)
    beat, length = 60 / rng.uniform(60, 180), FRAMES * HOP + 2 * WINDOW
    scale = (MAJOR + rng.integers(12)) % 12
    chords = _chords(scale, beat, rng)
    style = rng.choice(["band", "few", "keyboard", "alone"], p=[0.66, 0.19, 0.12, 0.03])
    keyboard = rng.choice([0, 0, 0, 1, 6, 19, 24, 48])

    def instrument(notes: list, programs: tuple, decibels: float) -> np.ndarray:
        program = keyboard if style == "keyboard" else rng.choice(programs)
        sound = sounds.play(notes, bank[program][rng.integers(2)], length, rng)
        if program in (26, 27, 29, 30) and rng.random() < 0.6:
            sound = np.tanh(sounds.at_level(sound, rng.uniform(0, 22)))
        if rng.random() < 0.25:
            sound = sounds.waver(sound, rng)
        return sounds.at_level(sounds.equalise(sound, rng, 4), decibels)

    mix, played, bass, melody = np.zeros(length), [], [], []
    if style != "alone":
        bass = _bass(chords, scale, beat, rng, low=28 if style == "band" else rng.integers(33, 48))
        programs = sounds.BASSES if style == "band" else (0, 0, 24, 25, 32, 42)
        mix += instrument(bass, programs, rng.uniform(-9, 5))
        for _ in range(rng.integers(1, 4) if style == "band" else 1):
            guitar = style != "keyboard" and rng.random() < 0.55
            notes = _accompaniment(chords, beat, rng, guitar)
            mix += instrument(
                notes, sounds.GUITARS if guitar else sounds.CHORDAL, rng.uniform(-8, 1)
            )
            played += notes
        if rng.random() < 0.4:
            notes = _tune(chords, scale, beat, rng, rng.uniform(50, 78))
            mix += instrument(notes, sounds.GUITARS + sounds.CHORDAL, rng.uniform(-13, -2))
            played += notes
    else:
        chords = []
    if style == "band" and rng.random() < 0.92:
        mix += instrument(_drums(beat, rng), sounds.KITS, rng.uniform(-7, 6))
    mix = sounds.at_level(mix, 0)
    if style in ("keyboard", "alone") or rng.random() < 0.88:
        sung = style != "keyboard" and rng.random() < 0.87
        centre = rng.uniform(51, 71) if sung else rng.uniform(62, 80)
        melody = _tune(chords, scale, beat, rng, centre)
        lead = _singers(melody, scale, length, rng) if sung else instrument(melody, sounds.LEADS, 0)
        mix += sounds.at_level(sounds.reverberate(lead, rng), rng.uniform(-11, 3))
    mix += sounds.at_level(sounds.equalise(rng.normal(size=length), rng, 5), rng.uniform(-45, -10))
    mix = sounds.equalise(sounds.reverberate(mix, rng), rng, 4)
    mix = np.tanh(sounds.at_level(mix, rng.uniform(-25, -5)))
    mix = soxr.resample(mix.astype(np.float32), RATE * 2 ** (rng.uniform(-0.2, 0.2) / 12), RATE)
    frames = sliding_window_view(np.pad(mix, ((WINDOW - HOP) // 2, 0)), WINDOW)[::HOP][:FRAMES]
    spectra = pitches.pitch_spectra(frames, pitches.magnitudes(frames))[:, :, 1:-1]
    return spectra, np.stack([_roll(one) for one in (melody, bass, melody + bass + played)], 1)


def _roll(notes: list) -> np.ndarray:
    roll = np.zeros((SEMITONES, FRAMES * 10), np.float16)
    for start, end, pitch in notes:
        roll[pitch - LOWEST, int(start * 100) + 2 : int(end * 100) + 2] = 1
    return roll.reshape(SEMITONES, FRAMES, 10).mean(axis=2).T


def _chords(scale: np.ndarray, beat: float, rng: np.random.Generator) -> list:
    """Return (start, end, pitch classes) with the root first."""
    chords, start = [], 0.0
    while start < SECONDS:
        degree = rng.choice(7, p=[0.24, 0.12, 0.09, 0.2, 0.19, 0.14, 0.02])
        tones = scale[(degree + np.array([0, 2, 4, 6])) % 7]
        if rng.random() < 0.25:
            tones = (rng.integers(12) + np.array([0, rng.choice([3, 4, 4]), 7, 10])) % 12
        end = start + beat * rng.choice([1, 2, 2, 4, 4, 4])
        chords.append((start, end, tones[: 3 + (rng.random() < 0.25)].tolist()))
        start = end
    return chords


def _hits(start: float, end: float, unit: float, density: float, rng: np.random.Generator) -> list:
    later = [time for time in np.arange(start + unit, end - 0.01, unit) if rng.random() < density]
    return list(pairwise([start, *later, end]))


def _bass(chords: list, scale: np.ndarray, beat: float, rng: np.random.Generator, low: int) -> list:
    notes, unit, density = [], beat * rng.choice([0.5, 0.5, 1]), rng.uniform(0.1, 1)
    low, roaming, legato = low + rng.integers(7), rng.uniform(0, 0.8), rng.uniform(0.6, 1)
    for start, end, tones in chords:
        for first, last in _hits(start, end, unit, density, rng):
            roams = rng.random() < (roaming if first > start else 0.12)
            tone = rng.choice([*tones, *tones, *scale]) if roams else tones[0]
            pitch = low + (tone - low) % 12 + 12 * (roams and rng.random() < 0.2)
            notes.append((first, first + min((last - first) * legato, 1.9), int(pitch)))
    return notes


def _accompaniment(chords: list, beat: float, rng: np.random.Generator, guitar: bool) -> list:
    notes, unit, density = [], beat * rng.choice([0.25, 0.5, 0.5, 1]), rng.uniform(0.1, 1)
    low, span = (rng.integers(40, 55) if guitar else rng.integers(46, 64)), rng.integers(12, 25)
    broken, fifths = rng.random() < 0.3, guitar and rng.random() < 0.35
    legato = min(rng.uniform(0.4, 1.6), 1)
    for start, end, tones in chords:
        voicing = [pitch for pitch in range(low, low + span) if pitch % 12 in tones]
        if fifths:
            voicing = [40 + (tones[0] - 40) % 12 + interval for interval in (0, 7, 12)]
        for first, last in _hits(start, end, unit, max(density, 0.85 * broken), rng):
            if broken:
                pitch = rng.choice(voicing) + (rng.random() < 0.1) * 2
                notes.append((first, min(first + 3 * unit, end), int(pitch)))
            else:
                stop = first + min((last - first) * legato, 1.9)
                notes += [(first, stop, pitch) for pitch in voicing if rng.random() < 0.9]
    return notes


def _tune(
    chords: list, scale: np.ndarray, beat: float, rng: np.random.Generator, centre: float
) -> list:
    notes, time, pitch = [], beat * rng.integers(4) / 2, centre
    options = np.arange(int(centre) - 8, int(centre) + 10)
    unit = max(beat * rng.choice([0.25, 0.5, 0.5]), 0.14)
    while time < SECONDS:
        tones = next((tones for start, end, tones in chords if start <= time < end), [])
        weights = 0.1 + np.isin(options % 12, scale) + 1.2 * np.isin(options % 12, tones)
        weights *= np.exp(-np.abs(options - pitch) / 3 - np.abs(options - centre) / 8)
        pitch = int(rng.choice(options, p=weights / weights.sum()))
        end = time + min(unit * rng.choice([1, 1, 1, 1, 2, 2, 3, 4, 6]), 1.9)
        notes.append((time, end, pitch))
        time = end + (rng.random() < 0.15) * unit * rng.integers(1, 8)
    return notes


def _singers(melody: list, scale: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    sound = sounds.sing(melody, length, rng)
    if rng.random() < 0.25:
        sound += rng.uniform(0.4, 1) * sounds.sing(melody, length, rng)
    if rng.random() < 0.25:
        third = rng.choice([-4, 3])
        second = [(a, b, p + third + ((p + third) % 12 not in scale)) for a, b, p in melody]
        sound += rng.uniform(0.2, 0.6) * sounds.sing(second, length, rng)
    return sounds.equalise(sound, rng, 4)


def _drums(beat: float, rng: np.random.Generator) -> list:
    kick, snare, cymbal = (rng.choice(kind) for kind in DRUMS[:3])
    notes = []
    for place, time in enumerate(np.arange(0, SECONDS, beat / 2)):
        chances = 0.9 if place % 4 == 0 else 0.25, 0.95 if place % 4 == 2 else 0.08, 0.9, 0.15
        for drum, chance in zip((kick, snare, cymbal, rng.choice(DRUMS[3])), chances, strict=True):
            if rng.random() < chance:
                notes.append((time, time + 1.5, int(drum)))
    return notes
