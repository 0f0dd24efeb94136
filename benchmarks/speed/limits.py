"""One long piece through the default target, and the slowest cases of the other methods."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d

import suppmapp
from benchmarks.speed.measure import command, empty_snakefile, show, warm_up, workspace
from benchmarks.speed.pieces import write_piece
from benchmarks.speed.readers import long_recording
from suppmapp.piece import MAX_STEPS
from suppmapp.reading.audio.stream import MAX_HOURS
from suppmapp.representations import signature

# Each piece's kind and steps, and the words with which it is refused.
PIECES = (
    ("A noisy drone", 20_000, ""),
    ("A recording", 7_200, ""),
    ("Mozart", MAX_STEPS, ""),
    ("A four-beat loop", MAX_STEPS, ""),
    ("Dense noise", MAX_STEPS, ""),
    ("Silence", MAX_STEPS, ""),
    ("A calmer drone", MAX_STEPS, ""),
    ("A noisy drone", MAX_STEPS, "more than the limit"),
)


def run(collections: Path, scratch: Path) -> None:
    warm_up(collections, scratch)
    empty, rows = empty_snakefile(scratch), []
    for number, (kind, steps, refusal) in enumerate(PIECES):
        folder = workspace(scratch / str(number))
        write_piece(collections, folder / "data/long", kind, steps)
        cost = command(folder, "snakemake", refusal=refusal)
        name = f"{kind}, {steps:,} steps{' (refused)' * bool(refusal)}"
        rows.append((name, *cost, cost.cpu / empty.cpu))
    header = "CPU s", "Wall s", "MB", "Empty Snakefiles"
    show("One long piece through the default target", ("Piece", *header), rows)

    rows = []
    for name, call in _at_their_limits(collections, scratch):
        began = time.process_time()
        call()
        rows.append((name, spent := time.process_time() - began, spent / empty.cpu))
    show("Other methods near their limits", ("Case", header[0], header[-1]), rows)


def _at_their_limits(collections: Path, scratch: Path) -> Iterator[tuple[str, partial[object]]]:
    recording = long_recording(collections, scratch / "longest.flac", 60 * MAX_HOURS)
    yield f"Reading {MAX_HOURS} hours of audio", partial(suppmapp.read, recording)

    rng = np.random.default_rng(0)
    noise = rng.normal(size=(20, signature.MAX_STEPS))
    suppmapp.signature(noise[:, :300])
    yield f"signature, {noise.shape[1]:,} steps of noise", partial(suppmapp.signature, noise)

    smooth = uniform_filter1d(noise[:3], 40)
    yield "signature, as many of three slow features", partial(suppmapp.signature, smooth)

    def diagram(phrases: int) -> np.ndarray:
        """Of three phrases in a random order."""
        chroma = np.hstack((rng.random((3, 12, 16)) ** 6)[rng.integers(3, size=phrases)])
        return suppmapp.snl_diagram(suppmapp.aligned_hierarchy(chroma)).points

    for name, points, changes in (
        ("snl", 50_000, {}),
        ("snl, bottleneck", 5_400, {"metric": "bottleneck"}),
        ("snl, order 2", 4_600, {"order": 2, "ground_norm": "euclidean"}),
    ):
        options = suppmapp.DiagramDistanceOptions(**changes)
        distance = partial(suppmapp.diagram_distance, kind="snl", options=options)
        a, b = (rng.permutation(diagram(points // 15))[:points] for _ in range(2))
        distance(a[:9], b[:9])
        yield f"{name}: {len(a):,} and {len(b):,} points", partial(distance, a, b)
