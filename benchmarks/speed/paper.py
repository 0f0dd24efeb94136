"""The paper's ten settings through Snakemake, beside music21 plus repytah."""

import itertools
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path

import music21
import numpy as np

import suppmapp
from benchmarks.corpora import load
from benchmarks.speed.measure import (
    Cost,
    command,
    cpu_seconds,
    empty_snakefile,
    median,
    peer_python,
    show,
    warm_up,
    workspace,
)
from suppmapp.pipeline.workspace.opening import open_graph

SWEEP = open_graph().stages["table1"].across.settings
SAMPLE = 52  # of the 1,040 hierarchies, for repytah: evenly spread from few repeats to many
CONFIG = (
    "--config",
    "methods=[mapp]",
    *(f"{key}={[*SWEEP[key]]}" for key in ("shingles", "thresholds")),
)
TARGET = "results/mazurkas/covers.csv"
EDITED = "mazurka06-1.krn"


def run(collections: Path, scratch: Path) -> None:
    ours, theirs, error, reading = _peers(collections / "mazurkas", scratch)
    show(
        "The peers of the paper's sweep, in CPU seconds",
        ("music21, 52 scores once", "repytah, 1,040 hierarchies", "Its standard error", "Ours"),
        [(reading, theirs, error, ours)],
    )
    warm_up(collections, scratch, f"methods=[{','.join(SWEEP['methods'])}]")
    suppmapp.structure_profile(np.eye(12, 40))
    empty = empty_snakefile(scratch)
    folder = workspace(scratch / "paper")
    shutil.copytree(
        collections / "mazurkas", folder / "data/mazurkas", copy_function=shutil.copyfile
    )
    sweep, paper = (
        partial(command, folder, "snakemake", *words) for words in ((TARGET, *CONFIG), ["paper"])
    )
    costs = {"An empty Snakefile": empty, "The sweep": median(partial(_cold, folder, sweep))}
    one_core = partial(sweep, "--cores", 1)
    costs["The sweep, one core"] = median(partial(_cold, folder, one_core))
    costs["The sweep, nothing to do"] = median(sweep)
    costs["The sweep, one score edited"] = _edited(folder, sweep)
    shutil.copyfile(collections / "mazurkas" / EDITED, folder / "data/mazurkas" / EDITED)
    (folder / "data/irb").symlink_to(collections / "irb")
    costs["snakemake paper"] = _cold(folder, paper)
    costs["snakemake paper, one score edited"] = _edited(folder, paper)
    rows = [(name, *cost, cost.cpu / empty.cpu) for name, cost in costs.items()]
    show("The paper", ("Run", "CPU s", "Wall s", "MB", "Empty Snakefiles"), rows)
    ratios = [(theirs + reading) / costs[name].cpu for name in ("The sweep", "The sweep, one core")]
    print("\nThe sweep takes 1/{:.0f} of its peers' time, or 1/{:.0f} on one core.".format(*ratios))


def _cold(folder: Path, snakemake: partial[Cost]) -> Cost:
    for name in ("results", ".suppmapp", ".snakemake"):
        shutil.rmtree(folder / name, ignore_errors=True)
    return snakemake()


def _edited(folder: Path, snakemake: partial[Cost]) -> Cost:
    score = folder / "data/mazurkas" / EDITED
    score.write_bytes(score.read_bytes().replace(b"\t8a\t", b"\t8b\t", 1) + b"!! edited\n")
    return snakemake()


def _peers(mazurkas: Path, scratch: Path) -> tuple[float, float, float, float]:
    """Return the time of our hierarchies, of repytah's and its standard error, and of music21."""
    settings = list(itertools.product(SWEEP["shingles"], SWEEP["thresholds"]))
    every = [(item.chroma, *setting) for item in load(mazurkas) for setting in settings]

    def repeats() -> list[int]:
        found = (suppmapp.aligned_hierarchy(one, shingle=s, threshold=t) for one, s, t in every)
        return [len(hierarchy.starts) for hierarchy in found]

    stride = len(every) // SAMPLE
    cases = [every[at] for at in np.argsort(repeats(), kind="stable")[stride // 2 :: stride]]
    named = {f"{index} {case[1]} {case[2]}": case[0] for index, case in enumerate(cases)}
    np.savez(scratch / "cases.npz", **named)
    pins = "repytah==0.1.2", "numpy<2", "setuptools<80", "opencv-python-headless<4.11"
    script = Path(__file__).with_name("repytah_peer.py")
    printed = subprocess.check_output(
        [peer_python("repytah", *pins), "-P", "-W", "ignore", script, scratch / "cases.npz"],
        env={"OPENBLAS_NUM_THREADS": "1"},
    )
    began = time.process_time()
    for path in mazurkas.glob("*.krn"):
        music21.converter.parseFile(path, forceSource=True, storePickle=False)
    reading, times = time.process_time() - began, np.array(printed.split(), float)
    # Neighbours in the sample are alike, so their differences show what another would have given.
    error = np.sqrt(np.mean(np.diff(times) ** 2) / 2 / len(times))
    return cpu_seconds(repeats), len(every) * times.mean(), len(every) * error, reading
