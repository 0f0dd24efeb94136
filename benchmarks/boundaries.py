"""Score section boundaries and letters against the labels of public collections.

    python -m benchmarks.boundaries COLLECTIONS_DIR

Pieces at even places in id order are the tuning half; those at odd places are held out.
"""

import argparse
import time
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np

from suppmapp.arrays import Ints
from suppmapp.boundaries.form.find import find_form
from suppmapp.boundaries.novelty import novel_segments
from suppmapp.boundaries.scores import inner_boundaries, score_boundaries
from suppmapp.piece import Piece, Sections
from suppmapp.reading.collection.entries import list_entries
from suppmapp.reading.read import read
from suppmapp.reading.truth import read_segments
from suppmapp.repeats.hierarchy import aligned_hierarchy
from suppmapp.representations.diagrams import snl_diagram

SHINGLE, THRESHOLD = 12, 0.05
NOISE = 0.5  # at most, as a share of a step's strongest pitch class
# Collection, grid, and whether any of it was tuned on.
CASES = (
    ("pop909", "bars", True),
    ("beatles-chords", "bars", True),
    ("irb", "bars", True),
    ("pop909", "beats", True),
    ("beatles-chords", "beats", True),
    ("beatles-chords", "frames", True),
    ("pop909", "noisy", True),
    ("beatles-chords", "noisy", True),
    ("mazurkas", "bars", False),
    ("mazurkas", "beats", False),
    ("mozart", "bars", False),
)


@dataclass(frozen=True)
class Labelled:
    """A piece with its true sections. `tuning` marks the even places in id order."""

    piece: Piece
    truth: Sections
    tuning: bool


def labelled_pieces(folder: Path, *, grid: str = "bars") -> list[Labelled]:
    """Read the pieces that have a true boundary.

    On the grid "beats" the bar lines are withheld, and on "frames" the beat times too. "noisy" is
    "beats" with noise on the chroma, so that no repeat is exact, as in a recording.
    """
    pieces = []
    for place, entry in enumerate(list_entries(folder)):
        beats = None if grid == "frames" else entry.beats
        piece = read(entry.path, repeats=entry.repeats, beats=beats)
        if grid != "bars":
            piece = replace(piece, bars=None, beats=None)
        if grid == "noisy":
            noise = np.random.default_rng(place).random(piece.chroma.shape)
            level = NOISE * piece.chroma.max(axis=0).mean()
            piece = replace(piece, chroma=piece.chroma + level * noise)
        truth = read_segments(entry.segments, piece) if entry.segments else piece.sections
        if truth and len(inner_boundaries(truth.edges, piece.chroma.shape[1])):
            pieces.append(Labelled(piece, truth, place % 2 == 0))
    return pieces


def letter_agreement(found: Sections, truth: Sections, steps: int) -> float:
    """Return the pairwise F-measure: do two steps share a label in one as in the other?"""

    def kinds(sections: Sections) -> Ints:
        owners = np.searchsorted(sections.edges[1:-1], np.arange(steps) + 0.5)
        return np.unique(sections.labels, return_inverse=True)[1][owners]

    def pairs(labels: Ints) -> int:
        counts = np.bincount(labels)
        return int(counts @ (counts - 1))

    ours, theirs = kinds(found), kinds(truth)
    return 2 * pairs(ours * len(truth.labels) + theirs) / (pairs(ours) + pairs(theirs))


def measure(labelled: Labelled) -> dict[str, float]:
    """Return every figure of one piece. All but those named otherwise are F within 4 steps."""
    piece, truth = labelled.piece, labelled.truth
    steps = piece.chroma.shape[1]
    started = time.process_time()
    form = find_form(piece.chroma, beats=piece.beats)
    milliseconds = 1000 * (time.process_time() - started)
    diagram = snl_diagram(aligned_hierarchy(piece.chroma, shingle=SHINGLE, threshold=THRESHOLD))
    minima = novel_segments(diagram, shingle=SHINGLE, steps=steps).boundaries
    fine = astuple(score_boundaries(form.boundaries, truth, steps))
    return {
        **dict(zip(("precision", "recall", "F", "F within 1"), fine, strict=True)),
        "letters": letter_agreement(form.fine, truth, steps),
        "coarse": score_boundaries(form.coarse.edges, truth, steps).f_measure,
        "mapp": score_boundaries(minima, truth, steps).f_measure,
        "every 16": score_boundaries(np.arange(0, steps, 16), truth, steps).f_measure,
        "ms": milliseconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Score section boundaries and letters.")
    parser.add_argument("collections", type=Path)
    folder = parser.parse_args().collections
    for case, (name, grid, tuned) in enumerate(CASES):
        pieces = labelled_pieces(folder / name, grid=grid)
        rows = [measure(each) for each in pieces]
        if not case:
            print("collection", "grid", "part", "pieces", *rows[0], sep="\t")
        figures = np.array([list(row.values()) for row in rows])
        parts = {"all": figures}
        if tuned:
            parts["held out"] = figures[[not each.tuning for each in pieces]]
        for part, chosen in parts.items():
            means = (f"{mean:.3f}" for mean in chosen.mean(axis=0))
            print(name, grid, part, len(chosen), *means, sep="\t", flush=True)


if __name__ == "__main__":
    main()
