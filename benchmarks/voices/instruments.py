"""Sounds for made-up songs: sampled instruments, a synthetic singer, and a studio's effects."""

import subprocess
from pathlib import Path

import numpy as np
import soundfile
import soxr
import symusic
from numba import njit
from scipy.ndimage import gaussian_filter1d
from scipy.signal import fftconvolve

from suppmapp.reading.audio.pitches import RATE

# Debian's fluid-soundfont-gm and musescore-general-soundfont-lossless, both under the MIT licence.
SOUNDFONTS = "FluidR3_GM.sf2", "MuseScore_General_Full.sf2"
# General MIDI programs. Kits are numbered from 128.
BASSES = 32, 33, 33, 34, 35, 36, 38, 39, 43, 0
CHORDAL = 0, 0, 1, 2, 4, 5, 6, 7, 11, 16, 17, 18, 19, 21, 46, 48, 49, 50, 52, 61, 62, 89, 90
GUITARS = 24, 25, 25, 26, 27, 27, 28, 29, 30
LEADS = 0, 22, 26, 29, 30, 40, 42, 53, 56, 57, 65, 66, 68, 71, 73, 80, 81
KITS = 128, 136, 144, 152, 153, 160, 168
LOWEST, HIGHEST = 28, 92
HELD = 2 * RATE
CONTROL_RATE = 200


def sample_bank(folder: Path) -> dict[int, np.ndarray]:
    """Return (soundfonts, pitches, HELD) samples for each program, rendered once into `folder`."""
    programs = sorted({*BASSES, *CHORDAL, *GUITARS, *LEADS, *KITS})
    for program in programs:
        if not (folder / f"{program}.npy").exists():
            np.save(
                folder / f"{program}.npy", [_render(program, one, folder) for one in SOUNDFONTS]
            )
    return {program: np.load(folder / f"{program}.npy") for program in programs}


def _render(program: int, soundfont: str, folder: Path) -> np.ndarray:
    score, count = symusic.Score(480), HIGHEST - LOWEST + 1
    track = symusic.Track(program=program % 128, is_drum=program >= 128)
    for place in range(count):  # At the default tempo, 960 ticks are a second.
        track.notes.append(symusic.Note(place * 2880, 1920, LOWEST + place, 96))
    score.tracks.append(track)
    score.dump_midi(folder / "notes.mid")
    flags = f"-niq -C0 -R0 -r{3 * RATE} -O float -o synth.dynamic-sample-loading=1".split()
    files = folder / "notes.wav", Path("/usr/share/sounds/sf2", soundfont), folder / "notes.mid"
    subprocess.run(["fluidsynth", *flags, "-F", *files], check=True)
    sound = soxr.resample(soundfile.read(files[0], dtype="float32")[0].sum(axis=1), 3, 1)
    sound = np.pad(sound, (0, 3 * RATE))[: count * 3 * RATE].reshape(count, -1)[:, :HELD]
    return (sound / np.abs(sound).max()).astype(np.float16)


