"""Gotham and Ireland's (2019) analyses of Beethoven's sonatas, laid out beside Sapp's scores."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.form.sources import Source
from suppmapp import read
from suppmapp.boundaries.form.folding import fold

LEVELS = 3
Units = dict[tuple[int, int], str]


def lay_out(clones: Path, folder: Path, *, renumbered: bool) -> None:
    """Write each movement's score, and its units as `NAME.form.csv`. Every fourth sonata is unread.

    The analysts mostly give a second ending the numbers of the first, and the scores do not. The
    movements whose last bars still agree within one are one set. The others are the `renumbered`
    set, if they agree once first endings are left out.
    """
    folder.mkdir(parents=True)
    for name, kern, table in _movements(clones):
        score = folder / f"{name}.krn"
        score.write_bytes(kern)
        units, last_row, last = _units(table)
        piece = read(score)
        numbers = np.arange(piece.bars.max() + 1)
        wanted = abs(numbers[-1] - last_row) <= 1
        if renumbered:
            numbers = np.union1d(0, fold(piece).piece.bars)
            wanted = not wanted and abs(len(numbers) - 1 - last) <= 1
        if not wanted:
            score.unlink()
            continue
        numbers = np.append(numbers, numbers[-1] + 1)
        rows = [(numbers[bar], level, label) for (bar, level), label in sorted(units.items())]
        with score.with_suffix(".form.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("bar", "level", "label"), *rows])


def _movements(clones: Path) -> Iterator[tuple[str, bytes, str]]:
    analyses, scores = Source("analyses", clones), Source("beethoven", clones)
    written = scores.paths(r"kern/.*\.krn")
    for path in analyses.paths(r"corpus/Beethoven_Sonatas/.*\.csv"):
        sonata, movement = map(int, re.search(r"sonata(\d+)op.*movt(\d)", path).groups())
        score = f"kern/sonata{sonata:02}-{movement}.krn"
        if sonata % 4 != 1 and score in written:
            table = analyses.read(path).decode("utf-8-sig", "replace")
            yield f"beethoven{sonata:02}-{movement}", scores.read(score), table


def _units(table: str) -> tuple[Units, int, int]:
    """Return labels by bar and level, the bar of the last row, and the last bar that is mentioned.

    A row such as `9-16=1-8` repeats the units of the earlier bars.
    """
    units: Units = {}
    last_row = last = 0
    for place, _, *labels in filter(None, csv.reader(io.StringIO(table))):
        bars = [int(number) for number in re.findall(r"\d+", place.partition("=")[0])]
        last = max([last, *bars])
        if not place[:1].isdigit():
            continue
        last_row = bars[-1]
        if model := [int(number) for number in re.findall(r"\d+", place.partition("=")[2])]:
            shift, end = bars[0] - model[0], min(model[-1], model[0] + bars[-1] - bars[0])
            units |= {
                (bar + shift, level): label
                for (bar, level), label in units.items()
                if model[0] <= bar <= end
            }
        for level, label in enumerate(labels[:LEVELS], 1):
            if label.strip():
                units[bars[0], level] = label.strip()
    return units, last_row, last
