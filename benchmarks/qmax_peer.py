"""From recordings to neighbours: `alignment` beside Essentia's HPCP and Qmax.

Usage: python -m benchmarks.qmax_peer WORKSPACE COLLECTION PYTHON_WITH_ESSENTIA [--works N]

We run on the whole collection. With `--works`, Essentia runs on a seeded sample, and its time is
scaled by the numbers of files and of pairs.
"""

import argparse
import subprocess
from math import comb
from pathlib import Path

import numpy as np

import suppmapp
from benchmarks.accuracy import link
from benchmarks.speed.measure import command, show
from suppmapp.arrays import Floats
from suppmapp.reading.collection.entries import Entry, list_entries


def qmax(entries: list[Entry], python: Path, scratch: Path) -> tuple[Floats, Floats]:
    """Return the distances from each query (row), and the CPU seconds for files and for pairs."""
    worker, result = Path(__file__).with_name("qmax_worker.py"), scratch / "qmax.npz"
    subprocess.run([python, "-I", worker, result, *(one.path for one in entries)], check=True)
    with np.load(result) as stored:
        return stored["distances"], stored["seconds"]


def mean_precision(distances: Floats, entries: list[Entry]) -> float:
    order = np.argsort(np.where(np.eye(len(entries)), -1, distances), axis=1)[:, 1:]
    ranking = suppmapp.Ranking(order, np.take_along_axis(distances, order, axis=1))
    works = [entry.work for entry in entries]
    return suppmapp.score_versions(ranking, np.zeros((0, 2), int), works).map


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("collection", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--works", type=int)
    arguments = parser.parse_args()
    entries = list_entries(arguments.collection)
    works = np.random.default_rng(0).permutation(sorted({entry.work for entry in entries}))
    places = np.flatnonzero(np.isin([entry.work for entry in entries], works[: arguments.works]))
    sample = [entries[place] for place in places]

    results = link(arguments.workspace, arguments.collection)
    if results.exists():
        parser.error("the workspace already has results, so it would not be timed from the start")
    target = f"results/{results.name}/neighbours.csv"
    run = "snakemake", "-c1", target, "--config", "methods=[alignment]"
    cost = command(arguments.workspace, *run)
    ours = suppmapp.load(results / "distances/alignment.npz")[1].to_matrix()
    theirs, seconds = qmax(sample, arguments.python, arguments.workspace)
    whole = seconds @ [len(entries) / len(sample), comb(len(entries), 2) / comb(len(sample), 2)]
    rows = [
        ("alignment", mean_precision(ours[np.ix_(places, places)], sample), cost.cpu),
        ("Essentia", mean_precision(theirs, sample), float(whole)),
    ]
    header = "Method", f"MAP among {len(sample)}", f"CPU s for {len(entries)}"
    show(f"{arguments.collection.name}; we take {cost.megabytes:.0f} MB", header, rows)


if __name__ == "__main__":
    main()