def play(notes: list, samples: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """Mix (start, end, pitch) notes, timed in seconds, from one instrument's samples."""
    sound = np.zeros(length + 2 * HELD, np.float32)
    release = np.linspace(1, 0, int(RATE * rng.uniform(0.03, 0.2)), dtype=np.float32)
    for start, end, pitch in notes:
        place = min(int((start + rng.uniform(0, 0.02)) * RATE), length)
        size = min(int((end - start) * RATE) + len(release), HELD)
        note = samples[min(max(pitch, LOWEST), HIGHEST) - LOWEST, :size].astype(np.float32)
        note[-len(release) :] *= release
        sound[place : place + size] += note * rng.uniform(0.55, 1)
    return sound[:length]


def sing(notes: list, length: int, rng: np.random.Generator) -> np.ndarray:
    """Sing (start, end, pitch) notes with scoops, vibrato, changing vowels and consonants."""
    count = length * CONTROL_RATE // RATE + 2
    pitch, loudness, hiss = np.full(count, float(notes[0][2])), np.zeros(count), np.zeros(count)
    formants = np.tile([500.0, 1500, 2500, 3400], (count, 1))
    looseness, depth, rate = rng.uniform(0.3, 1.9), rng.uniform(0, 0.9) ** 2, rng.uniform(4.5, 7)
    for start, end, target in notes:
        first, last = int(start * CONTROL_RATE), min(int(end * CONTROL_RATE), count)
        time = np.arange(max(count - first, 0)) / CONTROL_RATE
        scoop = rng.normal(-0.8, 1.2) * np.exp(-time / rng.uniform(0.02, 0.1))
        fall = -rng.exponential(0.8) * np.exp(np.minimum(time - end + start, 0) / 0.05)
        vibrato = depth * np.minimum(time / 0.35, 1) * np.sin(2 * np.pi * rate * time)
        pitch[first:] = target + looseness * (rng.normal(0, 0.17) + scoop + fall) + vibrato
        loudness[first:last] = (rng.uniform(0.45, 1) * np.exp(-time * rng.uniform(0, 1.2)))[
            : max(last - first, 0)
        ]
        for place in (first, (first + last) // 2)[: rng.integers(1, 3)]:
            formants[place:] = rng.uniform([280, 850, 2200, 3100], [900, 2300, 3000, 3800])
        if rng.random() < 0.55:
            consonant = slice(max(first - rng.integers(5, 20), 0), first + 2)
            loudness[consonant] *= rng.choice([0, 0.3])
            hiss[consonant] = rng.uniform(0, 0.4)

    def wander(width: float) -> np.ndarray:
        noise = gaussian_filter1d(rng.normal(size=count), width)
        return noise / noise.std()

    pitch = gaussian_filter1d(pitch, rng.uniform(2, 7))
    pitch += looseness * (0.15 * wander(14) + 0.06 * wander(2))
    hertz = 440 * 2 ** ((pitch - 69) / 12)
    partials = hertz[:, None] * np.arange(1, int(RATE / 2 / hertz.min()) + 1)
    gains = (partials < RATE / 2) * (partials / 300) ** -rng.uniform(0.2, 1.4)
    widths = np.array([110, 150, 220, 280]) * rng.uniform(0.8, 2.2)
    for centres, width in zip(gaussian_filter1d(formants, 5, axis=0).T, widths, strict=True):
        ratio = partials / centres[:, None]
        gains /= np.hypot(1 - ratio**2, ratio * width / centres[:, None])
    loudness = gaussian_filter1d(loudness, 2.5) * np.exp(0.15 * wander(6))
    gains *= (loudness / np.linalg.norm(gains, axis=1))[:, None]
    breath = gaussian_filter1d(hiss, 2) + loudness * rng.uniform(0, 0.5) ** 2
    noise = np.diff(rng.normal(0, 0.5, length + 1))
    return (
        _partials(hertz, gains, length) + noise * np.repeat(breath, RATE // CONTROL_RATE)[:length]
    )


@njit(fastmath=True)
def _partials(hertz: np.ndarray, gains: np.ndarray, length: int) -> np.ndarray:
    sound, phase = np.zeros(length), 0.0
    for sample in range(length):
        place = sample * CONTROL_RATE / RATE
        row, share = int(place), place % 1
        phase += 2 * np.pi / RATE * (hertz[row] + share * (hertz[row + 1] - hertz[row]))
        before, sine, twice_cosine = 0.0, np.sin(phase), 2 * np.cos(phase)
        for k in range(gains.shape[1]):
            sound[sample] += sine * (gains[row, k] + share * (gains[row + 1, k] - gains[row, k]))
            before, sine = sine, twice_cosine * sine - before
    return sound


def at_level(sound: np.ndarray, decibels: float) -> np.ndarray:
    """Scale a sound so that its louder moments have this level."""
    power = np.percentile((sound[: len(sound) // 800 * 800] ** 2).reshape(-1, 800).mean(axis=1), 80)
    return sound * 10 ** (decibels / 20) / np.sqrt(power + 0.05 * np.mean(sound**2) + 1e-12)


def equalise(sound: np.ndarray, rng: np.random.Generator, decibels: float) -> np.ndarray:
    spectrum = np.fft.rfft(sound)
    octaves = np.log2(np.maximum(np.linspace(0, RATE / 2, len(spectrum)) / 31.25, 1))
    curve = np.interp(octaves, np.arange(8), rng.normal(0, decibels, 8))
    return np.fft.irfft(spectrum * 10 ** (curve / 20), len(sound))


def reverberate(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    time = np.arange(RATE) / RATE
    room = rng.normal(size=RATE) * np.exp(-7 * time / rng.uniform(0.3, 2)) * (time > 0.015)
    room *= 10 ** (rng.uniform(-20, -2) / 20) / np.linalg.norm(room)
    room[0] = 1
    room[rng.integers(RATE // 12, RATE // 2)] += rng.uniform(0, 0.4) * (rng.random() < 0.25)
    return fftconvolve(sound, room)[: len(sound)]


def waver(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mix in a copy with a moving delay, as a chorus pedal or a second player does."""
    time = np.arange(len(sound))
    delay = 160 + rng.uniform(2, 14) * np.sin(time * rng.uniform(2, 12) / RATE)
    return sound + rng.uniform(0.4, 1) * np.interp(time - delay, time, sound)
