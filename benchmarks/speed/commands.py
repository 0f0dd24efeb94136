"""Each method through Snakemake, and the command."""

import shutil
from functools import partial
from pathlib import Path

from benchmarks.speed.measure import CORPUS, command, median, show, workspace
from suppmapp.pipeline.workspace.opening import open_graph

SIZES = 50, 500
COST = "CPU s", "Wall s", "MB"


def run(_collections: Path, scratch: Path) -> None:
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
