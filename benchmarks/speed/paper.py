"""The paper's ten settings through Snakemake, beside music21 plus repytah."""

import itertools
import random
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
    median,
    peer_python,
    show,
    workspace,
)
from suppmapp.pipeline.workspace.opening import open_graph

SWEEP = open_graph().stages["table1"].across.settings
SAMPLE = 104  # of the 1,040 hierarchies: every piece once, at a setting drawn at random
CONFIG = (
    "--config",
    "methods=[mapp]",
    *(f"{key}={[*SWEEP[key]]}" for key in ("shingles", "thresholds")),
)
TARGET = "results/mazurkas/covers.csv"


def run(collections: Path, scratch: Path) -> None:
    ours, theirs, reading = _peers(collections / "mazurkas", scratch)
    (scratch / "Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
    empty = median(partial(command, scratch, "snakemake", "--cores", "all"))
    rows = [("An empty Snakefile", *empty, "")]
    for name, targets in (("covers.csv", [TARGET]), ("Default target", [])):
        folder = workspace(scratch / name)
        shutil.copytree(
            collections / "mazurkas", folder / "data/mazurkas", copy_function=shutil.copyfile
        )
        snakemake = partial(command, folder, "snakemake", *targets, *CONFIG)
        cold = median(partial(_cold, folder, snakemake))
        idle = median(snakemake)
        edited = median(partial(_edited, folder, snakemake))
        size = sum(path.stat().st_blocks for path in folder.glob("results/**/*")) / 2048
        times = (theirs + reading) / cold.cpu
        rows += [
            (f"{name}: cold", *cold, f"1/{times:.0f} of the peers; {size:.0f} MB on disk"),
            (f"{name}: nothing to do", *idle, f"{idle.cpu / empty.cpu:.2f} times the empty one"),
            (f"{name}: one score edited", *edited, f"{edited.cpu / cold.cpu:.2f} of cold"),
        ]
    show("The paper's sweep", ("Run", "CPU s", "Wall s", "MB", "Ratio"), rows)
    show(
        "Its peers, in CPU seconds",
        ("music21, 52 scores once", "repytah, 1,040 hierarchies", "Our hierarchies", "Ratio"),
        [(reading, theirs, ours, theirs / ours)],
    )
    (folder / "data/irb").symlink_to(collections / "irb")
    snakemake = partial(command, folder, "snakemake", "paper")
    rows = [("Cold", *_cold(folder, snakemake)), ("One score edited", *_edited(folder, snakemake))]
    show("snakemake paper", ("Run", "CPU s", "Wall s", "MB"), rows)


def _cold(folder: Path, snakemake: partial[Cost]) -> Cost:
    for name in ("results", ".suppmapp", ".snakemake"):
        shutil.rmtree(folder / name, ignore_errors=True)
    return snakemake()


def _edited(folder: Path, snakemake: partial[Cost]) -> Cost:
    score = folder / "data/mazurkas/mazurka06-1.krn"
    score.write_bytes(score.read_bytes().replace(b"\t8a\t", b"\t8b\t", 1) + b"!! edited\n")
    return snakemake()


def _peers(mazurkas: Path, scratch: Path) -> tuple[float, float, float]:
    """Return our hierarchies' and repytah's time, scaled up from the sample, and music21's."""
    settings = list(itertools.product(SWEEP["shingles"], SWEEP["thresholds"]))
    draw = random.Random(0)
    cases = [(item.chroma, *draw.choice(settings)) for item in load(mazurkas)][:SAMPLE]
    named = {f"{index} {case[1]} {case[2]}": case[0] for index, case in enumerate(cases)}
    np.savez(scratch / "cases.npz", **named)
    pins = "repytah==0.1.2", "numpy<2", "setuptools<80", "opencv-python-headless<4.11"
    script = Path(__file__).with_name("repytah_peer.py")
    printed = subprocess.check_output(
        [peer_python("repytah", *pins), "-P", "-W", "ignore", script, scratch / "cases.npz"],
        env={"OPENBLAS_NUM_THREADS": "1"},
    )
    ours = cpu_seconds(
        lambda: [
            suppmapp.aligned_hierarchy(chroma, shingle=s, threshold=t) for chroma, s, t in cases
        ]
    )
    began = time.process_time()
    for path in mazurkas.glob("*.krn"):
        music21.converter.parseFile(path, forceSource=True, storePickle=False)
    scale = 1040 / len(cases)
    return scale * ours, scale * sum(map(float, printed.split())), time.process_time() - began
