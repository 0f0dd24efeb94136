"""Each method through Snakemake, the command, and pieces that are long or all repeats."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np

import suppmapp
from benchmarks.speed.measure import CORPUS, command, median, show, workspace
from benchmarks.speed.readers import long_recording
from suppmapp.pipeline.workspace.opening import open_graph

SIZES = 50, 500
COST = "CPU s", "Wall s", "MB"


def run(collections: Path, scratch: Path) -> None:
    # Palestrina's masses: nothing is tuned to them.
    masses = sorted(CORPUS.glob("palestrina/*.krn"))
    costs = {}
    for size in SIZES:
        folder = workspace(scratch / str(size))
        (folder / "data/masses").mkdir()
        for path in masses[:: len(masses) // size][:size]:
            shutil.copy(path, folder / "data/masses")
        for method in open_graph().built_in:
            shutil.rmtree(folder / "results", ignore_errors=True)
            words = "results/masses/neighbours.csv", "--config", f"methods=[{method}]"
            costs[method, size] = command(folder, "snakemake", *words)
        shutil.rmtree(folder / "results")
        costs["Default target", size] = command(folder, "snakemake")
        (folder / "results/masses/report.html").unlink()
        costs["Report alone", size] = command(folder, "snakemake")
    show(
        "Files to neighbours, through Snakemake",
        ("Method", *(f"CPU s, {size} pieces" for size in SIZES), "MB, large"),
        [
            (name, *(costs[name, size].cpu for size in SIZES), costs[name, SIZES[1]].megabytes)
            for name in dict.fromkeys(name for name, _ in costs)
        ],
    )

    mazurka, quartet = (
        CORPUS / "chopin/mazurka06-2.krn",
        CORPUS / "beethoven/opus18no1/movement1.krn",
    )
    commands = {"--help": ["--help"]}
    for name, path in (("a mazurka", mazurka), ("a quartet movement", quartet)):
        commands[f"show {name}"] = ["show", path]
        commands[f"show {name}, with a figure"] = ["show", path, "--figure", "figure.png"]
        commands[f"compare {name}"] = ["compare", path, path, "--second-repeats", "skip"]
        commands[f"query {name}"] = ["query", path]
    rows = [
        (name, *median(partial(command, folder, "suppmapp", *words)))
        for name, words in commands.items()
    ]
    show("The command", ("Command", *COST), rows)

    folder = workspace(scratch / "long")
    played = [suppmapp.read(path).chroma for path in sorted(collections.glob("mozart/*.krn"))]
    noise = np.abs(np.random.default_rng(0).normal(0, 0.115, (12, 20_000)))
    long = {
        "20,000 beats of Mozart": np.hstack(played)[:, :20_000],
        "A four-beat loop, 2,000 times": np.tile(played[0][:, :4], 2000),
        "A noisy drone of 20,000 steps": np.eye(12)[:, :1] + noise,
        "A recording of one hour": None,
    }
    rows = []
    for name, chroma in long.items():
        shutil.rmtree(folder / "data")
        (folder / "data/long").mkdir(parents=True)
        if chroma is None:
            long_recording(collections, folder / "data/long/piece.flac", 60)
        else:
            np.save(folder / "data/long/piece.npy", chroma)
        every = f"methods=[{','.join(open_graph().built_in)}]"
        rows.append((name, *command(folder, "snakemake", "--config", every)))
    show("One long piece through every stage", ("Piece", *COST), rows)
