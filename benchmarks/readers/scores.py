"""Compare the MusicXML and ABC readers with independent ones, note by note.

Usage: python -m benchmarks.readers.scores FILE...

The peers are music21 for MusicXML, and the program abc2midi for ABC.
Grace notes and ornaments, which abc2midi plays and we do not, are taken out of what it is given.
"""

import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import music21
import numpy as np
import symusic

import suppmapp
from suppmapp.reading.chroma import chroma_on_grid
from suppmapp.reading.notation import written
from suppmapp.reading.notation.abc.book import tune_starts
from suppmapp.reading.steps import to_steps


def musicxml_difference(path: Path, seconds: dict[str, float]) -> str:
    """Compare every step. Repeats are skipped, since music21 drops the marks of jumps."""
    start = time.process_time()
    ours = suppmapp.read(path, repeats="skip")
    middle = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        stream = music21.converter.parse(path, forceSource=True, storePickle=False)
    theirs = suppmapp.from_stream(stream, repeats="skip")
    seconds["ours"] += middle - start
    seconds["music21"] += time.process_time() - middle
    steps = min(ours.steps, theirs.steps)
    wrong = np.abs(ours.chroma[:, :steps] - theirs.chroma[:, :steps]).max(axis=0) > 0.02
    if not wrong.any() and ours.steps == theirs.steps:
        return ""
    bars = np.unique(ours.bars[:steps][wrong])[:6].tolist()
    return f"{ours.steps} and {theirs.steps} steps; {wrong.sum()} differ, in bars {bars}"


def midi_difference(path: Path, midi: bytes) -> str:
    """Compare the time for which each pitch class sounds in each step."""
    # A piece does not keep its steps' edges in quarter notes.
    with mock.patch.object(written, "to_steps", wraps=to_steps) as spy:
        piece = suppmapp.read(path)
    edges = spy.call_args.args[1]
    tracks = [t for t in symusic.Score.from_midi(midi).to("quarter").tracks if not t.is_drum]
    notes = np.array([(n.time, n.end, n.pitch) for track in tracks for n in track.notes])
    onsets, ends, pitches = notes.reshape(-1, 3).T
    times = to_steps(np.array([onsets, ends]), edges)
    theirs = chroma_on_grid(times[0], times[1], pitches, np.diff(edges))
    # abc2midi ends each note a tick or so early.
    wrong = np.abs(piece.chroma - theirs).max(axis=0) > 0.15
    if wrong.any() or ends.max(initial=0) > edges[-1] + 0.1:
        first = wrong.argmax()
        excess = (piece.chroma - theirs)[:, first].round(1)
        classes = {int(i): float(excess[i]) for i in np.flatnonzero(excess)}
        return (
            f"{edges[-1]:g} and {ends.max(initial=0):.0f} beats; {wrong.sum()} steps differ, "
            f"first in bar {piece.bars[first]}, where we have {classes} more"
        )
    ours = set() if piece.notes is None else set(piece.notes[:, 2].tolist())
    return "" if ours == set(pitches) else f"octaves differ: {sorted(ours ^ set(pitches))}"


def abc_difference(tune: str, scratch: Path) -> str:
    """Compare the tune as played, without its jumps, most of which abc2midi does not take."""
    tune = re.sub(r'(?im)["!][\^_]?(D\.? ?[CS]\b|da ?capo)[^"!|]*["!]|^P: ?D\.[CS].*\n', "", tune)
    (scratch / "ours.abc").write_text(tune, encoding="utf-8")
    return midi_difference(scratch / "ours.abc", abc2midi(tune, scratch))


def abc2midi(tune: str, scratch: Path) -> bytes:
    lines = []
    for line in tune.split("\n"):
        if not re.match(r"[A-Za-z]:|%", line):
            line = re.sub(r'("[^"]*"|![^! ]*!|\[\w:.*?\])|[~.TMPHR]', r"\1", line)
        # abc2midi would swing a hornpipe, and play a>b as 2:1.
        if not line.startswith("R:"):
            lines.append(line.replace("!trill!", "") + "\n%%MIDI ratio 3 1" * line.startswith("K:"))
    source, result = scratch / "tune.abc", scratch / "tune.mid"
    source.write_text("\n".join(lines), encoding="utf-8")
    result.unlink(missing_ok=True)
    command = ["abc2midi", source, "-o", result, "-NGUI", "-NGRA", "-NFER"]
    subprocess.run(command, capture_output=True, check=False)
    return result.read_bytes()


def differences(path: Path, scratch: Path, seconds: dict[str, float]) -> Iterator[tuple[str, str]]:
    if path.suffix == ".abc":
        text = path.read_text(encoding="utf-8", errors="replace")
        starts = tune_starts(text)
        for (name, start), end in zip(starts.items(), [*starts.values(), None][1:], strict=True):
            yield f"{path}#{name}", abc_difference(text[start:end], scratch)
    else:
        yield str(path), musicxml_difference(path, seconds)


def main(paths: list[Path], scratch: Path) -> None:
    seconds = {"ours": 0.0, "music21": 0.0}
    agreed = total = 0
    for path in paths:
        try:
            for name, difference in differences(path, scratch, seconds):
                total, agreed = total + 1, agreed + (not difference)
                if difference:
                    print(f"{name}: {difference}", flush=True)
        except (suppmapp.SuppmappError, music21.Music21Exception, OSError, RuntimeError) as error:
            total += 1
            print(f"{path}: {type(error).__name__}: {error}", flush=True)
    print(f"{agreed} of {total} agree")
    if seconds["ours"]:
        print(f"MusicXML: {seconds['ours']:.1f} s of CPU, and music21 {seconds['music21']:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main([Path(name) for name in sys.argv[1:]], Path(folder))
