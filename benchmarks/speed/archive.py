"""The default target on an archive of 15,000 pieces.

python -m benchmarks.speed.archive DIR {default,cores,cluster}... [--size N] [--keep DIR]

Each piece is the chroma of a real one from the collections, transposed, stretched in time by up to
a quarter, cut by up to a tenth at each end and with 5% noise, saved as `.npy`. So each has six or
more versions, which is more work than most archives give.
"""

import argparse
import shutil
import tempfile
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import numpy as np

import suppmapp
from benchmarks.corpora import load
from benchmarks.speed.measure import command, median, show, warm_up, workspace

SOURCES = "mazurkas", "mozart", "editions", "asap", "irb", "pop909", "beatles-chords"
SIZE, SIZE_FOR_CORES = 15_000, 2_500
IN_PARTS = "candidates", "alignments", "passages"
RANKINGS = "rank_alignment", "rank_structure", "rank_mapp", "rank_histogram"
ON_PAIRS = *IN_PARTS, *RANKINGS, "structures", "shortlist"
# Notes each submission's rule, and runs it here.
SUBMIT = """#!/bin/sh\ngrep -o "[a-z_]*:job=" "$1" >> submitted\nsh "$1" >> log 2>&1 &\n"""


def run(collections: Path, scratch: Path) -> None:
    default(collections, scratch)
    cores(collections, scratch)


def default(collections: Path, scratch: Path, size: int = SIZE) -> None:
    """One cold run on two cores, and what a user does after it."""
    folder = _archive(collections, scratch, size)
    snakemake, added = partial(command, folder, "snakemake", "--cores", 2), folder / f"{size}.npy"
    _forget(folder, "results", ".suppmapp")
    cold, jobs = snakemake(), _jobs(folder)
    costs = {"From nothing": cold, "Nothing to do": median(snakemake)}
    costs["A query"] = median(partial(command, folder, "suppmapp", "query", added))
    _forget(folder, ".suppmapp/logs")
    shutil.copy(added, folder / "data/archive")
    costs["One piece added"], again = snakemake(), _jobs(folder)
    recall = _recall(folder / "results/archive")
    (folder / "data/archive" / added.name).unlink()
    costs["One piece removed"] = snakemake()

    header = "Run", "CPU s", "Wall s", "MB", "Of the cold run's CPU"
    rows = [(name, *cost, f"{cost.cpu / cold.cpu:.1%}") for name, cost in costs.items()]
    show(f"The default target on {size:,} pieces", header, rows)
    totals = sorted(((sum(own), rule) for rule, own in jobs.items()), reverse=True)
    stages = [(rule, len(jobs[rule]), total, sum(again[rule], 0.0)) for total, rule in totals]
    show("Its rules", ("Rule", "Jobs", "Seconds", "With one piece added"), stages)
    _say_spread(jobs)
    gigabytes = sum(path.stat().st_blocks for path in folder.glob("results/**/*")) / 2**21
    print(f"Sketches find {recall:.1%} of the 20 nearest MaPPs. Results take {gigabytes:.1f} GB.")


def cores(collections: Path, scratch: Path, size: int = SIZE_FOR_CORES) -> None:
    folder, costs = _archive(collections, scratch, size), []
    for count in (1, 2):
        _forget(folder, "results", ".suppmapp")
        costs.append(command(folder, "snakemake", "--cores", count))
    rows = [(count, *cost, costs[0].wall / cost.wall) for count, cost in enumerate(costs, 1)]
    show(f"{size:,} pieces from nothing", ("Cores", "CPU s", "Wall s", "MB", "Speed"), rows)


def cluster(collections: Path, scratch: Path, size: int = SIZE) -> None:
    """The work on pairs again, with each job submitted through the `cluster-generic` executor."""
    folder, target = _archive(collections, scratch, size), "results/archive/versions.csv"
    indexes = "windows", "harmony", "fingerprints"
    command(folder, "snakemake", *(f"results/archive/index/{name}.npz" for name in indexes))
    (folder / "submit").write_text(SUBMIT)
    (folder / "submit").chmod(0o755)
    _forget(folder, ".suppmapp/logs", *(f"results/archive/{rule}" for rule in IN_PARTS))
    _forget(folder, "results/archive/index/structures")
    for name in (
        "submitted",
        target,
        "results/archive/index/shortlist.npz",
        "results/archive/distances/alignment.npz",
        "results/archive/distances/structure.npz",
    ):
        (folder / name).unlink(missing_ok=True)
    profile = (
        "--workflow-profile",
        "profiles/slurm",
        "--jobs",
        2,
        "--seconds-between-status-checks",
        1,
    )
    executor = "--executor", "cluster-generic", "--cluster-generic-submit-cmd", "./submit"
    cost = command(folder, "snakemake", target, *profile, *executor)
    submitted = [one.partition(":")[0] for one in (folder / "submitted").read_text().split()]
    print(f"\n{sum(rule in ON_PAIRS for rule in submitted)} submissions took {cost.wall:.0f} s.")
    _say_spread(_jobs(folder))


