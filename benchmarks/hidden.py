"""Covers and clips hidden among 15,000 pieces, as in docs/archive.md.

python -m benchmarks.hidden COLLECTIONS_DIR COVERS80_DIR BILLBOARD_DIR

Every distractor has the three voices of a recording, so nothing but its music sets it apart. It is
a whole song of Billboard, as it is, backwards, upside down or both, or one of the covers themselves
in one of the last three ways. Each comes in several keys and tempos. Billboard has no melody, so
its strongest pitch classes stand in for one.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.archive import asap, cut, items, written
from suppmapp import Archive, Piece, prepare
from suppmapp.arrays import Floats, Ints
from suppmapp.representations.harmony import harmony
from suppmapp.versions.alignment.features import resample
from suppmapp.versions.archive.candidates import greatest
from suppmapp.versions.archive.index import WindowIndex
from suppmapp.versions.archive.search import Hit

SIZE = 15_000
# Aligning a cover with every piece takes a minute. With its true versions and only some of the
# others it can only rank better, so that gives an upper bound.
RIVALS = 100


def distractors(songs: Sequence[Piece], covers: Sequence[Piece], count: int) -> Iterator[Piece]:
    sources = []
    for piece in (*songs, *covers):
        strongest = (piece.chroma / np.maximum(piece.chroma.max(axis=0), 1e-9)) ** 4
        one = np.array(
            [piece.chroma, piece.bass, strongest if piece.melody is None else piece.melody]
        )
        sources += [one, one[:, ::-1], one[:, :, ::-1], one[:, ::-1, ::-1]][
            piece.melody is not None :
        ]
    rng = np.random.default_rng(7)
    for source in np.resize(rng.permutation(len(sources)), count):
        voices = np.roll(sources[source], rng.integers(12), axis=1)
        steps = int(voices.shape[2] * rng.uniform(0.8, 1.25))
        chroma, bass, melody = (resample(one.T, steps).T.astype(np.float32) for one in voices)
        yield Piece(chroma, "frames", np.arange(steps + 1) / 2, bass=bass, melody=melody)


def archive_of(*groups: Sequence[Piece] | Iterator[Piece]) -> Archive:
    """As `Archive.of`, without holding all the pieces at once."""
    prepared, harmonies = zip(
        *((prepare(one), harmony(one).ravel()) for group in groups for one in group), strict=True
    )
    index = WindowIndex.of_pieces(len(prepared), prepared.__getitem__)
    return Archive(index, np.array(harmonies), prepared.__getitem__)


def precision(hits: Sequence[Hit], truth: Ints, own: int = -1) -> float:
    ranks = np.flatnonzero(np.isin([at for at, _ in hits if at != own], truth))
    return float((np.arange(1, len(ranks) + 1) / (ranks + 1)).sum() / len(truth))


def timed(archive: Archive, queries: Sequence[Piece]) -> tuple[list[list[Hit]], float]:
    archive.search(queries[:1])
    began = time.process_time()
    found = archive.search(queries)
    return found, (time.process_time() - began) / len(queries)


def covers(archive: Archive, songs: Sequence[Piece], works: Ints) -> None:
    found, seconds = timed(archive, songs)
    places, marks = np.arange(len(archive.index.kinds)), []
    for own, hits in enumerate(found):
        truth, query = (
            np.setdiff1d(np.flatnonzero(works == works[own]), [own]),
            archive.prepared(own),
        )
        alike: Floats = archive.index.likeness(
            archive.index, np.array([own]), places, np.array([2.5])
        )[0]
        listed = np.array([*greatest(alike, RIVALS), *truth, *(at for at, _ in hits)])
        bound = archive.hits(query, [listed], len(listed))
        marks.append([precision(one, truth, own) for one in (hits, bound)])
    ours, most = np.mean(marks, axis=0)
    print(f"Covers: MAP {ours:.3f}, at most {most:.3f} with every piece; {seconds:.2f} s each")


def clips(name: str, archive: Archive, queries: Sequence[tuple[str, Piece]], works: Ints) -> None:
    found, seconds = timed(archive, [clip for _, clip in queries])
    marks = []
    for (work, _), hits in zip(queries, found, strict=True):
        said = [(at in np.flatnonzero(works == work), one.verdict != "none") for at, one in hits]
        marks.append([bool(said) and said[0][0], (True, True) in said, (False, True) in said])
    shares = "first {:.0%}, confirmed {:.0%}, false alarms {:.0%}".format(*np.mean(marks, axis=0))
    print(f"{len(queries)} {name}: {shares}; {seconds:.2f} s each")


def main() -> None:
    parser = argparse.ArgumentParser(description="Search for covers and clips in a large archive.")
    for name in ("collections", "covers", "billboard"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--size", type=int, default=SIZE)
    arguments = parser.parse_args()
    (scores, played), songs = asap(arguments.collections), items(arguments.covers)
    notated = written(arguments.collections, "mazurkas", "mozart")
    held = [*songs, *scores.values(), *notated]
    pieces, works = [one.piece for one in held], np.array([one.entry.work for one in held])
    pop = [one.piece for one in items(arguments.billboard)]
    archive = archive_of(pieces, distractors(pop, pieces[: len(songs)], arguments.size - len(held)))
    covers(archive, pieces[: len(songs)], works)
    rng = np.random.default_rng(7)
    for name, some, steps in (
        ("clips of 20 s of performed MIDI", played[::2], 40),
        ("copies of 48 beats of a score", notated[::2], 48),
        ("copies of 20 s of a recording", songs[::2], 40),
    ):
        starts = [rng.integers(one.piece.steps - steps) for one in some]
        queries = [
            (one.entry.work, cut(one.piece, at, at + steps))
            for one, at in zip(some, starts, strict=True)
        ]
        clips(name, archive, queries, works)


if __name__ == "__main__":
    main()
