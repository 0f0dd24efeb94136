"""What a figure adds to `suppmapp show`, from a mazurka to the longest piece allowed."""

from functools import partial
from pathlib import Path

from benchmarks.speed.measure import CORPUS, command, empty_snakefile, median, show
from benchmarks.speed.pieces import write_piece
from suppmapp.piece import MAX_STEPS

PIECES = ("Mozart", 5_000), ("A noisy drone", 5_000), ("A four-beat loop", MAX_STEPS)


def run(collections: Path, scratch: Path) -> None:
    empty, rows = empty_snakefile(scratch), []
    files = {"A mazurka": CORPUS / "chopin/mazurka06-2.krn"}
    for kind, steps in PIECES:
        files[f"{kind}, {steps:,} steps"] = write_piece(collections, scratch / kind, kind, steps)
    for name, path in files.items():
        plain, drawn = (
            median(partial(command, scratch, "suppmapp", "show", path, *words)).cpu
            for words in ((), ("--figure", "figure.png"))
        )
        rows.append((name, plain, drawn, drawn - plain, (drawn - plain) / empty.cpu))
    header = "Piece", "CPU s", "With a figure", "Added", "Added, in empty Snakefiles"
    show("suppmapp show", header, rows)