def _archive(collections: Path, scratch: Path, size: int) -> Path:
    """Return a workspace of `size` pieces, with one more beside its data."""
    folder = scratch / str(size)
    if not folder.exists():
        derive(_sources(collections), workspace(folder) / "data/archive", size + 1)
        shutil.move(folder / f"data/archive/{size}.npy", folder)
        warm_up(collections, folder)
    return folder


@cache
def _sources(collections: Path) -> list[np.ndarray]:
    return [item.chroma for name in SOURCES for item in load(collections / name)]


def _forget(folder: Path, *names: str) -> None:
    for name in names:
        shutil.rmtree(folder / name, ignore_errors=True)


def _jobs(folder: Path) -> dict[str, list[float]]:
    """Return the seconds of each rule's jobs, from their logs."""
    jobs = defaultdict(list)
    for log in folder.glob(".suppmapp/logs/*/*.log"):
        lines = (line.split() for line in log.read_text().splitlines())
        jobs[log.parent.name].append(
            sum((float(one[0]) for one in lines if one[1:2] == ["s"]), 0.0)
        )
    return jobs


def _say_spread(jobs: dict[str, list[float]]) -> None:
    seconds = [one for rule in ON_PAIRS for one in jobs[rule]]
    longest = max(seconds) / sum(seconds)
    print(f"\nThe work on pairs is {len(seconds)} jobs; the longest has {longest:.1%} of it.")


def derive(real: list[np.ndarray], folder: Path, count: int) -> float:
    """Write the pieces, and return their mean length."""
    folder.mkdir()
    rng, steps = np.random.default_rng(0), 0
    for number, source in enumerate(np.resize(rng.permutation(len(real)), count)):
        chroma = np.roll(real[source], rng.integers(12), axis=0)
        first, last = rng.uniform((0, 0.9), (0.1, 1)) * chroma.shape[1]
        chroma = chroma[:, np.arange(first, last, rng.uniform(0.8, 1.25)).astype(int)]
        noise = 0.05 * chroma.max(axis=0) * rng.random(chroma.shape)
        np.save(folder / f"{number}.npy", (chroma + noise).astype(np.float32))
        steps += chroma.shape[1]
    return steps / count


def _recall(results: Path) -> float:
    """Of 200 pieces' 20 nearest MaPPs by exact distance, the share among their 20 listed."""
    ids, ranking = suppmapp.load(results / "distances/s12-t0.05/mapp.npz")
    usable = np.flatnonzero(ranking.neighbours[:, 0] >= 0)

    def mapps(places: np.ndarray) -> np.ndarray:
        paths = (results / f"mapp/s12-t0.05/{ids[place]}.npz" for place in places)
        return np.array([suppmapp.load(path).ravel() for path in paths], float)

    queries = np.random.default_rng(0).choice(usable, 200, replace=len(usable) < 200)
    asked, exact = mapps(queries), np.full((200, len(ids)), np.inf)
    for block in np.array_split(usable, 50):
        others = mapps(block)
        exact[:, block] = (others**2).sum(axis=1) - 2 * asked @ others.T
    exact[np.arange(200), queries] = np.inf
    listed = np.take_along_axis(exact, ranking.neighbours[queries, :20], axis=1)
    return float((listed <= np.sort(exact, axis=1)[:, 19:20]).mean())


def main() -> None:
    parts = {one.__name__: one for one in (default, cores, cluster)}
    parser = argparse.ArgumentParser(description="Time the default target on a large archive.")
    parser.add_argument("collections", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--size", type=int)
    parser.add_argument("--keep", type=Path, help="A folder in which the workspaces stay.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        given = arguments.collections.resolve(), (arguments.keep or Path(scratch)).resolve()
        for part in arguments.parts:
            parts[part](*given, *filter(None, [arguments.size]))


if __name__ == "__main__":
    main()
