"""Public collections with experts' sections, and which of their pieces are held out."""

import argparse
import csv
import hashlib
import io
import pickle
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np

from benchmarks.form.sources import Source, collection
from suppmapp.arrays import Floats
from suppmapp.errors import InputError
from suppmapp.options.reading import ReadingOptions
from suppmapp.piece import Mark, Piece
from suppmapp.reading.annotations import read_intervals
from suppmapp.reading.collection.entries import list_entries
from suppmapp.reading.read import read

DETAIL = ReadingOptions(frame_seconds=0.125)
FUNCTIONS = {
    "intro": "intro|pre-intro|fadein",
    "verse": "verse|pre-?chorus|pre chorus",
    "chorus": "chorus|refrain",
    "bridge": "bridge",
    "outro": "outro|coda|fadeout|ending",
}


@dataclass(frozen=True)
class Song:
    """A piece with its analysis, in seconds.

    Attributes:
        use: Weights are fitted on "fitting", settings are chosen on "tuning", and neither sees
            what is "held out".
        edges, letters, functions: Of its sections. A function is empty where it is not known.
            Music that is no song has no letters, and only the edges that its score marks.
        phrases: The edges of its phrases, in each labelling that there is.
        detail: The same music on short frames, from which other grids can be made.
        chords: The same music as a list of chords, on short frames.
        downbeats: Where its bars start, if the piece itself does not say.
        sung: Whether it is a song, with verses and the like.
    """

    id: str
    piece: Piece
    use: Literal["fitting", "tuning", "held out"]
    edges: Floats
    letters: tuple[str, ...]
    functions: tuple[str, ...]
    phrases: tuple[Floats, ...] = ()
    detail: Piece | None = None
    chords: Piece | None = None
    downbeats: Floats | None = None
    sung: bool = True


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("collections", type=Path)
    parser.add_argument("clones", type=Path, help="a folder for the public repositories")
    parser.add_argument("--cache", type=Path, help="a folder; empty it when a reader changes")
    return parser


def songs(name: str, arguments: argparse.Namespace) -> list[Song]:
    """Read one of the `READERS`."""
    reader, cache = READERS[name], arguments.cache
    folder = arguments.clones
    if name != "billboard":
        folder = collection(name, arguments.collections, arguments.clones)
    if cache is None:
        return list(reader(folder))
    file = cache / f"{name}.pickle"
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(list(reader(folder))))
    return pickle.loads(file.read_bytes())


def without_bars(song: Song) -> Song:
    return replace(song, piece=replace(song.piece, bars=None, beats=None))


def _function(name: str) -> str:
    found = (function for function, words in FUNCTIONS.items() if re.fullmatch(words, name))
    return next(found, "instrumental")


def _billboard(clones: Path) -> Iterator[Song]:
    """A quarter of the artists is never read, a fifth of the others held out, and so on."""

    source = Source("billboard", clones)

    def show(path: str) -> bytes:
        return source.read(f"billboard-2.0{path}")

    seen = set()
    for row in csv.DictReader(io.StringIO(show("-index.csv").decode())):
        artist, title, name = row["artist"].lower(), row["title"].lower(), f"{int(row['id']):04}"
        digest = hashlib.sha1(artist.encode()).digest()
        if not title or (artist, title) in seen or digest[0] % 4 == 0:
            continue
        seen.add((artist, title))
        with tempfile.TemporaryDirectory() as folder:
            table, lab = Path(folder, "bothchroma.csv"), Path(folder, "chords.lab")
            lab.write_bytes(show(f".1-lab/{name}/full.lab"))
            table.write_bytes(show(f"-chordino/{name}/bothchroma.csv"))
            piece, detail = read(table), read(table, options=DETAIL)
            chords = read(lab, options=DETAIL)
        analysis = _salami(show(f"-salami_chords/{name}/salami_chords.txt").decode())
        # The Beatles are held out here too, since another set tests on their songs.
        held_out = digest[1] % 5 == 0 or "beatles" in artist
        use = "held out" if held_out else "fitting" if digest[2] % 5 else "tuning"
        yield Song(name, piece, use, detail=detail, chords=chords, **analysis)


