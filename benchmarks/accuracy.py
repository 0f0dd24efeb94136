"""Run the workflow on collections, and print how well it finds their versions and genres.

python -m benchmarks.accuracy WORKSPACE COLLECTION... [--methods alignment structure]

WORKSPACE is made if it does not exist, and keeps the results for the next time.
"""

import argparse
from math import comb
from pathlib import Path

import pandas as pd

from benchmarks.speed.measure import command, show, workspace
from suppmapp.reading.collection.entries import list_entries

METHODS = "alignment", "structure", "mapp", "histogram"


def link(folder: Path, collection: Path) -> Path:
    """Put a collection into a workspace, and return the folder of its results."""
    if not folder.exists():
        workspace(folder)
    if not (folder / "data" / collection.name).exists():
        (folder / "data" / collection.name).symlink_to(collection.resolve())
    return folder.resolve() / "results" / collection.name


def pairs_among(*labels: pd.Series) -> int:
    """Count the pairs of pieces that agree in all these labels."""
    sizes = pd.concat(labels, axis=1).dropna().value_counts()
    return sum(comb(size, 2) for size in sizes)


def verdicts(results: Path, works: pd.Series) -> str:
    groups = pd.read_csv(results / "versions.csv", dtype=str, index_col="piece")["group"]
    if works.isna().all():
        return f"{len(groups)} of {len(works)} pieces get a version"
    right, joined, true = pairs_among(groups, works), pairs_among(groups), pairs_among(works)
    shares = f"recall {right / true:.3f}, precision {right / max(joined, 1):.3f}"
    return f"{right} of {true} pairs and {joined - right} wrong ones: {shares}"


def measure(folder: Path, collection: Path, methods: list[str]) -> None:
    results, entries = link(folder, collection), list_entries(collection)
    works = pd.Series({entry.id: entry.work or None for entry in entries})
    has_genres = len({entry.genre for entry in entries} - {""}) > 1
    tables = ["versions", "covers"] if works.notna().any() else ["versions"]
    tables = ["genre"] if has_genres else tables
    targets = [f"results/{collection.name}/{name}.csv" for name in tables]
    config = f"methods=[{','.join(methods)}]", "skip_unreadable=true"
    cost = command(folder, "snakemake", "-c1", *targets, "--config", *config)
    title = f"{collection.name} ({cost.cpu:.0f} s of CPU, {cost.megabytes:.0f} MB)"
    if has_genres:
        scores = pd.read_csv(results / "genre.csv").drop(columns="split")
        show(title, scores.columns, scores.values.tolist())
        return
    columns = ["method", "map", "map_low", "map_high", "top1"]
    rows = pd.read_csv(results / "covers.csv")[columns].values.tolist() if tables[1:] else []
    show(title, columns, rows)
    print(f"\nversions.csv: {verdicts(results, works)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--methods", nargs="+", default=METHODS)
    arguments = parser.parse_args()
    for collection in arguments.collections:
        measure(arguments.workspace, collection, arguments.methods)


if __name__ == "__main__":
    main()
