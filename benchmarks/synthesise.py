"""Render a MIDI collection, such as ASAP, as a collection of synthesised audio.

    python -m benchmarks.synthesise COLLECTIONS_DIR/asap OUTPUT_DIR

Needs Debian's `fluidsynth`, `fluid-soundfont-gm` and `timgm6mb-soundfont`. The versions of a work
take turns between the two soundfonts, so that timbre says nothing about the work. Beat times are
left out, as they are for most recordings.
"""

import argparse
import csv
import shutil
import subprocess
import sys
from pathlib import Path

import soundfile

from suppmapp.reading.collection.entries import list_entries

SOUNDFONTS = [Path("/usr/share/sounds/sf2") / name for name in ("FluidR3_GM.sf2", "TimGM6mb.sf2")]
SAMPLE_RATE = 22_050


def render(midi: Path, soundfont: Path, target: Path) -> None:
    """Write mono FLAC, with FluidSynth's default reverberation."""
    stereo = target.with_suffix(".wav")
    flags = f"-niq -C0 -g0.5 -r{SAMPLE_RATE} -o synth.dynamic-sample-loading=1".split()
    subprocess.run(["fluidsynth", *flags, "-F", stereo, soundfont, midi.absolute()], check=True)
    samples, _ = soundfile.read(stereo, dtype="float32")
    soundfile.write(target, (samples[:, 0] + samples[:, 1]) / 2, SAMPLE_RATE, compression_level=0)
    stereo.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description="Render a MIDI collection as audio.")
    parser.add_argument("collection", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    if not (shutil.which("fluidsynth") and all(path.is_file() for path in SOUNDFONTS)):
        sys.exit("First run: apt-get install fluidsynth fluid-soundfont-gm timgm6mb-soundfont")

    rows = [("id", "file", "work", "soundfont")]
    entries = sorted(list_entries(arguments.collection), key=lambda entry: entry.work)
    for index, entry in enumerate(entries):
        soundfont = SOUNDFONTS[index % len(SOUNDFONTS)]
        file = f"{entry.id}.flac"
        (arguments.output / file).parent.mkdir(parents=True, exist_ok=True)
        render(entry.path, soundfont, arguments.output / file)
        rows.append((entry.id, file, entry.work, soundfont.stem))
    with (arguments.output / "pieces.csv").open("w", encoding="utf-8", newline="") as sheet:
        csv.writer(sheet).writerows(rows)


if __name__ == "__main__":
    main()
