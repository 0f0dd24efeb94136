"""Every reader on a small and a large file."""

import shutil
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import h5py
import numpy as np
import soundfile
import verovio

import suppmapp
from benchmarks.speed.measure import CORPUS, cpu_seconds, peak_megabytes, show


def run(collections: Path, scratch: Path) -> None:
    rows = []
    for name, *files in _files(collections, scratch):
        row: list[object] = [name]
        for path in files:
            read = partial(suppmapp.read, path)
            row += [read().chroma.shape[1], 1000 * cpu_seconds(read)]
        rows.append((*row, peak_megabytes(read)))
    show("Readers", ("Format", "Steps", "ms", "Steps, large", "ms, large", "MB, large"), rows)


def long_recording(collections: Path, path: Path, minutes: int) -> Path:
    """The Goldberg tracks end to end."""
    with soundfile.SoundFile(path, "w", 22_050, 1) as recording:
        for track in cycle(sorted(collections.glob("goldberg-audio/*.ogg"))):
            recording.write(soundfile.read(track)[0][: minutes * 60 * 22_050 - recording.frames])
            if recording.frames == minutes * 60 * 22_050:
                break
    return path


def _files(collections: Path, scratch: Path) -> Iterator[tuple[str, Path, Path]]:
    def extremes(folder: Path, pattern: str) -> tuple[Path, Path]:
        by_size = sorted(folder.glob(pattern), key=lambda path: path.stat().st_size)
        return by_size[len(by_size) // 10], by_size[-1]

    yield "**kern", *extremes(collections, "editions/*.krn")
    yield "**jazz", *extremes(collections, "irb/*.jazz")
    yield "MusicXML", *extremes(collections, "asap/**/*.mxl")
    yield "ABC", *extremes(CORPUS, "ryansMammoth/*.abc")
    yield "MIDI", *extremes(collections, "asap/**/*.mid")
    yield "Chord .lab", *extremes(collections, "beatles-chords/*.chords.lab")
    verovio.enableLog(verovio.LOG_OFF)
    for name, source in (("a", "chopin/mazurka06-2"), ("b", "beethoven/opus18no1/movement1")):
        toolkit = verovio.toolkit()
        toolkit.loadFile(str(shutil.copy(CORPUS / f"{source}.krn", scratch)))
        (scratch / f"{name}.mei").write_text(toolkit.getMEI(), encoding="utf-8")
    for name, frames in (("a", 2_000), ("b", 20_000)):
        table = np.random.default_rng(0).random((frames, 12))
        np.savetxt(scratch / f"{name}.csv", table, delimiter=",")
        np.save(scratch / f"{name}.npy", table)
        with h5py.File(scratch / f"{name}.h5", "w") as file:
            file["hpcp"] = np.repeat(table, 10, axis=0)
    for name, minutes in (("a", 6), ("b", 60)):
        long_recording(collections, scratch / f"{name}.flac", minutes)
    for suffix in ("mei", "csv", "npy", "h5", "flac"):
        yield f".{suffix}", scratch / f"a.{suffix}", scratch / f"b.{suffix}"
    yield ".ogg", *extremes(collections, "goldberg-audio/*.ogg")
