"""Two small collections whose reports the browser tests open, and ways to read a page."""

import csv
import io
import random
import re

import numpy as np
import soundfile
import symusic
from workspaces import score

# Collection ODD has hostile names, a bad file, a miss and a sweep.
ODD = "<i>odd"
TITLE = '</script><img src=x onerror="alert(1)"><!-- {{ 7 * 7 }} Dvořák'
ID = "=1+1 <b>&amp; #50%?/it's"
OWN_METHODS = {
    "average": '"""The <b>mean chroma."""\ndef represent(piece): return piece.chroma.mean(axis=1)',
    "third": '"""Cuts off a third."""\ndef boundaries(piece, n): return [piece.steps // n]',
}

# Collection MIXED has performances, a recording, nine genres and only some works labelled.
MIXED = "mixed"
TITLES = "Ain't Misbehavin'", "Take the A Train", "Body and Soul", "Łódź", "Autumn Leaves"
GENRES = [f"genre {number}" for number in range(9)]
STUDIES = 27
BEATS = 128
# The times of the beats in two performances. The second hurries, and then drags.
STEADY = 0.5 * np.arange(BEATS + 1)
UNEVEN = np.cumsum([0, *[0.4] * 64, *[1.0] * 64])
RECORDING = "tones #1?.wav"
# Labelled sections of the steady performance, eight seconds each.
LABELS = "i", "b", "B", "A", "C", "D", "E", "o"


def sheet(columns, rows):
    text = io.StringIO()
    csv.writer(text).writerows([columns.split(), *rows])
    return text.getvalue()


def numbered_bars(text):
    """Give a study's barlines their numbers; each one starts the next bar."""
    numbers = iter(range(2, 100))
    return re.sub(r"(?m)^=$", lambda _: f"={next(numbers)}", text)


def add_odd(workspace):
    rows = [
        (ID, "0.krn", "<u>A</u>", "<s>x", "play"),
        ("__proto__", "0.krn", "<u>A</u>", "<s>x", "skip"),
        ("b1", "1.krn", "B", "<s>x", "play"),
        ("b2", "2.krn", "B", "<s>x", "play"),  # labelled as a version of b1, which it is not
        ("c", "3.krn", "C", "y", "play"),
        ("d", "4.krn", "D", "y", "play"),
        ("short", "short.krn", "D", "", "play"),
        ("bad", "bad.krn", "", "", "play"),
    ]
    files = {f"{seed}.krn": score(seed, f"Study {seed}") for seed in range(1, 5)}
    files["0.krn"] = numbered_bars(score(0, TITLE))
    files |= {"short.krn": "**kern\n4c\n4d\n*-\n", "bad.krn": ""}
    files["pieces.csv"] = sheet("id file work genre repeats", rows)
    for name, text in files.items():
        workspace.write(f"data/{ODD}/{name}", text)


def performed_chords():
    """Three pitches for each beat, in the form A B A C."""
    rng = random.Random(7)
    a, b, c = ([rng.sample(range(60, 72), 3) for _ in range(BEATS // 4)] for _ in range(3))
    return a + b + a + c


def add_performance(folder, name, times, first=0):
    midi, track = symusic.Score(480), symusic.Track()
    ticks = np.rint(times * 960).astype(int).tolist()  # at MIDI's default tempo
    for start, end, chord in zip(ticks, ticks[1:], performed_chords()[first:], strict=False):
        track.notes.extend([symusic.Note(start, end - start, pitch, 80) for pitch in chord])
    midi.tracks.append(track)
    midi.dump_midi(folder / f"{name}.mid")
    np.savetxt(folder / f"{name}.txt", times[:-1])


def add_mixed(workspace):
    folder, rows = workspace / "data" / MIXED, []
    for number in range(STUDIES):
        title = TITLES[number] if number < len(TITLES) else f"Study number {number}"
        workspace.write(folder / f"{number}.krn", score(100 + number, title))
        work = "W" if number == 5 else ""
        rows.append((f"s{number:02}", f"{number}.krn", work, GENRES[number % 9], "play", "", ""))
    rows += [(f"w{copy}", "5.krn", "W", "", "skip", "", "") for copy in (1, 2, 3)]
    rows.append(("unlabelled", "6.krn", "", "", "skip", "", ""))
    for name, times, segments in (("steady", STEADY, "steady.lab"), ("uneven", UNEVEN, "")):
        add_performance(folder, name, times)
        rows.append((name, f"{name}.mid", "P", "", "", f"{name}.txt", segments))
    # These have no beats file, and are played a little off any grid. The clip is section C.
    off = np.random.default_rng(1).uniform(0, 0.09, BEATS + 1)
    add_performance(folder, "free", UNEVEN + off)
    add_performance(folder, "clip", 0.6 * np.arange(33) + off[:33], first=96)
    rows += [("free", "free.mid", "P", "", "", "", ""), ("clip", "clip.mid", "", "", "", "", "")]
    chords = random.Random(1).choices(
        ["C", "D:min", "E:min", "F", "G:7", "A:min", "Bb", "Eb"], k=64
    )
    for name, length in (("chart", 2), ("slow chart", 3)):
        lines = (f"{length * at} {length * at + length} {one}\n" for at, one in enumerate(chords))
        workspace.write(folder / f"{name}.lab", "".join(lines))
        rows.append((name, f"{name}.lab", "", "", "", "", ""))
    lines = (f"{8 * at}\t{8 * at + 8}\t{label}\n" for at, label in enumerate(LABELS))
    workspace.write(folder / "steady.lab", "".join(lines))
    pitches = np.repeat(np.random.default_rng(0).integers(57, 81, 40), 4000)
    tones = np.sin(np.cumsum(2 * np.pi * 440 * 2 ** ((pitches - 69) / 12) / 8000)) / 2
    soundfile.write(folder / RECORDING, tones, 8000)
    rows.append(("tones", RECORDING, "", "", "", "", ""))
    workspace.write(folder / "pieces.csv", sheet("id file work genre repeats beats segments", rows))


def part(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading, exact=True))


def rows_of(locator):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
    return locator.locator("tbody tr").evaluate_all(cells)


def table(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def times_in(text):
    """The seconds of each "1:05"."""
    return [60 * int(minutes) + int(rest) for minutes, rest in re.findall(r"(\d+):(\d\d)", text)]