def _salami(text: str) -> dict:
    """Read McGill's lines: a time, perhaps a letter and a function, and the bars of a phrase."""
    lines = [(float(time), rest) for time, rest in re.findall(r"^(\d\S*)\s+(.*?)\s*$", text, re.M)]
    sections, phrases, downbeats = [], [], []
    last = 0.0
    for (start, rest), (end, _) in pairwise(lines):
        head = re.match(r"([A-Z])'*\s*(?:,\s*([a-z][a-z \-]*))?\s*(?:,|$)", rest)
        if end <= start or rest == "silence" or (head and head[1] == "Z"):
            continue
        last = end
        if head:
            name = re.sub(r" (\w|one|two|three|four|five)$", "", (head[2] or "").strip())
            sections.append((start, head[1], _function(name)))
        times = re.search(r"\|\s*x(\d+)", rest)
        bars = max(rest.count("|") - 1, 0) * (int(times[1]) if times else 1)
        downbeats += list(np.linspace(start, end, bars or max(round((end - start) / 2), 1), False))
        phrases.append(start)
    starts, letters, functions = zip(*sections, strict=True)
    return {
        "edges": np.array([*starts, last]),
        "letters": letters,
        "functions": functions,
        "phrases": (np.array([*phrases, last]),),
        "downbeats": np.array([*downbeats, last]),
    }


def _labels(path: Path) -> tuple[Floats, tuple[str, ...]]:
    rows = [row for row in read_intervals(path) if row.label != "silence"]
    return np.array([*(row.start for row in rows), rows[-1].end]), tuple(r.label for r in rows)


def _half(place: int) -> Literal["fitting", "held out"]:
    return "held out" if place % 2 else "fitting"


def _pop909(folder: Path) -> Iterator[Song]:
    """Its units are phrases. Small letters have no melody; i and o are the intro and outro."""
    for place, entry in enumerate(list_entries(folder)):
        edges, letters = _labels(entry.segments)
        second = _labels(entry.segments.with_suffix(".second.lab"))[0]
        functions = tuple(
            {"i": "intro", "o": "outro"}.get(letter, "instrumental" if letter.islower() else "")
            for letter in letters
        )
        piece = read(entry.path)
        yield Song(entry.id, piece, _half(place), edges, letters, functions, (edges, second))


def _beatles(folder: Path) -> Iterator[Song]:
    for place, entry in enumerate(list_entries(folder)):
        edges, names = _labels(entry.segments)
        stems = [re.match("[a-z]*", name.lower())[0] for name in names]
        played = [bool(re.search("instrumental|solo|break|interlude", name)) for name in names]
        functions = [_function(stem) for stem in stems]
        functions = [
            "instrumental" if solo else function.replace("instrumental", "")
            for function, solo in zip(functions, played, strict=True)
        ]
        piece = read(entry.path, beats=entry.beats)
        detail = read(entry.path, options=DETAIL)
        yield Song(entry.id, piece, _half(place), edges, (*stems,), (*functions,), (), detail)


def _editions(folder: Path) -> Iterator[Song]:
    """Chopin, for music that is no song. Two editions of a work are enough."""
    counts: Counter[str] = Counter()
    for entry in list_entries(folder):
        counts[entry.work] += 1
        if counts[entry.work] <= 2:
            # A few of these files are faulty.
            with suppress(InputError):
                yield unnamed(entry.id, read(entry.path))


def unnamed(name: str, score: Piece) -> Song:
    """Return a score, at two steps a second, with a boundary at the bar line after each sign."""
    signs = Mark.REPEAT_START | Mark.REPEAT_END | Mark.DOUBLE_BAR | Mark.KEY
    marked = np.flatnonzero((score.marks & signs > 0) & (score.marks & Mark.ENDING == 0))
    downbeats = np.append(np.flatnonzero(score.beats == 1), score.steps)
    edges = np.union1d(downbeats[np.searchsorted(downbeats, marked)], [0, score.steps])
    piece = replace(score, seconds=np.arange(score.steps + 1) / 2)
    return Song(name, piece, "fitting", edges / 2, (), (), sung=False)


READERS = {
    "billboard": _billboard,
    "pop909": _pop909,
    "beatles-chords": _beatles,
    "editions": _editions,
}
