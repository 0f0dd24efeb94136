"""Single steps beside music21, persim and Essentia. repytah is in `paper`."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import music21
import persim

import suppmapp
from benchmarks.speed.measure import cpu_seconds, peer_python, show


def run(collections: Path, scratch: Path) -> None:
    scores = sorted(collections.glob("mozart/*.krn"))[::7]
    parse = partial(music21.converter.parseFile, forceSource=True, storePickle=False)
    hierarchies = [suppmapp.aligned_hierarchy(suppmapp.read(path).chroma) for path in scores]
    diagrams = [suppmapp.snl_diagram(one) for one in hierarchies]
    # persim's pixels are square, so both axes are scaled to 1. Both get the shortest repeats.
    imager = persim.PersistenceImager(birth_range=(0, 1), pers_range=(0, 1), pixel_size=1 / 200)
    imager.kernel_params = {"sigma": [[0.0925**2, 0], [0, 80**-2]]}
    points = [one.points[one.lengths <= 80][:200] / (1, 80) for one in diagrams]
    cut = [
        suppmapp.SnlDiagram(one.starts[: len(kept)], one.lengths[: len(kept)], one.width)
        for one, kept in zip(diagrams, points, strict=True)
    ]
    pairs = {
        f"**kern, {len(scores)} Mozart movements; music21": (
            lambda: [suppmapp.read(path) for path in scores],
            lambda: [parse(path) for path in scores],
        ),
        "Their MaPPs of up to 200 repeats; persim's 200 x 200 images": (
            lambda: [suppmapp.mapp(one) for one in cut],
            lambda: imager.transform(points, skew=False),
        ),
    }
    times = {name: [*map(cpu_seconds, both)] for name, both in pairs.items()}
    rows = [(name, ours, theirs, theirs / ours) for name, (ours, theirs) in times.items()]
    show("Peers", ("Task and peer", "Our CPU s", "Theirs", "Ratio"), rows)
    print(flush=True)
    if not (collections / "covers80").exists():
        print("Essentia is left out, because there is no collection covers80.")
        return
    essentia = peer_python("essentia", "essentia==2.1b6.dev1389")
    given = scratch / "covers", collections / "covers80", essentia
    subprocess.run([sys.executable, "-m", "benchmarks.qmax_peer", *given], check=True)
